"""The categories of a feature, or the classes, and the code of each."""

from collections.abc import Hashable
from functools import cached_property
from typing import Any, Self

import numpy as np

from platform_plugins.errors import InputError
from platform_plugins.schema.columns import NUMBER, TEXT, Coded, Codes, all_are, code_type
from platform_plugins.schema.spelling import is_missing, meaning

_MANY_ROWS = 20_000


class Vocabulary:
    """A value's code is its position. Any spelling of a value, as text or typed, has that code."""

    def __init__(self, values: list[Any], gap: int = -1) -> None:
        self.values = values
        self.gap = gap  # the code of a missing value
        # Slices of a pandas frame share their categories, so the last translation often fits.
        self._last: tuple[Any, Codes | None] = (None, None)

    @classmethod
    def of_categories(cls, values: list[Any], codes: Codes) -> Self:
        """Words such as "None" come last, as a gap does, since pandas reads them as gaps.

        So a file gives one model whichever way it was read, and that model takes either form.
        """
        values = in_order(values)
        words = list(filter(is_missing, values))
        if not words:
            return cls(values)
        values = [value for value in values if not is_missing(value)] + words
        stands_for_gaps = len(words) == 1 and codes.min() >= 0
        return cls(values, len(values) - 1 if stands_for_gaps else -1)

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.values, self.gap)

    def codes(self, column: Coded, name: str) -> Codes:
        """-1 for a missing value, and one past the last code for an unknown one."""
        distinct, translation = self._last
        if column.distinct is not distinct:
            translation = self._translation(column.values, name)
            if type(column.distinct) is not list:
                self._last = column.distinct, translation
        return column.codes if translation is None else _looked_up(translation, column.codes)

    def find(self, value: Any) -> int | None:
        code = self._code_of.get(value)
        return self._code_of_meaning.get(meaning(value)) if code is None else code

    def code(self, value: Any, name: str) -> int:
        if value is not None and (code := self.find(value)) is not None:
            return code
        if value is None or is_missing(value):
            return self.gap
        # Codes where names were learned, or the reverse, are a mistake and not a new category.
        if isinstance(value, NUMBER) and self.holds == "text":
            raise InputError(f"{name!r} held text in fit, but now holds {value!r}")
        if isinstance(meaning(value), TEXT) and self.holds == "numbers":
            raise InputError(f"{name!r} held numbers in fit, but now holds {value!r}")
        return len(self.values)

    def _translation(self, values: list[Any], name: str) -> Codes | None:
        """None where the codes are right as they are."""
        if self.gap < 0 and values == self.values:
            return None
        known = self._code_of
        codes = [known[value] if value in known else self.code(value, name) for value in values]
        return np.array([*codes, self.gap], code_type(len(self.values)))

    @cached_property
    def _code_of(self) -> dict[Any, int]:
        code_of = {value: code for code, value in enumerate(self.values)}
        if self.values and hasattr(self.values[0], "asm8"):  # pandas' moments, to the nanosecond
            code_of |= {getattr(value, "asm8", value): code for value, code in code_of.items()}
        return code_of

    @cached_property
    def _code_of_meaning(self) -> dict[Hashable, int]:
        return {meaning(value): code for value, code in reversed(self._code_of.items())}

    @cached_property
    def holds(self) -> str | None:
        if all_are(self.values, NUMBER) and not all_are(self.values, (bool, np.bool_)):
            return "numbers"
        return "text" if self.values and all_are(list(self._code_of_meaning), TEXT) else None


def _looked_up(table: Codes, codes: Codes) -> Codes:
    """`table[codes]`. Bytes are looked up two at a time, in half the time."""
    if len(codes) < _MANY_ROWS or table.itemsize > 1 or codes.itemsize > 1:
        return table.take(codes)
    single = table.take(np.arange(256).astype(np.int8), mode="wrap").view(np.uint8).astype("<u2")
    pairs = np.append(codes, codes[: len(codes) % 2]).view("<u2")
    found: Codes = (single[:, None] << 8 | single).take(pairs).view(np.int8)
    return found[: len(codes)]


def in_order(values: list[Any]) -> list[Any]:
    """Sorted, so that no tie between categories or classes depends on the order of the rows."""
    try:
        return sorted(values)
    except TypeError:
        return sorted(values, key=lambda value: (type(value).__name__, repr(value)))
