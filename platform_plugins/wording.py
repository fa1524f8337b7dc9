"""Small pieces of English, and users' text made safe to show."""

import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches

# Control characters, line and direction marks, and what XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_FORMULA = re.compile(r"\s*[-=+@]")
_SIGNS_OR_NUMBER = re.compile(r"[-+]+|\s*[-+]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?\s*")


def printable(text: str) -> str:
    """`text` with the characters that could act on a terminal or break a file spelled out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def csv_cell(text: str) -> str:
    """A CSV cell that a spreadsheet shows and never runs. Labels such as -1 or + are kept."""
    if _FORMULA.match(text) and not _SIGNS_OR_NUMBER.fullmatch(text):
        text = f"'{text}"
    if re.search(r'[",;\t\r\n]', text):
        text = '"' + text.replace('"', '""') + '"'
    return text


def listed(names: Iterable[str], at_most: int | None = None) -> str:
    """For example "a, b and c", or "a, b and 7 more"."""
    items = list(names)
    if at_most is not None and len(items) > at_most + 1:
        items[at_most:] = [f"{len(items) - at_most} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def shown(text: str) -> str:
    """Users' text as a message quotes it: short, and without control characters."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def shown_all(texts: Iterable[str]) -> str:
    return listed(map(shown, texts), at_most=10)


def closest(wrong: str, known: Iterable[str]) -> str | None:
    """The name that `wrong` may be a misspelling of."""
    by_folded = {name.casefold(): name for name in known}
    close = get_close_matches(wrong.casefold(), by_folded, n=1)
    return by_folded[close[0]] if close else None


def suggestion(wrong: str, known: Collection[str]) -> str:
    """The end of a message about a name that is not among `known`."""
    meant = closest(wrong, known)
    return f"did you mean {shown(meant)}?" if meant else f"there are {shown_all(known)}"


def alphabetical(name: str) -> tuple[str, str]:
    """The sort key of the platform's order of data sets."""
    return name.lower(), name
