"""What separates a text's cells, and the few habits of writers that Arrow's reader lacks."""

import re
from collections import Counter
from itertools import islice, pairwise

import numpy as np

from platform_plugins.datasets.cells import squeezed

SAMPLE_ROWS = 50
_PIECE = 1 << 18  # bytes, which stay in the cache
_BLANKS = " "
_SEPARATORS = "\t;|,"  # of two that fit equally, the later is likelier to stand inside cells
_QUOTED = r'"(?:[^"]++|"")*+"'
_QUOTED_AMONG_BLANKS = r'"(?<!\S")(?:[^"\\]++|\\.|"")*+"'  # R writes \" for a quote
_ROW = re.compile(rf'(?:(?<![^\s,;|]){_QUOTED}|[^"\n]++|")++')
_BARE_WORD = re.compile(r"\b(?!(?:NA|NaN|Inf|TRUE|FALSE)\b)[^\W\d_]")  # that R would have quoted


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


def _has_quote_after(blanks: str, text: str) -> bool:
    """Several times faster than `in`, where quotes are many."""
    data = np.frombuffer(text.encode(), np.uint8)
    pieces = (data[start : start + _PIECE + 1] for start in range(0, len(data), _PIECE))
    return any(((p[:-1] == ord(b)) & (p[1:] == ord('"'))).any() for p in pieces for b in blanks)


def _first_rows(text: str) -> list[str]:
    return list(islice(filter(str.strip, (row[0] for row in _ROW.finditer(text))), SAMPLE_ROWS))
