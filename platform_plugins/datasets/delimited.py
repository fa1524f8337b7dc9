"""CSV and its relatives: finding the header, and the rows among titles and blanks."""

import re
from collections.abc import Sequence
from itertools import islice

from platform_plugins import limits
from platform_plugins.datasets import orange
from platform_plugins.datasets.cells import Cells, Record, records
from platform_plugins.datasets.dialect import (
    SAMPLE_ROWS,
    decimal_mark,
    find_separator,
    is_from_r,
    tidied,
)
from platform_plugins.datasets.header import count_title_rows, fitted_header, is_header, unnamed
from platform_plugins.datasets.sheet import Sheet, check_header, folded
from platform_plugins.datasets.text import FileError
from platform_plugins.schema.columns import Coded
from platform_plugins.schema.spelling import is_numeral


def open_delimited(
    text: str, features: Sequence[str] | None = None, separator: str | None = None
) -> Sheet:
    """To predict, give the model's `features`. Then a row of empty cells is a row, too."""
    known = set(map(folded, features or ()))
    opening = re.search(r"\S.*", text)
    if opening and folded(opening[0]) in known:
        separator = separator or "\1"  # a lone column, whatever marks its cells hold
    written, separator = tidied(text, separator or find_separator(text))
    text = _without_blank_rows(written, separator)
    sample = list(islice(records(text, separator), SAMPLE_ROWS))
    if not sample:
        raise FileError("is empty")
    limits.check_limit(max(len(row.cells) for row in sample) - 1, limits.MAX_FEATURES, "features")
    description = _oranges_rows(written, separator)
    from_r = is_from_r(text)
    titles = 0 if description else count_title_rows(sample, known, from_r)
    first, *below = sample[titles:]
    decimal, may_have_thousands = decimal_mark(text, separator)
    has_header = bool(description) or is_header(first, below, decimal, known)
    names = [cell.strip() for cell in first.cells] if has_header else [""] * len(first.cells)
    header = fitted_header(names, below, from_r) if has_header and not description else names
    header_lines = 1 + "".join(first.cells).count("\n") + len(description) if has_header else 0
    start = first.line + header_lines
    if features is not None:
        text = _with_rows_of_gaps(written, separator, len(header), start)
    body = _from_line(text, start, first.line if has_header else None)
    cells = Cells(body, start - 1, len(header), separator, decimal, bare_gaps=from_r)
    has_row_names = header[1:] == names
    header = _named(header, cells, even_if_empty=features is not None and not has_header)
    check_header(header, first.line)
    remarks = {
        f"Skipped the text above line {first.line}": titles,
        f"Line {first.line} looks like data, so the columns are named by number": not has_header,
        f"Line {first.line} is taken as the header, though it has numbers": any(
            map(is_numeral, names)
        ),
    }
    sheet = Sheet(
        header,
        cells,
        decimal,
        may_have_thousands,
        has_header=has_header,
        marks_its_gaps=from_r,
        ignored=header[:1] if has_row_names else [],
        notes=[remark for remark, applies in remarks.items() if applies],
    )
    return (
        orange.described(sheet, *description) if description else orange.with_prefixes_read(sheet)
    )


def _oranges_rows(text: str, separator: str) -> list[list[str]]:
    """The types and the roles, if they follow the first line."""
    found = re.match(r".+\n(.*)\n(.*)\n", text)
    rows = [row.split(separator) for row in found.groups()] if found else []
    return rows if rows and orange.are_types_and_roles(rows[0], rows[1], separator) else []


def _without_blank_rows(text: str, separator: str) -> str:
    """Lines that hold only blanks, or separators with nothing between them, become empty."""
    blank = rf'(?:[ \t\v\f\xa0\x1a{separator}]|"")++(?![^\n])'
    if opening := re.match(blank, text):
        text = text[opening.end() :]
    return re.sub(rf'\n(?=[\s\x1a"{separator}]){blank}', "\n", text)


def _with_rows_of_gaps(text: str, separator: str, width: int, start: int) -> str:
    """Only a line without separators is no row, unless it is a gap in a lone column."""
    text = re.sub(r"\n[ \v\f\xa0\x1a]++(?![^\n])", "\n", text)
    if width > 1:
        return text if separator == "\t" else re.sub(r"\n[ \t]++(?![^\n])", "\n", text)
    lines = text.rstrip("\n").split("\n")
    return "\n".join([*lines[: start - 1], *(line or '""' for line in lines[start - 1 :])])


def _from_line(text: str, start: int, header_line: int | None) -> str:
    """The text from the line end above `start`, in which the header may not come again."""
    above = [line[0] for line in islice(re.finditer(r"(?m)^.*", text), start - 1)]
    body = text[len("\n".join(above)) :] if above else f"\n{text}"
    if header_line:
        header = f"\n{above[header_line - 1]}"
        if (repeat := body.find(f"{header}\n")) >= 0 or body.endswith(header):
            line = start + body.count("\n", 0, repeat if repeat >= 0 else -len(header))
            raise FileError(f"the row repeats the header on line {header_line}", line)
    return body


def _named(header: list[str], cells: Cells, even_if_empty: bool) -> list[str]:
    """A column with neither name nor content, as a trailing separator makes, keeps the name ""."""
    first = next(cells.records(), Record(0, [])).cells
    filled = {position for position, cell in enumerate(first) if cell.strip() or even_if_empty}
    doubtful = [p for p, name in enumerate(header) if not name and p not in filled]
    if doubtful and first:
        columns = cells.cut(doubtful, ()).items()
        filled |= {p for p, column in columns if not isinstance(column, Coded) or column.values}
    return [unnamed(p) if p in filled and not name else name for p, name in enumerate(header)]
