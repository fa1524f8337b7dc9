"""What the user asks of a comparison."""

import math
import shlex
from dataclasses import dataclass, fields
from pathlib import Path

from platform_plugins.errors import InputError


@dataclass(frozen=True)
class Options:
    """Each field is the `compare` flag of that name. A filter that is None or empty keeps all."""

    folder: Path

    model: tuple[str, ...] = ()
    dataset: tuple[str, ...] = ()
    score: str | None = None
    folds: int | None = None
    stratified: bool | None = None
    seeds: tuple[int, ...] | None = None  # ascending
    source: str | None = None
    split: tuple[str, ...] = ()

    control: str | None = None
    level: float = 0.05
    rope: float = 0.01

    def __post_init__(self) -> None:
        if not 0.001 <= self.level <= 0.5:
            raise InputError(f"--level must be from 0.001 to 0.5, not {self.level}")
        if not 0 < self.rope < math.inf:
            raise InputError(f"--rope must be a positive difference in score, not {self.rope}")

    def command(self) -> str:
        """The command line that repeats this comparison."""
        changed = (f.name for f in fields(self) if getattr(self, f.name) != f.default)
        return " ".join(["platform-plugins compare", *(flag(n, getattr(self, n)) for n in changed)])


def flag(name: str, value: object) -> str:
    """One option as it is typed."""
    if isinstance(value, bool):
        return f"--{name}" if value else f"--no-{name}"
    if not isinstance(value, tuple):
        return f"--{name} {shlex.quote(str(value))}"
    if name == "seeds":
        return f"--seeds {' '.join(map(str, value))}"
    return " ".join(flag(name, item) for item in value)
