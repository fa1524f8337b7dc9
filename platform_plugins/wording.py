"""Small pieces of English, and users' text made safe to show."""

import re
from collections.abc import Iterable

# Control characters, line and direction marks, and what XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """`text` with the characters that could act on a terminal or break a file spelled out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def listed(names: Iterable[str], at_most: int | None = None) -> str:
    """For example "a, b and c", or "a, b and 7 more"."""
    items = list(names)
    if at_most is not None and len(items) > at_most + 1:
        items[at_most:] = [f"{len(items) - at_most} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def score_title(score: str) -> str:
    """A score's name as it stands in a sentence."""
    return {"roc-auc-ovr": "ROC AUC", "f1-macro": "macro F1"}.get(score, score.replace("-", " "))


def p_value(p: float) -> str:
    return "< 0.0001" if p < 0.0001 else f"{p:.4f}"
