"""What a user may say about a plain file's columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from platform_plugins.datasets.sheet import Sheet
from platform_plugins.datasets.text import FileError
from platform_plugins.wording import shown, shown_all

_USUAL_TARGETS = ("label", "target", "clase", "classe", "klasse")


@dataclass(frozen=True)
class Reading:
    """One field for each of the commands' options. A column is given by name, or by number."""

    target: str | None = None
    drop_missing: bool = False
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    categorical: Sequence[str] = ()
    group: str | None = None
    order_by: str | None = None

    def columns(self) -> list[str]:
        """All that are named, but for the target."""
        return [
            *self.drop,
            *self.keep,
            *self.categorical,
            *filter(None, [self.group, self.order_by]),
        ]

    def resolved(self, sheet: Sheet) -> Self:
        """With each column as the sheet names it."""
        found = replace(
            self,
            target=self.target and sheet.column(self.target),
            drop=list(map(sheet.column, self.drop)),
            keep=list(map(sheet.column, self.keep)),
            categorical=list(map(sheet.column, self.categorical)),
            group=self.group and sheet.column(self.group),
            order_by=self.order_by and sheet.column(self.order_by),
        )
        for name in {*found.keep, *found.categorical}.intersection(found.drop):
            raise FileError(f"column {shown(name)} cannot be both dropped and kept")
        if found.target and found.target in (*found.drop, found.group, found.order_by):
            problem = "is the class, so it cannot be dropped, or group or order the rows"
            raise FileError(f"column {shown(found.target)} {problem}")
        return found

    def class_column(self, sheet: Sheet) -> tuple[str, bool]:
        """The class, and whether it is only a guess."""
        if self.target:
            return self.target, False
        taken = {*self.drop, self.group, self.order_by}
        named = [name for name in sheet.classes if name not in taken]
        if len(named) > 1:
            problem = f"names {len(named)} classes, {shown_all(named)}; choose one with --target"
            raise FileError(problem)
        taken.update(sheet.ignored, sheet.weights)
        free = [name for name in sheet.names if name not in taken]
        if not (named or free):
            raise FileError("has no column left to be the class")
        if called := named or [name for name in free if name.lower() == "class"]:
            return called[-1], False
        likely = [name for name in free if name.lower() in _USUAL_TARGETS]
        if likely and free[-1] not in likely:
            sheet.notes.append(f"--target can choose {shown(likely[0])} as the class instead")
        return free[-1], True
