"""Whether a file's numbers have a decimal point or a decimal comma."""

import re

from platform_plugins.datasets.quoting import SEPARATOR
from platform_plugins.datasets.sheet import Sheet
from platform_plugins.datasets.text import file_error
from platform_plugins.wording import shown

_GROUPED = r"[1-9]\d{{0,2}}{}\d{{3}}"  # a number whose mark may set off thousands


def proven_decimal_mark(text: str, separator: str) -> str | None:
    """The mark of the first number that can only be a decimal: 1,234 and 1.234 prove nothing."""
    comma = SEPARATOR if separator == "," else ","
    if comma not in text and (separator == "," or "." not in text):
        return "."
    marks = f"[.{comma}]"
    proof = _first_number(rf"(?!{_GROUPED.format(marks)}\b)\d*+({marks})\d++", text, separator)
    return proof and ("." if proof[1] == "." else ",")


def customary_decimal_mark(text: str, separator: str) -> str:
    """Semicolons separate cells precisely where the comma is taken for decimals."""
    return "," if separator == ";" and not _first_number(r"\d++\.\d++", text, separator) else "."


def _first_number(number: str, text: str, separator: str) -> re.Match[str] | None:
    edge = f"[{separator}\n]"
    return re.search(rf"{edge} *+[+-]?{number}(?:[eE][+-]?\d++)? *+(?:{edge}|$)", text)


def refuse_possible_thousands(sheet: Sheet) -> None:
    """Beside 950, it matters whether 1.250 is the larger number or the smaller."""
    grouped = re.compile(rf"[+-]?{_GROUPED.format(re.escape(sheet.decimal))}")
    if not any(map(grouped.search, sheet.rows)):
        return
    columns = zip(*(row.split(sheet.separator) for row in sheet.rows), strict=False)
    for name, column in zip(sheet.header, columns, strict=False):
        cells = list(map(str.strip, column))
        row = next((row for row, cell in enumerate(cells) if grouped.fullmatch(cell)), None)
        if row is not None and any(re.fullmatch(r"[+-]?[1-9]\d{0,2}", cell) for cell in cells):
            problem = (
                f"{shown(cells[row])} in column {shown(name)} may have thousands or decimals; save"
                f" the numbers without grouping or, if it has decimals, write {cells[row]}0"
            )
            raise file_error(sheet.path, problem, int(sheet.lines[row]))
