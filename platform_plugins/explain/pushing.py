"""The page's figure of how the leading features push the prediction."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from platform_plugins.arrays import Floats
from platform_plugins.core.blend import Blend
from platform_plugins.explain.explanation import Explanation
from platform_plugins.explain.names import FoldNames
from platform_plugins.explain.reasons import pushes, rows_at_once
from platform_plugins.pages.figures import BLUE, GREEN, GREY, RED
from platform_plugins.wording import printable

_MOST_ROWS = 400
_MOST_FEATURES = 6
_ACROSS = 3
_COLOURS = BLUE, RED, GREEN  # of the classes
_LINE_LENGTH = 40  # characters across a panel


@dataclass(frozen=True, eq=False)
class Pushing:
    values: Floats  # features x held-out rows, as the data set has them
    pushes: Floats  # rows x features x classes
    features: list[int]  # those that push hardest on average
    classes: list[int]  # those pushed most; of two, only the second, which the first mirrors
    unit: str

    @classmethod
    def measure(cls, explanation: Explanation) -> Self:
        forest, test = explanation.model.getModel(), explanation.fold.test
        rows = min(len(test.y), _MOST_ROWS, rows_at_once(forest))
        test = test.take(np.random.default_rng(0).permutation(len(test.y))[:rows])
        found = pushes(forest, test.X)
        force = np.abs(found).sum(axis=(0, 2))
        leading = np.argsort(-force, kind="stable")[: min(np.count_nonzero(force), _MOST_FEATURES)]
        trained = np.flatnonzero(forest.trained)
        moved = trained[np.argsort(-np.abs(found).sum(axis=(0, 1))[trained], kind="stable")]
        classes = trained[1:] if len(trained) == 2 else moved[: len(_COLOURS)]
        unit = "log odds" if isinstance(forest, Blend) else "probability"
        values = explanation.dataset.X[:, test.rows]
        return cls(values, found, leading.tolist(), classes.tolist(), unit)

    @property
    def lines(self) -> int:
        return -(-len(self.features) // _ACROSS)

    def draw(self, figure: Figure, names: FoldNames) -> None:
        panels = figure.subplots(
            self.lines, _ACROSS, sharey=True, squeeze=False, gridspec_kw={"hspace": 0.08}
        )
        for axes in panels[:, 0]:
            axes.set_ylabel(f"push, in {self.unit}")
        for axes in panels.flat[len(self.features) :]:
            axes.remove()
        for axes, feature in zip(panels.flat, self.features, strict=False):
            self._draw_feature(axes, feature, names)
        if len(self.classes) > 1:
            labels = [_short(f"{names.target} = {names.labels[c]}", 30) for c in self.classes]
            dots = panels[0, 0].lines[: len(labels)]
            figure.legend(dots, labels, loc="outside lower center", ncols=3, markerscale=2)

    def _draw_feature(self, axes: Axes, feature: int, names: FoldNames) -> None:
        """The rows stand side by side, ordered by value, or by their categories' mean push."""
        values, found = self.values[feature], self.pushes[:, feature]
        distinct, runs, sizes = np.unique(values, return_inverse=True, return_counts=True)
        order = np.arange(len(distinct))
        if feature in names.categories:
            order = np.argsort(np.bincount(runs, found[:, self.classes[0]]) / sizes, kind="stable")
        rows = np.argsort(np.argsort(order)[runs], kind="stable")
        places = (np.arange(len(rows)) + 0.5) / len(rows)
        for label, colour in zip(self.classes, _COLOURS, strict=False):
            axes.plot(places, found[rows, label], "o", ms=3, mew=0, alpha=0.65, color=colour)
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.set_title(_short(names.features[feature], 32), weight="bold")
        axes.set_xlim(-0.02, 1.02)
        texts = [_short(names.tick(feature, value), 16) for value in distinct[order].tolist()]
        _label_runs(axes, texts, sizes[order] / len(rows))


def _label_runs(axes: Axes, texts: list[str], widths: Floats) -> None:
    """Names the runs of equal values that have room, the widest first, and shades wide ones."""
    ends = np.cumsum(widths)
    middles, reach = ends - widths / 2, (np.array(list(map(len, texts))) + 3) / _LINE_LENGTH / 2
    named: list[int] = []
    for run in np.argsort(-widths, kind="stable").tolist():
        if (np.abs(middles[named] - middles[run]) >= reach[named] + reach[run]).all():
            named.append(run)
    axes.set_xticks(middles[named], [texts[run] for run in named], size=8)
    for run in np.flatnonzero(widths > 0.05):
        start, end = ends[run] - widths[run] + 0.003, ends[run] - 0.003
        axes.axvspan(start, end, color=GREY, alpha=0.08, linewidth=0)


def _short(text: str, length: int) -> str:
    text = printable(text)
    return text if len(text) <= length else f"{text[: length - 1]}…"
