"""From text to typed values. One value's spellings never split, and different ones never merge."""

import re
from collections.abc import Callable, Hashable
from typing import Any
from unicodedata import normalize

import numpy as np

from platform_plugins.arrays import Floats, Numbers
from platform_plugins.errors import InputError
from platform_plugins.schema import moments
from platform_plugins.schema.columns import NUMBER, Coded, Column, Dates, all_are, code_type
from platform_plugins.wording import shown

# Among numbers and dates these mean "missing", in any letter case. Among words most are categories.
MISSING_MARKS = ("", "?", "NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "None")
_FOLDED_MARKS = frozenset(mark.lower() for mark in MISSING_MARKS)
_TRUTH = {"true": True, "false": False}
_ANSWERS = {*_TRUTH, "yes", "no"}
# Case means nothing in a word, but may in a code: the letters a and A, the genotypes AaBb and AABB.
_WORD = re.compile(r"(?!(?:(.)\1)++$)[^\W\d_](?:[^\W\d]|[-/&'., ]){2,}+")
_WHOLE = re.compile(r"([+-]?(?:0|[1-9][0-9]{0,99}))([.,]0)?")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d++(?:[{mark}]\d*+)?|[{mark}]\d++)(?:e[+-]?\d++)?|inf|infinity)",
        re.IGNORECASE | re.ASCII,
    )
    for mark in ".,"
}
_GROUPED = {
    mark: re.compile(
        rf"[-+]?[1-9]\d{{0,2}}([{other}'\u2019\s])\d{{3}}(?:\1\d{{3}})*+(?:[{mark}]\d++)?"
    )
    for mark, other in (".,", ",.")
}
_THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?\d++[.,]\d{3}")
_WIDE_DIGITS = {0x2212: "-", **{0xFEE0 + ord(plain): plain for plain in "+,-.0123456789"}}
_TYPOGRAPHY = str.maketrans("\u2018\u2019", "''", "\u200b\ufeff")


class CellError(InputError):
    """A mistake that first shows in `row`. Whoever knows the file can add the line."""

    def __init__(self, problem: str, row: int | None = None) -> None:
        super().__init__(problem)
        self.row = row


def is_missing(value: Any) -> bool:
    return isinstance(value, str) and value.strip().lower() in _FOLDED_MARKS


def number(value: Any, decimal: str = ".") -> float | None:
    """What a number or a numeral is worth: NaN for a missing mark, and None for anything else."""
    if not isinstance(value, str):
        try:
            return float(value) if isinstance(value, NUMBER) else None
        except (OverflowError, TypeError):  # NumPy counts its durations as numbers
            return None
    text = value.strip() if value.isascii() else value.strip().translate(_WIDE_DIGITS)
    if _NUMBER[decimal].fullmatch(text):
        return float(text.replace(decimal, "."))
    return np.nan if is_missing(value) else None


def numbers(values: list[Any], decimal: str = ".") -> list[float | None]:
    """What each is worth. Thousands may be grouped, if one such numeral can mean nothing else."""
    worth = [number(value, decimal) for value in values]
    strays = {
        p: values[p].strip() for p, n in enumerate(worth) if n is None and type(values[p]) is str
    }
    grouped = {
        p: found for p, text in strays.items() if (found := _GROUPED[decimal].fullmatch(text))
    }
    if not all(_THOUSANDS_OR_DECIMALS.fullmatch(found[0]) for found in grouped.values()):
        for position, found in grouped.items():
            worth[position] = number(found[0].replace(found[1], ""), decimal)
    return worth


def is_numeral(text: str, decimal: str = ".") -> bool:
    return _NUMBER[decimal].fullmatch(text) is not None


def has_fractions(values: Floats) -> bool:
    return bool((np.floor(values) < values).any())


def meaning(value: Any) -> Hashable:
    """One key for all spellings and types of a value, to find it among known ones."""
    if isinstance(value, str):
        value = gist(value)
        if value in _TRUTH:
            return _TRUTH[value]
        if _WHOLE.fullmatch(value):
            return int(value)
        if is_numeral(value):
            return int(value) if value.isdigit() and len(value) < 100 else float(value)
    key: Hashable = value
    return key if (moment := moments.seconds(value)) is None else ("moment", moment)


def as_numbers(coded: Coded, name: str, decimal: str = ".") -> Floats:
    worth = numbers(coded.values, decimal)
    if None in worth:
        remedy = f"write it plainly, as in -1234{decimal}5, or as ? if it is missing"
        _refuse(coded, [n is None for n in worth], f"{shown(name)} is numeric", remedy)
    return coded.spread(np.array(worth, np.float64))


def as_dates(coded: Coded, name: str) -> Dates:
    readings = _date_readings(coded)
    if len(readings) == 1:
        return readings[0]
    values, remedy = coded.values, "write dates as in 2024-12-31"
    if readings:
        row = int(np.nanargmax(np.abs(readings[0].seconds - readings[1].seconds) > 0))
        problem = f"in column {shown(name)}, the day and month of {_cell(values[coded.codes[row]])}"
        raise CellError(f"{problem} could be either way round; {remedy}", row)
    strays = [not (is_missing(value) or moments.readings([_bare(value)])) for value in values]
    _refuse(coded, strays, f"{shown(name)} has dates", remedy)
    raise CellError(f"column {shown(name)} has dates in more than one layout; {remedy}")


def typed(coded: Coded, decimal: str | None = None) -> Column:
    """Text that no one has declared as categories, as the numbers, dates or words that it spells.

    `decimal` is a file's decimal mark. A frame has none, and its text may be text on purpose: there
    whole numerals, such as postcodes, stay categories unless a blank shows why they are text.
    """
    values = coded.values
    first = next((value for value in values if not is_missing(value)), None)
    if first is None:
        return coded
    if type(first) is int and all(type(v) is int and v.bit_length() < 53 for v in values):
        return coded.spread(values)  # objects, as an array of mixed types holds them
    mark = decimal or "."
    if number(first, mark) is not None or _GROUPED[mark].fullmatch(str(first).strip()):
        if not all_are(values, NUMBER) and None not in (found := numbers(values, mark)):
            worth = np.array(found, np.float64)
            if decimal or np.isnan(worth).any() or has_fractions(worth):
                return coded.spread(worth)
    elif moments.looks_like_date(_bare(first)) and len(readings := _date_readings(coded)) == 1:
        return readings[0]
    return _merged(coded, gist) if _may_be_respelled(values) else coded


def as_words(coded: Coded) -> Coded:
    """A file's labels or categories, each under one spelling. Of numerals, only N and N.0 are one.

    What a file declares to be different stays so.
    """
    if coded.declared:
        return _merged(coded, lambda text: normalize("NFC", text))
    return _merged(coded, _spelling)


def gist(text: str) -> str:
    """One key for a category's spellings: Red is red, and "red." too, though Aa is not AA."""
    text = _spelling(text[:-1] if text[-1:] == "." and text[-2:-1].isalpha() else text)
    return folded if _WORD.fullmatch(folded := normalize("NFKC", text).lower()) else text


def without_marks(words: Coded, decimal: str = ".") -> Coded:
    """Where all else are numerals, booleans or yes and no, NA and its like are missing."""
    given = [None if is_missing(text) else text for text in words.values]
    others = [text.lower() for text in given if text]
    is_yes_or_no = set(others) == {"yes", "no"} and "None" not in words.values
    if is_yes_or_no or (others and all(is_numeral(t, decimal) or t in _TRUTH for t in others)):
        return recoded(words, given)
    return words


def with_types(words: Coded) -> Coded:
    """As booleans or whole numbers, as pandas would read them, if that loses nothing."""
    values: list[Any] = words.values
    if all(text.lower() in _TRUTH for text in values):
        values = [_TRUTH[text.lower()] for text in values]
    elif all(map(_WHOLE.fullmatch, values)):
        kind = int if all(text.lstrip("+-").isdigit() for text in values) else float
        values = [kind(text.replace(",", ".")) for text in values]
    is_lossless = len(set(values)) == len(values)
    return Coded(words.codes, values, words.declared) if is_lossless else words


def recoded(coded: Coded, values: list[Any]) -> Coded:
    """With an entry of `values` in place of each of its own. Equal ones merge; None is missing."""
    if None not in (distinct := set(values)) and len(distinct) == len(values):
        return Coded(coded.codes, values, coded.declared)
    given = [value for value in dict.fromkeys(values) if value is not None]
    code_of = {value: code for code, value in enumerate(given)}
    codes = np.array([*(code_of.get(value, -1) for value in values), -1], code_type(len(code_of)))
    return Coded(codes.take(coded.codes), list(code_of), coded.declared)


def counts_of(coded: Coded) -> Numbers:
    """How many rows hold each value."""
    return np.bincount(coded.codes.astype(np.intp) + 1, minlength=len(coded.distinct) + 1)[1:]


def _may_be_respelled(values: list[Any]) -> bool:
    """False at C's speed for most columns of text, however many values they have."""
    if not all_are(values, (str,)):
        return False
    text = f" {' '.join(values)} "
    if not (text.isascii() and text.isprintable()) or "  " in text or ". " in text or ".0 " in text:
        return True
    return len(set(map(str.lower, values))) < len(values)


def _spelling(text: str) -> str:
    text = " ".join(normalize("NFC", text).translate(_TYPOGRAPHY).split())
    if whole := _WHOLE.fullmatch(text):
        return whole[1]
    return text.lower() if text.lower() in _ANSWERS else text


def _merged(coded: Coded, key: Callable[[str], str]) -> Coded:
    """Values of one key take one spelling: the shortest and commonest, in any order of rows."""
    values = coded.values
    keys = list(map(key, values))
    if len(set(keys)) == len(keys):
        return coded
    rarity = (-counts_of(coded)).tolist()
    ranked = sorted(zip(map(len, values), rarity, values, keys, strict=True), reverse=True)
    spelling_of = {key: value for *_, value, key in ranked}
    return recoded(coded, [spelling_of[key] for key in keys])


def _bare(value: Any) -> Any:
    return value.strip() if isinstance(value, str) else value


def _date_readings(coded: Coded) -> list[Dates]:
    given = recoded(coded, [None if is_missing(value) else _bare(value) for value in coded.values])
    return [Dates(given.spread(reading)) for reading in moments.readings(given.values)]


def _cell(value: Any) -> str:
    return shown(value) if isinstance(value, str) else str(value)[:60]


def _refuse(coded: Coded, strays: list[bool], kind: str, remedy: str) -> None:
    """Name the first stray that a row holds, if any does."""
    rows = np.array([*strays, False]).take(coded.codes)
    if rows.any():
        row = int(rows.argmax())
        stray = _cell(coded.values[coded.codes[row]])
        raise CellError(f"column {kind}, but holds {stray}; {remedy}", row)
