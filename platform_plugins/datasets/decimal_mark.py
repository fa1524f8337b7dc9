"""Whether a file's numbers have a decimal point or a decimal comma."""

import re
from collections.abc import Collection

import numpy as np

from platform_plugins.datasets.sheet import Kind, Sheet
from platform_plugins.wording import shown

_GROUPED = r"[1-9]\d{{0,2}}{}\d{{3}}"  # a number whose mark may set off thousands
_QUOTED_COMMA = re.compile(r'"[+-]?\d*+,\d')
_SAMPLE_LENGTH = 1 << 18  # a first decimal comma beyond this is refused as a stray


def decimal_mark(text: str, separator: str) -> tuple[str, bool]:
    """The mark, and whether some number could be read with it as thousands instead.

    The first number that can only be a decimal decides: 1,234 and 1.234 prove nothing.
    """
    if "," not in text and "." not in text:
        return ".", False
    if separator == "," and not ('"' in text and _QUOTED_COMMA.search(text, 0, _SAMPLE_LENGTH)):
        return ".", False
    marks = r"[.,]" if separator != "," else r'(?:\.|,(?=[\deE+-]++"))'
    if proof := _first_number(rf"(?!{_GROUPED.format(marks)}\b)\d*+({marks})\d++", text, separator):
        return proof[1], False
    # Semicolons separate cells precisely where the comma is taken for decimals.
    mark = "," if separator == ";" and not _first_number(r"\d++\.\d++", text, separator) else "."
    grouped = _first_number(_GROUPED.format(re.escape(mark)), text, separator)
    return mark, separator != "," and grouped is not None


def _first_number(number: str, text: str, separator: str) -> re.Match[str] | None:
    edge = f"[{separator}\n]"
    cell = rf' *+"?+[+-]?{number}(?:[eE][+-]?\d++)?"? *+(?:{edge}|$)'
    return re.match(cell, text) or re.search(edge + cell, text)


def refuse_possible_thousands(
    sheet: Sheet, names: Collection[str], large: Collection[str] = ()
) -> None:
    """Beside 950, or in a column known to be `large`, 1.250 may well be more than a thousand."""
    if not (sheet.may_have_thousands and names):
        return
    grouped = re.compile(rf"[+-]?{_GROUPED.format(re.escape(sheet.decimal))}")
    rows = sheet.read(dict.fromkeys(names, Kind.TEXT))
    for name in names:
        column = rows.text(name)
        cells = column.values
        code = next((code for code, cell in enumerate(cells) if grouped.fullmatch(cell)), None)
        if code is not None and (
            name in large or any(re.fullmatch(r"[+-]?[1-9]\d{0,2}", cell) for cell in cells)
        ):
            problem = (
                f"{shown(cells[code])} in column {shown(name)} may have thousands or decimals; save"
                f" the numbers without grouping or, if it has decimals, write {cells[code]}0"
            )
            raise rows.error(problem, np.asarray(column.codes == code))
