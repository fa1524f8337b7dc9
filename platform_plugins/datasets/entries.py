"""What a workspace lists: the lines of `all.txt`, or the metadata files of the CsvJSON source."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec

from platform_plugins.datasets.settings import WorkspaceSettings
from platform_plugins.datasets.text import FileError, read_text
from platform_plugins.wording import shown

METADATA_SUFFIX = "_metadata.json"


@dataclass(frozen=True)
class Listing:
    name: str
    listed_in: Path  # all.txt, or the data set's metadata; the data lie beside it
    line: int | None = None
    class_name: str | None = None  # None: the last column
    numeric: list[int] | None = None  # positions among the features; None: all


def read_entries(folder: Path, settings: WorkspaceSettings) -> dict[str, Listing] | None:
    """The workspace's data sets by name, or None if `folder` is not a workspace."""
    if settings.source_data == "CsvJSON":
        return _find_metadata(folder, settings.csv_json_path)
    path = folder / ("data" if settings.source_data == "Tanveer" else "datasets") / "all.txt"
    if not path.exists() and settings.source_data == WorkspaceSettings.source_data:
        return None
    entries: dict[str, Listing] = {}
    for line, text in enumerate(map(str.strip, read_text(path).split("\n")), start=1):
        if text.strip("; \t") and not text.startswith("#"):
            entry = _parse_line(path, text, line)
            first = entries.setdefault(entry.name, entry)
            if (first.class_name, first.numeric) != (entry.class_name, entry.numeric):
                problem = f"{shown(entry.name)} is listed differently on line {first.line}"
                raise FileError(problem, line, path)
    return entries


def _find_metadata(folder: Path, csv_json_path: str) -> dict[str, Listing]:
    if not csv_json_path or not (folder / csv_json_path).is_dir():
        problem = f"CsvJSON needs csv_json_path to name a folder, not {shown(csv_json_path)}"
        raise FileError(problem, path=folder / ".env")
    paths = (folder / csv_json_path).glob(f"?*{METADATA_SUFFIX}")
    entries = [Listing(path.name.removesuffix(METADATA_SUFFIX), path) for path in paths]
    return {entry.name: entry for entry in entries}


def _parse_line(path: Path, text: str, line: int) -> Listing:
    fields = [field.strip() for field in text.rstrip("; \t").split(";")]
    has_other_separator = len(fields) == 1 and ("," in fields[0] or "\t" in fields[0])
    if len(fields) > 3 or not fields[0] or has_other_separator:
        raise FileError(f"expected name;class;numeric, but found {shown(text)}", line, path)
    name, class_name, numeric = fields + [""] * (3 - len(fields))
    if name.lower().endswith((".arff", ".csv")):
        raise FileError(f"give the name {shown(name)} without its ending", line, path)
    return Listing(name, path, line, class_name or None, _parse_numeric(path, numeric, line))


def _parse_numeric(path: Path, text: str, line: int) -> list[int] | None:
    if text.lower() in ("", "all"):
        return None
    if text.lower() == "none":
        return []
    try:
        return msgspec.json.decode(text, type=list[Annotated[int, msgspec.Meta(ge=0)]])
    except msgspec.DecodeError:
        problem = (
            "the numeric features must be all, none, or a list of positions such as [0,3],"
            f" not {shown(text)}"
        )
        raise FileError(problem, line, path) from None
