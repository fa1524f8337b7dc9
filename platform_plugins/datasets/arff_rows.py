"""ARFF's rows, cut into tokens as Weka cuts them and laid out for Arrow's reader.

A token keeps its quotes until it is in its column, where each different one is read once.
"""

import re
from collections.abc import Sequence

from platform_plugins import limits
from platform_plugins.datasets.cells import UNCLOSED, squeezed
from platform_plugins.datasets.text import FileError
from platform_plugins.wording import shown

SEPARATOR, _A_QUOTED_TOKEN = "\1", "\0"
# Weka opens a quote anywhere. Here one inside a word is a letter, as in O'Hara.
QUOTED = "|".join(rf"""{q}(?<![^\s,{{'"]{q})(?:[^{q}\\\n]++|\\.)*+{q}""" for q in "'\"")
_ESCAPE = re.compile(r"\\([0-3][0-7]{0,2}|[4-7][0-7]?|.)")
_LETTERS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_WEIGHT = r"\{(?<=[\s,}\0]\{)[ \t]*+(%s)[ \t]*+\}[ \t,]*+(?=\n)"
_SPARSE_CELL = re.compile(r"\s*+([0-9]{1,18})[\s\x01]++([^\x01]++)\x01?")


def unquoted(token: str) -> str:
    if token[:1] not in ("'", '"') or token[-1] != token[0]:
        return token
    return _ESCAPE.sub(_unescaped, token[1:-1])


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _LETTERS.get(code, code)


def without_comments(text: str, inside_words: bool) -> str:
    """A % starts a comment. Unless it does so `inside_words` too, "50%" is a value."""
    if "%" not in text:
        return text
    start = "%" if inside_words else r"""%(?<![^\s,'"}]%)"""
    comment = re.compile(f"({QUOTED})|{start}.*")
    return "\n".join([comment.sub(r"\1", row) if "%" in row else row for row in text.split("\n")])


def dense_rows(text: str, first_line: int, zeros: Sequence[str], by_commas: bool) -> str:
    """The rows on their own lines, with SEPARATOR between tokens. `zeros` fill sparse ones.

    For Weka, any run of blanks and commas separates. For the platform and KEEL only a comma does,
    so a value may hold blanks. Where both fit the header, `by_commas` decides.
    """
    pieces = re.split(f"({QUOTED})", text) if "'" in text or '"' in text else [text]
    bare = "\n" + _A_QUOTED_TOKEN.join(pieces[::2]) + "\n"
    if "'" in bare or '"' in bare:
        _refuse(bare, first_line, r"""['"](?<![^\s,{]['"])""", UNCLOSED)
    if "{" in bare:
        bare = re.sub(_WEIGHT % r"1(?:\.0*+)?", "", bare)
        problem = "the row has a weight in braces, and row weights cannot be used; remove them"
        _refuse(bare, first_line, _WEIGHT % r"[-+.\deE]++", problem)
    ways = [_split_at_commas, _split_as_weka]
    first, second = ways if by_commas else ways[::-1]
    rows = first(bare)
    if "{" not in bare and (misfit := _misfit(rows, len(zeros))):
        other = second(bare)
        rows = other if _misfit(other, len(zeros)) < misfit else rows
    pieces[::2] = rows[1:].split(_A_QUOTED_TOKEN)
    rows = "".join(pieces)
    return _expanded(rows, first_line, zeros) if "\n{" in f"\n{rows}" else rows


def _split_as_weka(bare: str) -> str:
    if _A_QUOTED_TOKEN in bare:
        bare = re.sub(r"\0(?=[^\s,}])", "\0,", bare)
    return squeezed(bare.replace(", ", ",") if " " in bare else bare, ",", SEPARATOR)


def _split_at_commas(bare: str) -> str:
    return re.sub(r"\n[ \t\v\f\x1a]++|\n,[, \t]*+(?=\n)", "\n", bare).replace(",", SEPARATOR)


def _misfit(rows: str, width: int) -> int:
    """How far the separators are from the number that rows of this width have."""
    filled = rows.count("\n") - len(re.findall(r"\n(?![^\n])", rows))
    return abs(rows.count(SEPARATOR) - filled * (width - 1))


def _refuse(bare: str, first_line: int, pattern: str, problem: str) -> None:
    if found := re.search(pattern, bare):
        raise FileError(problem, first_line + bare.count("\n", 1, found.start()))


def _expanded(text: str, first_line: int, zeros: Sequence[str]) -> str:
    rows = text.split("\n")
    cells = sum(map(bool, rows)) * len(zeros)
    limits.check_limit(cells, limits.MAX_SPARSE_CELLS, "cells in a table with sparse rows")
    return "\n".join(
        _dense(row.rstrip(), zeros, line) if row[:1] == "{" else row
        for line, row in enumerate(rows, first_line)
    )


def _dense(row: str, zeros: Sequence[str], line: int) -> str:
    if not row.endswith("}"):
        raise FileError("a sparse row must end with }", line)
    pieces = _SPARSE_CELL.split(row[1:-1].strip(" \t\1"))
    given = dict(zip(map(int, pieces[1::3]), pieces[2::3], strict=True))
    if any(pieces[::3]) or 3 * len(given) + 1 != len(pieces) or max(given, default=0) >= len(zeros):
        problem = f"expected an index from 0 to {len(zeros) - 1}, used once, before each value in"
        raise FileError(f"{problem} {shown(row.replace(SEPARATOR, ' '))}", line)
    cells = list(zeros)
    for index, value in given.items():
        cells[index] = value
    return SEPARATOR.join(cells)
