"""CSV and its relatives: finding the separator, and the rows among titles and blanks."""

import re
from collections import Counter
from itertools import islice, pairwise
from pathlib import Path

from platform_plugins import limits
from platform_plugins.datasets.cells import Cells, records, without_blank_rows
from platform_plugins.datasets.decimal_mark import decimal_mark
from platform_plugins.datasets.header import count_title_rows, looks_like_data, unnamed
from platform_plugins.datasets.sheet import Sheet, check_header
from platform_plugins.datasets.text import check_limit, file_error
from platform_plugins.schema.columns import Coded

_SAMPLE_ROWS = 50
_SEPARATORS = "\t;|,"  # of two that fit equally, the later is likelier to stand inside cells
_QUOTED = r'"(?:[^"]++|"")*+"'


def open_delimited(path: Path, text: str) -> Sheet:
    separator = _find_separator(text)
    text = without_blank_rows(_without_padded_quotes(text, separator), separator)
    sample = list(islice(records(text, separator), _SAMPLE_ROWS))
    if not sample:
        raise file_error(path, "is empty")
    check_limit(path, max(len(row.cells) for row in sample) - 1, limits.MAX_FEATURES, "features")
    titles = count_title_rows(sample)
    first, *below = sample[titles:]
    header = [cell.strip() for cell in first.cells]
    decimal, may_have_thousands = decimal_mark(text, separator)
    if looks_like_data(first, below, decimal):
        problem = f"expected a header that names each of the {len(header)} columns"
        raise file_error(path, problem, first.line)
    if not below:
        check_header(path, header, first.line)
        raise file_error(path, "has no rows of data")
    *above, body = text.split("\n", below[0].line - 1)
    if (repeat := f"\n{body}\n".find(f"\n{above[first.line - 1]}\n")) >= 0:
        problem = f"the row repeats the header on line {first.line}"
        raise file_error(path, problem, below[0].line + body.count("\n", 0, repeat))
    cells = Cells(path, body, below[0].line, len(header), separator, decimal)
    _name_the_unnamed(header, cells)
    check_header(path, header, first.line)
    notes = [f"Skipped the text above line {first.line}"] if titles else []
    return Sheet(path, header, cells, decimal, may_have_thousands, notes=notes)


def _find_separator(text: str) -> str:
    """The one that gives the most neighbouring rows the same number of cells."""
    rows = islice(re.finditer(rf'(?:(?<![^\s,;|]){_QUOTED}|[^"\n]++|")++', text), _SAMPLE_ROWS)
    bare = [re.sub(_QUOTED, "_", row[0]) for row in rows if row[0].strip()]

    def fit(separator: str) -> tuple[int, int]:
        counts = [row.count(separator) for row in bare]
        pairs = Counter(count for count, following in pairwise(counts) if count == following > 0)
        return max(pairs.values(), default=0), sum(map(bool, counts))

    best = max(_SEPARATORS, key=fit)
    return best if 2 * fit(best)[1] > len(bare) else ","  # a single column has none


def _without_padded_quotes(text: str, separator: str) -> str:
    """Arrow takes a quote for one only where it is a cell's first character."""
    blank = " " if separator == "\t" else "[ \t]"
    if '"' not in text or not re.search(f'"(?<={blank}")', text):
        return text
    return "".join(re.split(f"([{separator}\n]){blank}*+({_QUOTED})", f"\n{text}"))[1:]


def _name_the_unnamed(header: list[str], cells: Cells) -> None:
    """A column with neither name nor content, as a trailing separator makes, keeps the name ""."""
    if nameless := [position for position, name in enumerate(header) if not name]:
        for position, column in cells.cut(nameless, ()).items():
            if not isinstance(column, Coded) or column.values:
                header[position] = unnamed(position)
