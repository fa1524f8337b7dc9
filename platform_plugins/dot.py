"""Putting users' text into Graphviz's DOT language."""

import re

_UNDRAWABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"})
_PIECE = 2000  # characters; Graphviz refuses a string of over 16,384 bytes, but joins any number


def quote(text: str) -> str:
    """A DOT string that is drawn as typed. Graphviz expands backslashes and HTML entities."""
    text = _UNDRAWABLE.sub(" ", text)
    pieces = (text[start : start + _PIECE] for start in range(0, len(text), _PIECE))
    return '"' + '" + "'.join(piece.translate(_ESCAPES) for piece in pieces) + '"'
