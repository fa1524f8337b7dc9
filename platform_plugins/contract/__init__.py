"""What every model must do, as checks that `platform-plugins check` runs."""

import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from platform_plugins.contract.clauses import BASIC, FURTHER, OPTIONAL, Clause
from platform_plugins.contract.trials import Breach
from platform_plugins.errors import InputError
from platform_plugins.registry import Factory

__all__ = ["Finding", "Verdict", "check"]

_PACKAGE = Path(__file__).parents[1]


class Verdict(StrEnum):
    PASSED = "passed"
    DECLINED = "declined"  # the model openly refused something that it need not do
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    clause: str
    verdict: Verdict
    reason: str = ""


def check(factory: Factory) -> Iterator[Finding]:
    """Try each clause. A basic failure ends the check, since the others would only repeat it."""
    for clause in (*BASIC, *FURTHER, *OPTIONAL):
        finding = _try(clause, factory)
        yield finding
        if finding.verdict is Verdict.FAILED and clause in BASIC:
            return


def _try(clause: Clause, factory: Factory) -> Finding:
    name = clause.__name__.replace("_", " ")
    try:
        clause(factory)
    except Breach as breach:
        return Finding(name, Verdict.FAILED, _in_context(str(breach), breach))
    except (Exception, SystemExit) as error:
        if isinstance(error, InputError) and clause in OPTIONAL:
            return Finding(name, Verdict.DECLINED, str(error))
        reason = f"{type(error).__name__}: {error}{_place(error)}"
        return Finding(name, Verdict.FAILED, _in_context(reason, error))
    return Finding(name, Verdict.PASSED)


def _in_context(reason: str, error: BaseException) -> str:
    return "; ".join([reason, *getattr(error, "__notes__", ())])


def _place(error: BaseException) -> str:
    """The outermost line that is not ours: the model's own, not that of a library under it."""
    for frame in traceback.extract_tb(error.__traceback__):
        if not Path(frame.filename).is_relative_to(_PACKAGE):
            return f" ({frame.filename}, line {frame.lineno}, in {frame.name})"
    return ""
