"""ARFF: the header is parsed here, and the rows go the way of every other file's."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from platform_plugins import limits
from platform_plugins.datasets.quoting import ARFF_QUOTED, arff_text, restored, unquote_arff
from platform_plugins.datasets.sheet import Kind, Sheet, filled_rows
from platform_plugins.datasets.table import Mask, check_limit
from platform_plugins.datasets.text import file_error, read_text
from platform_plugins.wording import shown

_DATA = re.compile(r"^[^\S\n]*+@data\b[^\S\n]*+(?:%.*)?$", re.IGNORECASE | re.MULTILINE)
_ATTRIBUTE = re.compile(rf"@attribute\s++({ARFF_QUOTED}|[^\s{{'\"][^\s{{]*+)\s*+(.*)", re.I)
_TYPE = re.compile(r"(numeric|real|integer)\b|string\b|date\b|\{", re.IGNORECASE)
_LISTED_VALUE = re.compile(rf"{ARFF_QUOTED}|}}|[^,}}\s][^,}}]*+")
_SPARSE_CELL = re.compile(r"\s*+([0-9]{1,18})\s++(\S.*)")


@dataclass
class _Attribute:
    kind: Kind
    line: int
    values: list[str] = field(default_factory=list)  # a nominal one's, as they are written

    def read_values(self, text: str) -> bool:
        """Take in one line of the list of values, and say whether the list goes on."""
        for value in _LISTED_VALUE.findall(text):
            if value == "}":
                return False
            self.values.append(value)
        return True


def open_arff(path: Path, keep_double_quotes: bool = False) -> tuple[Sheet, Mask]:
    """The file's sheet, and which of its rows were sparse."""
    text = read_text(path)
    data = _DATA.search(text)
    if data is None:
        raise file_error(path, "has no @data line, so it is not an ARFF file")
    header = text[: data.start()].split("\n")
    declarations = sum(line.lstrip().lower().startswith("@attribute") for line in header)
    check_limit(path, declarations - 1, limits.MAX_FEATURES, "features")
    attributes = _parse_header(path, header)
    rows = unquote_arff(path, text[data.end() :], len(header), keep_double_quotes).split("\n")
    rows, lines = filled_rows(rows, np.arange(len(rows)) + len(header), ",")
    sparse = np.array([row.lstrip().startswith("{") for row in rows], dtype=np.bool_)
    if sparse.any():
        cells = len(rows) * len(attributes)
        check_limit(path, cells, limits.MAX_SPARSE_CELLS, "cells in a table with sparse rows")
        zeros = [_zero(path, attribute, keep_double_quotes) for attribute in attributes.values()]
        rows = [
            _dense(path, row, zeros, int(line)) if is_sparse else row
            for row, line, is_sparse in zip(rows, lines, sparse, strict=True)
        ]
    sheet = Sheet(
        path,
        list(attributes),
        rows,
        lines,
        declared={name: attribute.kind for name, attribute in attributes.items()},
        declared_values={
            name: list(map(arff_text, attribute.values))
            for name, attribute in attributes.items()
            if attribute.values
        },
    )
    return sheet, sparse


def _parse_header(path: Path, header: list[str]) -> dict[str, _Attribute]:
    attributes: dict[str, _Attribute] = {}
    unfinished = None  # a long list of values may run over several lines
    for line, text in enumerate(map(str.strip, header), start=1):
        if not text or text.lower().startswith(("%", "@relation")):
            continue
        if unfinished and not text.startswith("@"):
            unfinished = unfinished if unfinished.read_values(text) else None
            continue
        name, kind, type_ = _parse_attribute(path, text, line)
        if name in attributes:
            problem = f"the attribute {shown(name)} is also on line {attributes[name].line}"
            raise file_error(path, problem, line)
        attribute = attributes[name] = _Attribute(kind, line)
        unfinished = attribute if type_[0] == "{" and attribute.read_values(type_[1:]) else None
    if not attributes:
        raise file_error(path, "declares no @attribute")
    return attributes


def _parse_attribute(path: Path, text: str, line: int) -> tuple[str, Kind, str]:
    """The attribute's name and kind, and its type as written."""
    declaration = _ATTRIBUTE.fullmatch(text)
    name = arff_text(declaration[1]) if declaration else ""
    if not declaration or not name:
        raise file_error(path, f"expected @attribute NAME TYPE, but found {shown(text)}", line)
    known = _TYPE.match(declaration[2])
    if known is None:
        raise file_error(
            path,
            f"the type of {shown(name)} must be numeric, string, date or a list in braces, not"
            f" {shown(declaration[2])}; a name with spaces needs quotes",
            line,
        )
    return name, Kind.NUMBER if known[1] else Kind.TEXT, declaration[2]


def _zero(path: Path, attribute: _Attribute, keep_double_quotes: bool) -> str:
    """What a sparse row means by leaving the attribute out: 0, or the first value declared."""
    if not attribute.values:
        return "0"
    return unquote_arff(path, attribute.values[0], attribute.line, keep_double_quotes)


def _dense(path: Path, row: str, zeros: list[str], line: int) -> str:
    row = row.strip()
    if not row.endswith("}"):
        raise file_error(path, "a sparse row must end with }", line)
    given: dict[int, str] = {}
    for entry in filter(str.strip, row[1:-1].split(",")):
        cell = _SPARSE_CELL.fullmatch(entry)
        if cell is None or int(cell[1]) >= len(zeros) or int(cell[1]) in given:
            problem = (
                f"expected an index from 0 to {len(zeros) - 1}, used once, and its value,"
                f" but found {shown(restored(entry, ','))}"
            )
            raise file_error(path, problem, line)
        given[int(cell[1])] = cell[2]
    cells = zeros.copy()
    for index, value in given.items():
        cells[index] = value
    return ",".join(cells)
