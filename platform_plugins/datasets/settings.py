"""A workspace's `.env`: the platform's keys, all optional here."""

import dataclasses
import io
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from platform_plugins.datasets.text import AnyPath, FileError, read_text
from platform_plugins.harness.discretizers import DISCRETIZERS
from platform_plugins.harness.scores import SCORES
from platform_plugins.wording import closest, shown, suggestion


@dataclasses.dataclass(frozen=True)
class WorkspaceSettings:
    """One field per key of `.env`. The defaults apply to every key that is not given."""

    source_data: str = "Arff"
    csv_json_path: str = ""
    score: str = "accuracy"
    n_folds: int = 5
    stratified: bool = True
    seeds: tuple[int, ...] = (271,)
    discretize: bool = False
    discretize_algo: str = "mdlp"
    smooth_strat: str = "ORIGINAL"
    platform: str = "local"
    model: str = ""
    # Only the platform's own programs use these.
    nodes: str = "Nodes"
    leaves: str = "Leaves"
    depth: str = "Depth"
    experiment: str = "Test"
    framework: str = "bulma"
    margin: float = 0.1
    ignore_nan: bool = False
    fit_features: bool = False


def read_settings(folder: AnyPath) -> WorkspaceSettings:
    """The settings in `folder`'s `.env`, or the defaults if it has none."""
    path = Path(folder) / ".env"
    if not path.exists() or path.is_dir():  # a virtual environment is often called .env
        return WorkspaceSettings()
    from dotenv.parser import parse_stream

    values: dict[str, Any] = {}
    for binding in parse_stream(io.StringIO(read_text(path))):
        text = binding.original.string
        line = binding.original.line + text[: len(text) - len(text.lstrip())].count("\n")
        if binding.key is None and not binding.error:
            continue
        if binding.key is None or binding.value is None:
            raise FileError("expected key=value", line, path)
        key = binding.key.lower()
        if key not in _PARSERS:
            if binding.key.isupper() and not closest(key, _PARSERS):
                continue  # other programs keep their variables in .env too
            problem = f"unknown key {shown(binding.key)}; {suggestion(key, _PARSERS)}"
            raise FileError(problem, line, path)
        if not binding.value.strip():
            continue
        try:
            value = _PARSERS[key](binding.value.strip())
        except ValueError as expected:
            problem = f"{key} must be {expected}, not {shown(binding.value)}"
            raise FileError(problem, line, path) from None
        if values.setdefault(key, value) != value:
            raise FileError(f"{key} is set twice, to different values", line, path)
    return WorkspaceSettings(**values)


def _one_of(*spellings: str) -> Callable[[str], str]:
    return _meaning({spelling: spelling for spelling in spellings})


def _meaning(meanings: Mapping[str, Any]) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        for spelling, meaning in meanings.items():
            if spelling.lower() == text.lower():
                return meaning
        raise ValueError(f"one of {', '.join(meanings)}")

    return parse


def _fold_count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text) or int(text) < 2:
        raise ValueError("a whole number, 2 or more")
    return int(text)


def _seeds(text: str) -> tuple[int, ...]:
    seeds = text.removeprefix("[").removesuffix("]").replace(",", " ").split()
    if not seeds or not all(
        re.fullmatch(r"-?[0-9]{1,10}", seed) and -(2**31) <= int(seed) < 2**31 for seed in seeds
    ):
        raise ValueError("a list of 32-bit integers such as [271, 17]")
    return tuple(map(int, seeds))


_switch = _meaning({"0": False, "1": True, "false": False, "true": True, "no": False, "yes": True})

# A key that is not named here takes free text.
_PARSERS: dict[str, Callable[[str], Any]] = {
    **{field.name: str for field in dataclasses.fields(WorkspaceSettings)},
    "source_data": _one_of("Arff", "Surcov", "Tanveer", "CsvJSON", "Test"),
    "score": _one_of(*SCORES),
    "n_folds": _fold_count,
    "stratified": _switch,
    "seeds": _seeds,
    "discretize": _switch,
    "discretize_algo": _one_of(*DISCRETIZERS),
    "smooth_strat": _one_of("ORIGINAL", "LAPLACE", "CESTNIK"),
    "experiment": _one_of("discretiz", "odte", "covid", "Test"),
    "framework": _one_of("bulma", "bootstrap"),
    "margin": _meaning({"0.1": 0.1, "0.2": 0.2, "0.3": 0.3}),
    "ignore_nan": _switch,
    "fit_features": _switch,
}
