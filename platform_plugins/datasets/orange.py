"""Orange's headers, which give each column a type and a role."""

import re
from dataclasses import replace

from platform_plugins.datasets.cells import Cells, plain_value
from platform_plugins.datasets.sheet import Kind, Sheet

_NUMBER, _TEXT = ("c", "continuous", "n", "numeric"), ("s", "string", "text")
_TIME, _DISCRETE = ("t", "time"), ("d", "discrete", "categorical")
_ROLES = re.compile(
    r"(?:(?:class|ignore|meta|weight|[cimw]|(?:\\ |[^ =])++=(?:\\ |\S)*+)(?: ++|$))*+"
)
_PREFIX = re.compile(r"(?:([cimw])([CNDST])?|([CNDST])([cimw])?)#(.+)")


def are_types_and_roles(types: list[str], roles: list[str], separator: str) -> bool:
    """Whether these are the two rows below a header. A type may be a list of values."""
    types, roles = [cell.strip() for cell in types], [cell.strip() for cell in roles]
    named = [cell for cell in types if cell and " " not in cell]
    has_word = any(len(cell) > 1 for cell in (*named, *roles))
    return (
        all(cell in _NUMBER + _TEXT + _TIME + _DISCRETE for cell in named)
        and all(map(_ROLES.fullmatch, roles))
        # Rows of data may be one-letter codes too, but have no word and seldom a gap.
        and (has_word or (separator == "\t" and bool(named) and not all(roles)))
    )


def with_prefixes_read(sheet: Sheet) -> Sheet:
    """In the one-row header, cD#kind is the class `kind`, which is discrete."""
    found = [_PREFIX.fullmatch(name) for name in sheet.header]
    names = [p[5] if p else name for p, name in zip(found, sheet.header, strict=True)]
    if not any(p and (p[1] or p[4]) for p in found) or len(set(names)) < len(set(sheet.header)):
        return sheet
    types = [((p and (p[2] or p[3])) or "").lower() for p in found]
    return described(
        replace(sheet, header=names), types, [(p and (p[1] or p[4])) or "" for p in found]
    )


def described(sheet: Sheet, types: list[str], roles: list[str]) -> Sheet:
    """Either row may end early."""
    declared, aside = {}, []
    for name, cell in zip(sheet.header, map(str.strip, types), strict=False):
        if cell in _TEXT:
            aside.append(name)
        if cell and cell not in _TIME:
            declared[name] = Kind.NUMBER if cell in _NUMBER else Kind.TEXT
    flags = {name: set(cell.split()) for name, cell in zip(sheet.header, roles, strict=False)}

    def having(*words: str) -> list[str]:
        return [name for name in sheet.names if flags.get(name, set()).intersection(words)]

    cells = sheet.source
    assert isinstance(cells, Cells)
    return replace(
        sheet,
        source=replace(cells, text=_padded(cells), value=_value),
        declared=declared,
        classes=having("class", "c"),
        ignored=[*having("meta", "m", "ignore", "i"), *filter(None, aside)],
        weights=having("weight", "w"),
    )


def _padded(cells: Cells) -> str:
    """Orange lets a row end at its last value."""
    if '"' in cells.text:
        return cells.text  # whose lines may not be rows
    gap, last = cells.separator, cells.width - 1
    return "\n".join(row and row + gap * (last - row.count(gap)) for row in cells.text.split("\n"))


def _value(cell: str) -> str | None:
    return None if cell.strip() in ("nan", "NA", ".", "~") else plain_value(cell)
