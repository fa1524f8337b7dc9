"""Taking the quotes out of a text, so that every line is a row and every separator counts.

A quoted character that would mean something outside quotes is replaced by a stand-in, which
`read_text` guarantees is not in the file, until the cells have been cut apart.
"""

import re
from collections.abc import Callable
from pathlib import Path

from platform_plugins.datasets.text import file_error

SEPARATOR, NEWLINE, _QUESTION, _BRACE = "\1", "\2", "\3", "\4"
_STAND_INS = SEPARATOR + NEWLINE + _QUESTION + _BRACE
_NOTHING = "\5"  # ARFF's '' is a value, while an empty cell is missing
_BETWEEN_CELLS = "\0"

ARFF_QUOTED = r"""'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+\""""
_ARFF_CELL = (
    r"([,\n][ \t]*+(?:\{?[ \t]*+[0-9]++[ \t]++)?+)"  # a sparse row has an index before each value
    rf"""(?:({ARFF_QUOTED})(?=[ \t]*+[,\n}}])|['"])"""
)
# A comment starts at a % that opens a line or follows a blank or a quote: "50%" is a value.
_ARFF_COMMENT = re.compile(rf"""(?<![^,\s{{])({ARFF_QUOTED})|(?<![^\s'"])%.*""")
_ARFF_ESCAPES = {"n": NEWLINE, "t": "\t"}


def unquote_csv(path: Path, text: str, separator: str) -> str:
    """Cells in double quotes may hold the separator, line breaks and doubled quotes."""
    if '"' not in text:
        return text
    edge = f"[{separator}\n]"
    blanks = " *+" if separator == "\t" else "[ \t]*+"
    cell = rf'({edge}){blanks}"(?:((?:[^"]++|"")*+)"{blanks}(?={edge}))?'
    return _unquote(
        path,
        text,
        cell,
        lambda cells: cells.replace('""', '"').replace(separator, SEPARATOR).replace("\n", NEWLINE),
    )


def unquote_arff(path: Path, text: str, first_line: int, keep_double_quotes: bool) -> str:
    """Cells in either kind of quote may hold backslash escapes. Comments are taken out too."""
    if "%" in text:
        text = "\n".join(map(_without_comment, text.split("\n")))
    if "'" not in text and '"' not in text:
        return text

    def protect(cells: str) -> str:
        cells = _BETWEEN_CELLS.join(
            cell if keep_double_quotes and cell[0] == '"' else cell[1:-1].strip() or _NOTHING
            for cell in cells.split(_BETWEEN_CELLS)
        )
        cells = _unescaped(cells).replace(",", SEPARATOR)
        return cells.replace("?", _QUESTION).replace("{", _BRACE)

    return _unquote(path, text, _ARFF_CELL, protect, first_line)


def arff_text(written: str) -> str:
    """The text of a name or value in an ARFF header."""
    quoted = written[0] in "'\"" and re.fullmatch(ARFF_QUOTED, written)
    return restored(_unescaped(written[1:-1]) if quoted else written, ",")


def restored(cell: str, separator: str) -> str:
    """A cell's own text, without padding."""
    if not cell.isprintable():
        cell = cell.translate(str.maketrans(_STAND_INS, f"{separator}\n?{{", _NOTHING))
    return cell.strip()


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda escape: _ARFF_ESCAPES.get(escape[1], escape[1]), text)


def _without_comment(line: str) -> str:
    return _ARFF_COMMENT.sub(r"\1", line) if "%" in line else line


def _unquote(
    path: Path, text: str, cell: str, protect: Callable[[str], str], first_line: int = 1
) -> str:
    """`cell` captures what precedes a quoted cell, then its content if it is closed properly."""
    pieces = re.split(cell, f"\n{text}\n")
    contents = pieces[2::3]
    if None in contents:
        line = "".join(pieces[: 3 * contents.index(None) + 2]).count("\n") + first_line - 1
        raise file_error(path, "a cell opens with a quote, but does not end with one", line)
    if contents:
        pieces[2::3] = protect(_BETWEEN_CELLS.join(contents)).split(_BETWEEN_CELLS)
    return "".join(pieces)[1:-1]
