"""A text's separator and decimal mark, and the few habits of writers that Arrow's reader lacks."""

import re
from collections import Counter
from itertools import islice, pairwise

import numpy as np

from platform_plugins.datasets.cells import squeezed
from platform_plugins.datasets.sheet import THOUSANDS

SAMPLE_ROWS = 50
_PIECE = 1 << 18  # bytes, which stay in the cache
_BLANKS = " "
_SEPARATORS = "\t;|,"  # of two that fit equally, the later is likelier to stand inside cells
_QUOTED = r'"(?:[^"]++|"")*+"'
_QUOTED_AMONG_BLANKS = r'"(?<!\S")(?:[^"\\]++|\\.|"")*+"'  # R writes \" for a quote
_ROW = re.compile(rf'(?:(?<![^\s,;|]){_QUOTED}|[^"\n]++|")++')
_BARE_WORD = re.compile(r"\b(?!(?:NA|NaN|Inf|TRUE|FALSE)\b)[^\W\d_]")  # that R would have quoted
_QUOTED_COMMA = re.compile(r'"[+-]?\d*+,\d')
_SAMPLE_LENGTH = 1 << 18  # a first decimal comma beyond this is refused as a stray


def find_separator(text: str) -> str:
    """The one that gives the most neighbouring rows the same number of cells."""
    rows = [re.sub(_QUOTED, "_", row) for row in _first_rows(text)]
    counts = {separator: [row.count(separator) for row in rows] for separator in _SEPARATORS}
    counts[_BLANKS] = [len(row.split()) - 1 for row in rows]

    def fit(separator: str) -> tuple[int, int]:
        pairs = Counter(a for a, b in pairwise(counts[separator]) if a == b > 0)
        return max(pairs.values(), default=0), sum(map(bool, counts[separator]))

    best = max(_SEPARATORS, key=fit)
    if best == "\t" and fit(best)[0]:
        # Columns that are lined up for the eye have runs of blanks, or of tabs.
        is_lined_up = all(re.search(r"\S  +\S", row) for row in rows)
        is_ragged = len(set(counts[best][-SAMPLE_ROWS + 5 :])) > 1 and fit(_BLANKS) > fit(best)
        return _BLANKS if is_ragged or (is_lined_up and fit(_BLANKS) >= fit(best)) else best
    if 2 * fit(best)[1] > len(rows) and 2 * fit(best)[0] >= fit(_BLANKS)[0]:
        return best
    return _BLANKS if 2 * fit(_BLANKS)[1] > len(rows) else ","  # a lone column has none


def tidied(text: str, separator: str) -> tuple[str, str]:
    """The same lines with a separator of one character, and no blanks before a quote."""
    if separator == _BLANKS:
        pieces = re.split(f"({_QUOTED_AMONG_BLANKS})", text) if '"' in text else [text]
        pieces[::2] = squeezed("\0".join(pieces[::2]).replace("\xa0", " "), "", "\t").split("\0")
        if '\\"' in text:
            pieces[1::2] = [cell[:-1].replace('\\"', '""') + '"' for cell in pieces[1::2]]
        return "".join(pieces), "\t"
    blank = " " if separator == "\t" or "\t" not in text else " \t"
    if '"' in text and _has_quote_after(blank, text):
        text = "".join(re.split(f"([{separator}\n])[{blank}]*+({_QUOTED})", f"\n{text}"))[1:]
    return text, separator


def is_from_r(text: str) -> bool:
    """Whether all text is quoted, so that a bare NA is missing even among words."""
    rows = "\n".join(_first_rows(text)) if '"' in text else ""
    return '"' in rows and not _BARE_WORD.search(re.sub(_QUOTED, "", rows))


def decimal_mark(text: str, separator: str) -> tuple[str, bool]:
    """The mark, and whether some number could be read with it as thousands instead.

    The first number that can only be a decimal decides: 1,234 and 1.234 prove nothing.
    """
    if "," not in text and "." not in text:
        return ".", False
    if separator == "," and not ('"' in text and _QUOTED_COMMA.search(text, 0, _SAMPLE_LENGTH)):
        return ".", False
    marks = r"[.,]" if separator != "," else r'(?:\.|,(?=[\deE+-]++"))'
    if proof := _first_number(
        rf"(?!{THOUSANDS.format(marks)}\b)\d*+({marks})\d++", text, separator
    ):
        return proof[1], False
    # Semicolons separate cells precisely where the comma is taken for decimals.
    mark = "," if separator == ";" and not _first_number(r"\d++\.\d++", text, separator) else "."
    grouped = _first_number(THOUSANDS.format(re.escape(mark)), text, separator)
    return mark, separator != "," and grouped is not None


def _first_number(number: str, text: str, separator: str) -> re.Match[str] | None:
    edge = f"[{separator}\n]"
    cell = rf' *+"?+[+-]?{number}(?:[eE][+-]?\d++)?"? *+(?:{edge}|$)'
    return re.match(cell, text) or re.search(edge + cell, text)


def _has_quote_after(blanks: str, text: str) -> bool:
    """Several times faster than `in`, where quotes are many."""
    data = np.frombuffer(text.encode(), np.uint8)
    pieces = (data[start : start + _PIECE + 1] for start in range(0, len(data), _PIECE))
    return any(((p[:-1] == ord(b)) & (p[1:] == ord('"'))).any() for p in pieces for b in blanks)


def _first_rows(text: str) -> list[str]:
    return list(islice(filter(str.strip, (row[0] for row in _ROW.finditer(text))), SAMPLE_ROWS))
