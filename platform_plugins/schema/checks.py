"""Columns that would give the class away, or that may not mean what they are read as.

A file's reader acts on what is found, and a model warns of it. Every fit runs these checks, so each
rules out an ordinary column from its name or a few of its values.
"""

import enum
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import compress, pairwise

import numpy as np

from platform_plugins.arrays import Numbers
from platform_plugins.schema import moments
from platform_plugins.schema.columns import Coded, Column, Dates, Table, all_are
from platform_plugins.schema.spelling import (
    CellError,
    as_dates,
    as_numbers,
    counts_of,
    has_fractions,
    is_missing,
    number,
    numbers,
)
from platform_plugins.wording import shown

MANY = 20  # different values, of which a short list of categories has no more
_FEWEST_GROUPS = 5
_SHORT_LIST = 10, 100  # values of a code such as store_id: in any table, and in a long one
_STRAYS = 0.4  # of the changes of class in shuffled rows; one stray in ten rows makes about as many
_MANY_COLUMNS = 100
_LONGEST_NAME = 200  # that is searched, which takes quadratic time
_PEOPLE = "patient|subject|participant|customer|client|user"
_THINGS = (
    "person|student|employee|donor|household|animal|molecule|sample|record|case|account|order"
    "|session|passenger"
)
_NUMBERED = r"(?:[\W_]?(?:id|no\.?|nr|nbr|num|number|key|#))"
_PERSON = re.compile(rf"(?i:(?:{_PEOPLE})(?:[\W_]?(?:code|name))?({_NUMBERED})?|id)")
_IDENTIFIER = re.compile(
    rf"(?i:(?:.*[\W_])?(?:[gu]u|[pu])?id(?:entifier)?(?:{_NUMBERED}| ?\(.*\))?)"  # patient_id
    r"|(?i:id[\W_]\D+)|id[A-Z]\D*|.*[a-z]I[dD]"  # id_visit and PassengerId, but not probe ID_17
    rf"|(?i:(?:{_THINGS})(?:(?:[\W_]?code)?{_NUMBERED}|[\W_]?name))"
)
# These may start again where two tables were joined, so a repeat makes no group.
_ROW_NUMBER = re.compile(
    r"(?i:(?:row[\W_]?)?(?:#|idx|index|no|nr|n[°º]|num|number)\.?|row(?:[\W_]?(?:names?|id))?)"
    r"|(\(column 1\)|Unnamed: 0)"
)
# Numbers dressed for display: grouped, with the other decimal mark, or with a sign of unit.
_DRESSED = re.compile(
    r"[-+(\u2212$€£ ]{0,3}(?:\d{1,3}(?:[.,'\u2019\s]\d{3})++|\d++)?(?:[.,]\d++)?(?<=\d)"
    r"(?:[eE][+-]?\d++)?\s?[-%$€£)]{0,2}"
)
_STARTS_LIKE_A_NUMBER = re.compile(r"\W*\d|[^\W\d]{3,9}\W+\d")  # or like a date, with its month
_GENOTYPE = re.compile(r"(?:(.)[/|]?\1)++")
_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]*+ ?([^\d\s]{1,12})")


class Leak(enum.Enum):
    """Each value ends a sentence about a column."""

    IDENTIFIER = "is an identifier, which says nothing about new rows"
    GROUP = "is an identifier that repeats, so its rows belong in one fold"
    COUNTER = (
        "only rises or falls, in rows sorted or nearly sorted by class, so it gives the class away"
    )


def doubts(table: Table, y: Numbers) -> list[str]:
    """All that the checks find, for a model to warn of."""
    leaking = leaks(table, y)
    found = [
        f"column {shown(table.name(p))} {leak.value}; leave it out" for p, leak in leaking.items()
    ]
    if isinstance(table.columns, list):
        for position, column in enumerate(table.columns):
            if isinstance(column, Coded) and not column.declared and position not in leaking:
                try:
                    found += misreadings(column, table.name(position))
                except CellError as error:
                    found.append(f"{error}; as it is, it is read as categories")
    return found


def leaks(table: Table, y: Numbers) -> dict[int, Leak]:
    """By position. `y` holds the classes' codes."""
    found = {}
    names, may_hold_text = tuple(table.names or ()), isinstance(table.columns, list)
    for position in range(table.width) if may_hold_text else _suspects(names):
        if leak := _identifies(names[position] if names else "", table.columns[position], y):
            found[position] = leak
    if table.width > _MANY_COLUMNS and not _come_in_blocks(y):  # then the quicker to rule out
        return found
    if (spread := _with_distant_ends(table)) and _come_in_blocks(y):
        found = dict.fromkeys(_counters(table, spread), Leak.COUNTER) | found
    return found


def are_nearly_unique(distinct: int, rows: int) -> bool:
    return distinct > 0.9 * rows


def misreadings(words: Coded, name: str, decimal: str = ".") -> list[str]:
    """Doubts about a column of text. Raises if it is meant as numbers or dates, but for strays."""
    values, found = words.values, list[str]()
    if not all_are(values, (str,)):
        return []
    if len(set(map(str.casefold, values))) < len(values) <= MANY:  # more may be an alphabet
        _refuse_codes_in_two_cases(values, name)
    are_codes = len(values) <= MANY and "".join(values).isdigit()
    if are_codes or not any(map(_STARTS_LIKE_A_NUMBER.match, values)):
        return found
    counts = counts_of(words)
    counts[list(map(is_missing, values))] = 0
    dates = np.array([moments.looks_like_date(value.strip()) for value in values])
    if dates.any() and _are_few(counts[~dates].sum(), counts[dates].sum()):
        as_dates(words, name)
    worth = np.array(numbers(values, decimal), np.float64)
    numerals = ~np.isnan(worth) & (counts > 0)
    strays = np.isnan(worth) & (counts > 0)
    if strays.any():
        if _are_meant_as_numbers(values, counts, worth, strays):
            as_numbers(words, name, decimal)
        if numerals.any():
            found.append(
                f"column {shown(name)} is read as categories, for besides numbers it holds"
                f" {shown(values[strays.argmax()])}"
            )
    elif numerals.sum() > MANY:
        found.append(f"column {shown(name)} holds numbers as text, so they are read as categories")
    return found


def _refuse_codes_in_two_cases(values: list[str], name: str) -> None:
    """Genotypes use both on purpose. Of m and M no one can tell."""
    for one, other in pairwise(sorted(values, key=str.casefold)):
        folded = one.casefold()
        if folded == other.casefold() and not (_GENOTYPE.fullmatch(folded) or is_missing(one)):
            problem = f"values that differ only in letter case, {shown(one)} and {shown(other)}"
            raise CellError(f"column {shown(name)} has {problem}; spell them alike")


def _are_meant_as_numbers(
    values: list[str], counts: Numbers, worth: Numbers, strays: Numbers
) -> bool:
    """Doors of 2, 3, 4 and "5more" are categories. Measurements with a few "n.d." are not, and nor
    are many different ages beside one word, such as "-", or many different lengths in "cm".
    """
    if strays.sum() == 1 and (~np.isnan(worth)).sum() > MANY:
        return True
    units = {found and found[1] for found in map(_WITH_UNIT.fullmatch, compress(values, strays))}
    if strays.sum() > MANY and len(units) == 1 and None not in units:
        return True
    words = strays & [_DRESSED.fullmatch(value) is None for value in values]
    word_count, numeric_count = counts[words].sum(), counts[~words].sum()
    return _are_few(word_count, numeric_count) or (
        word_count < numeric_count and has_fractions(worth)
    )


def _are_few(strays: int, others: int) -> bool:
    return strays < others and strays <= max(1, others / 20)


@lru_cache(maxsize=1 << 14)  # the same names come back in every fold
def _read_name(name: str) -> tuple[re.Match[str] | None, bool]:
    """Its match as a row number's name, and whether it is an identifier's instead."""
    name = name[-_LONGEST_NAME:]
    row_number = _ROW_NUMBER.fullmatch(name)
    return row_number, not row_number and bool(
        _IDENTIFIER.fullmatch(name) or _PERSON.fullmatch(name)
    )


@lru_cache(maxsize=4)
def _suspects(names: tuple[str, ...]) -> list[int]:
    return [position for position, name in enumerate(names) if any(_read_name(name))]


def _may_name_rows(column: Coded) -> bool:
    """Whether it has a text for nearly every row. Numbers or dates with a flaw are no names."""
    if not are_nearly_unique(len(column.distinct), len(column.codes)):
        return False
    texts = [str(value).strip() for value in column.values[:MANY]]
    measured = [
        _DRESSED.fullmatch(t) or _WITH_UNIT.fullmatch(t) or moments.looks_like_date(t)
        for t in texts
    ]
    return column.declared or 2 * sum(map(bool, measured)) < len(texts)


def _identifies(name: str, column: Column, y: Numbers) -> Leak | None:
    is_text = isinstance(column, Coded) and _may_name_rows(column)
    row_number, is_identifier = _read_name(name)
    if isinstance(column, Dates) or not (is_text or row_number or is_identifier):
        return None
    if isinstance(column, Coded):
        given, cells = column.codes >= 0, column.codes
        if has_fractions(np.array([number(value) for value in column.values[:MANY]], np.float64)):
            return None
    elif has_fractions(column):
        return None
    else:
        given, cells = ~np.isnan(column), column
    distinct, members = np.unique(cells[given], return_inverse=True)
    count, unique = len(distinct), are_nearly_unique(len(distinct), len(members))
    if is_identifier and _FEWEST_GROUPS <= count < len(members):
        is_pure = len(np.unique(members * (int(y.max()) + 1) + y[given])) == count
        few, many = _SHORT_LIST
        is_code = count < few or count < min(many, len(members) / many)
        person = _PERSON.fullmatch(name)  # though a client may be a browser, and a subject maths
        if is_pure or not is_code or (person and (person[1] or count >= few)):
            return Leak.GROUP
    if row_number and row_number[1] and not isinstance(column, Coded):
        return Leak.IDENTIFIER
    return Leak.IDENTIFIER if unique and (row_number or is_identifier or count > MANY) else None


def _come_in_blocks(y: Numbers) -> bool:
    """Whether the rows are sorted by class, but for strays or for tables that were joined."""
    changes = np.count_nonzero(y[1:] != y[:-1])
    if not 0 < changes <= len(y) / 2 or (changes > _STRAYS * len(y) and changes > y.max()):
        return False
    sizes = np.bincount(y).astype(np.float64)
    if_shuffled = len(y) - sizes @ sizes / len(y)
    is_sorted = changes < np.count_nonzero(sizes)
    return bool(is_sorted or changes < _STRAYS * (if_shuffled - if_shuffled**0.5))  # past chance


def _with_distant_ends(table: Table) -> list[int]:
    """The columns whose first and last numbers leave room to count between them."""
    if table.rows < MANY or table.is_sparse:
        return []
    if isinstance(columns := table.columns, list):
        ends = [(c.item(0), c.item(-1)) if isinstance(c, np.ndarray) else (0, 0) for c in columns]
    else:
        ends = columns[:, :: table.rows - 1].tolist()
    return [p for p, (first, last) in enumerate(ends) if not abs(last - first) < MANY - 1]


def _counters(table: Table, positions: list[int]) -> Iterator[int]:
    """Those that hold many whole numbers, and never turn back."""
    step, columns = table.rows // MANY, table.columns
    glimpse = np.array([columns[position][::step] for position in positions])
    for position in compress(positions, _never_turn(glimpse)):
        values = np.asarray(columns[position])
        values = values[~np.isnan(values)]
        is_long = np.count_nonzero(values[1:] != values[:-1]) >= MANY - 1
        if is_long and _never_turn(values) and not has_fractions(values):
            yield position


def _never_turn(values: Numbers) -> Numbers:
    before, after = values[..., :-1], values[..., 1:]
    either: Numbers = (before < after).any(axis=-1) != (before > after).any(axis=-1)
    return either
