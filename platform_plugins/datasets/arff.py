"""ARFF's header. The rows go the way of every other file's."""

import re
from dataclasses import dataclass

from platform_plugins import limits
from platform_plugins.datasets.arff_rows import (
    QUOTED,
    SEPARATOR,
    dense_rows,
    unquoted,
    without_comments,
)
from platform_plugins.datasets.cells import Cells
from platform_plugins.datasets.sheet import Kind, Sheet
from platform_plugins.datasets.text import FileError
from platform_plugins.wording import shown

_LONGEST_PREAMBLE = 2_000
_DATA = re.compile(r"^[^\S\n]*+@data\b", re.IGNORECASE | re.MULTILINE)
_TYPE = re.compile(r"(numeric|real|integer)\b|string\b|(date)\b|\{", re.IGNORECASE)
# For Weka a comma ends a name. Here it does so if the type follows.
_NAME = rf"""{QUOTED}|[^\s{{'"][^\s{{]*?(?=(?<!,),++\s*+(?:{_TYPE.pattern})|[\s{{]|$)"""
_ATTRIBUTE = re.compile(rf"@attribute[\s,]++(?P<name>{_NAME})[\s,]*+(?P<type>.*)", re.I | re.S)
_LIST = re.compile(rf"\{{((?:{QUOTED}|[^}}])*+)")
_OPENING = re.compile(r"(?:\s++|[%#].*+)*+@(?:relation|attribute|data)\s", re.IGNORECASE)
_KEELS_ROLE = re.compile(r"@(input|output)s?\b(.*)", re.IGNORECASE)
_MEKAS_CLASSES = re.compile(r"^[ \t]*+@relation\b.*?:\s*+-C\s++(-?\d{1,9})\b", re.I | re.MULTILINE)
# Java's letters for the parts of a date, the longer first, as strptime has them.
_DATE_PARTS = {"yyy+": "%Y", "yy": "%y", "y": "%Y", "MMMM+": "%B", "MMM": "%b", "M+": "%m"}
_DATE_PARTS |= {
    "d+": "%d",
    "D+": "%j",
    "EEEE+": "%A",
    "E+": "%a",
    "H+": "%H",
    "h+": "%I",
    "a+": "%p",
}
_DATE_PARTS |= {"m+": "%M", "s+": "%S", "S+": "%f", "[ZX]+": "%z", "z+": "%Z", "%": "%%", "''": "'"}
_TOKEN = re.compile(rf"{QUOTED}|[^\s,]++")


@dataclass(frozen=True)
class _Attribute:
    line: int
    kind: Kind
    listed: str = ""  # a nominal one's values, as they are written
    layout: str = ""  # a date's, as strptime takes it

    def zero(self) -> str:
        """What a sparse row means by leaving it out: 0, or the first value declared."""
        first = _TOKEN.search(self.listed)
        return first[0] if first else "0"


def is_arff(text: str) -> bool:
    """Or KEEL's dialect of it. Stray text above the header is then a mistake in an ARFF file."""
    start = text[:_LONGEST_PREAMBLE]
    return bool(_OPENING.match(text) or re.search(r"(?i)\n@(?:attribute|data)\s", start))


def open_arff(text: str, as_platform: bool = False) -> Sheet:
    data = _DATA.search(text)
    if data is None:
        raise FileError("has no @data line, so it is not an ARFF file")
    header = text[: data.start()]
    limits.check_limit(header.lower().count("@attribute") - 1, limits.MAX_FEATURES, "features")
    header = without_comments(header, inside_words=False)
    attributes, roles = _declarations(header)
    lists = {name: attribute.listed for name, attribute in attributes.items() if attribute.listed}
    # A header that lists 50% without quotes is not Weka's, and nor are its rows.
    is_wekas = not as_platform and "%" not in re.sub(QUOTED, "", "\n".join(lists.values()))
    line, zeros = header.count("\n") + 1, [attribute.zero() for attribute in attributes.values()]
    rows = dense_rows(without_comments(text[data.end() :], is_wekas), line, zeros, as_platform)
    names = list(attributes)
    classes = _named(roles.get("output", []), names) or _mekas_classes(header, names)
    used = {*classes, *(_named(roles.get("input", []), names) or names)}
    if roles:
        rows = rows.replace("<null>", "?")
    value = _platforms_value if as_platform else _value
    return Sheet(
        names,
        Cells(rows, line, len(attributes), SEPARATOR, value=value, quoted=False),
        declared={name: attribute.kind for name, attribute in attributes.items()},
        declared_values={name: _listed_values(listed) for name, listed in lists.items()},
        date_layouts={name: attribute.layout for name, attribute in attributes.items()},
        classes=classes,
        ignored=[name for name in names if name not in used],
    )


def _named(given: list[str], names: list[str]) -> list[str]:
    """KEEL's files do not always keep a name's letter case."""
    by_name = {name.lower(): name for name in names} | {name: name for name in names}
    return [found for name in given if (found := by_name.get(name) or by_name.get(name.lower()))]


def _mekas_classes(header: str, names: list[str]) -> list[str]:
    """-C 3 in the relation's name makes classes of the first three attributes, and -3 the last."""
    count = int(option[1]) if (option := _MEKAS_CLASSES.search(header)) else 0
    return names[count:] if count < 0 else names[:count]


def _value(token: str) -> str | None:
    token = token.strip(" \t")
    return None if token in ("", "?") else unquoted(token)


def _platforms_value(token: str) -> str | None:
    """The platform trims blanks and single quotes, and keeps double ones."""
    value = _value(token)
    return value and (f'"{value}"' if token.strip()[:1] == '"' else value.strip())


def _listed_values(listed: str) -> set[str]:
    """Whether blanks or only commas separate them."""
    return {*map(unquoted, _TOKEN.findall(listed)), *map(str.strip, listed.split(","))}


def _declarations(header: str) -> tuple[dict[str, _Attribute], dict[str, list[str]]]:
    """The attributes, and those that KEEL's lines call inputs and outputs."""
    attributes: dict[str, _Attribute] = {}
    roles: dict[str, list[str]] = {}
    line, counted = 1, 0
    # A long list of values may run over several lines.
    for found in re.finditer(rf"(?=\S)(?:{QUOTED}|\{{(?:{QUOTED}|[^}}@]|\S@)*+|.)++", header):
        line, counted = line + header.count("\n", counted, found.start()), found.start()
        if role := _KEELS_ROLE.match(found[0]):
            roles[role[1].lower()] = [unquoted(name).strip() for name in _TOKEN.findall(role[2])]
        elif not found[0].lower().startswith("@relation"):
            name, attribute = _attribute(found[0].strip(), line)
            if attributes.setdefault(name, attribute) is not attribute:
                problem = f"the attribute {shown(name)} is also on line {attributes[name].line}"
                raise FileError(problem, line)
    if not attributes:
        raise FileError("declares no @attribute")
    return attributes, roles


def _attribute(text: str, line: int) -> tuple[str, _Attribute]:
    declaration = _ATTRIBUTE.fullmatch(text)
    name = unquoted(declaration["name"]).strip() if declaration else ""
    if not declaration or not name:
        raise FileError(f"expected @attribute NAME TYPE, but found {shown(text)}", line)
    known, listed = _TYPE.match(declaration["type"]), _LIST.match(declaration["type"])
    if known is None:
        raise FileError(
            f"the type of {shown(name)} must be numeric, string, date or a list in braces, not"
            f" {shown(declaration['type'])}; a name with spaces needs quotes",
            line,
        )
    if known[2]:
        layout = _TOKEN.search(declaration["type"], known.end())
        return name, _Attribute(
            line, Kind.DATE, layout=_strptime(unquoted(layout[0] if layout else ""))
        )
    return name, _Attribute(
        line, Kind.NUMBER if known[1] else Kind.TEXT, listed[1] if listed else ""
    )


def _strptime(layout: str) -> str:
    parts = "|".join(f"({letters})" for letters in _DATE_PARTS)
    meanings = list(_DATE_PARTS.values())

    def translated(found: re.Match[str]) -> str:
        return (
            meanings[found.lastindex - 1] if found.lastindex else found[0][1:-1].replace("%", "%%")
        )

    return re.sub(f"{parts}|'[^']*'", translated, layout)
