"""Putting users' text into Graphviz's DOT language."""

import re

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f]")
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"})


def quote(text: str) -> str:
    """A DOT string that is drawn as typed. Graphviz expands backslashes and HTML entities."""
    return '"' + _CONTROL_CHARACTERS.sub(" ", text).translate(_ESCAPES) + '"'
