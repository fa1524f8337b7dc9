"""The comparison's figures. Each is a context manager: export the figure inside its block."""

import math
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator
from scipy.optimize import isotonic_regression

from platform_plugins.arrays import Floats
from platform_plugins.comparison.analysis import Comparison
from platform_plugins.comparison.bars import bars, in_rows
from platform_plugins.comparison.statistics import ROUNDING
from platform_plugins.pages.figures import BLUE, FAINT, GREY, INK, RED, drawing, label_logarithms

_LINE = 0.17  # inches, for a line of text
_BARS: dict[bool, dict[str, Any]] = {  # by whether the bar is solid
    True: {"c": BLUE, "lw": 2.2, "label": "not told apart"},
    False: {
        "c": RED,
        "lw": 1.2,
        "ls": "--",
        "mfc": "white",
        "label": "not told apart after Holm's correction",
    },
}


@contextmanager
def rank_diagram(comparison: Comparison) -> Iterator[Figure]:
    """Demšar's diagram, with bars from the pairs' tests. Heights are inches below the axis."""
    standings, count = comparison.standings, len(comparison.standings)
    ranks = np.array([standing.mean_rank for standing in standings])
    rows = in_rows(bars(comparison), ranks)
    labels = [_wrapped(standing.label) for standing in standings]
    step = _row_height(labels)
    first_label = 0.26 + 0.1 * len(rows)
    top, bottom = -0.3, first_label + step * ((count + 1) // 2 - 0.5)
    margin = (count - 1) * 0.11
    with drawing(4 + min(count, 12) / 6, bottom - top) as figure:
        axes = figure.add_axes((0, 0, 1, 1), xlim=(1 - margin, count + margin), ylim=(bottom, top))
        axes.set_axis_off()
        axes.hlines(0, 1, count, INK, lw=1)
        axes.vlines(range(1, count + 1), 0, -0.05, INK, lw=1)
        for tick in range(1, count + 1, math.ceil(count / 16)):
            axes.text(tick, -0.08, str(tick), ha="center", va="bottom")
        axes.text(1 - margin / 3, -0.08, "mean rank", ha="right", va="bottom", color=GREY)

        for position, (standing, label) in enumerate(zip(standings, labels, strict=True)):
            on_left = 2 * position < count
            y = first_label + step * (position if on_left else count - 1 - position)
            end, outward = (1 - margin, -1) if on_left else (count + margin, 1)
            rank, side = standing.mean_rank, "right" if on_left else "left"
            axes.plot([rank, rank, end], [0, y, y], color=GREY, lw=0.8)
            axes.text(end + outward * margin / 8, y, label, ha=side, va="center", size=10)
            inward = "left" if on_left else "right"
            axes.text(end, y - 0.015, f"{rank:.2f}", ha=inward, va="bottom", size=8, color=GREY)

        drawn = {}
        for level, row in enumerate(rows):
            for members, is_solid in row:
                heights, style = [0.13 + 0.1 * level] * len(members), _BARS[is_solid]
                [drawn[is_solid]] = axes.plot(ranks[members], heights, marker="o", ms=4, **style)
        if keys := list(drawn.values()):
            axes.legend(
                handles=keys, ncols=2, fontsize=8, loc="upper center", bbox_to_anchor=(0.5, 0)
            )
        yield figure


@contextmanager
def score_against_time(comparison: Comparison) -> Iterator[Figure]:
    """Points are numbered, and named in a column beside the plot, where names cannot collide."""
    sign = comparison.score.sign
    standings = sorted(comparison.standings, key=lambda s: sign * s.scores.mean())
    scores = np.array([standing.scores.mean() for standing in standings])
    times = np.array([standing.total_seconds * 1000 for standing in standings])
    is_as_good = sign * (scores - scores[:, None]) >= -ROUNDING
    is_beaten = ((times < times[:, None]) & is_as_good).any(axis=1)
    labels = [_wrapped(standing.label) for standing in standings]
    height = max(2.8, _row_height(labels) * len(labels) + 0.2)
    with drawing(5.4, height) as figure:
        axes = figure.add_axes((0, 0, 1, 1), xscale="log")
        axes.set_xlim(times.min() / 2, times.max() * 2)
        if times.max() < 30 * times.min():
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        label_logarithms(axes.xaxis)
        axes.set_xlabel("ms to fit and predict (geometric mean)")
        axes.set_ylabel(f"mean {comparison.score.title}")
        axes.ticklabel_format(axis="y", useOffset=False)
        colours = [GREY if lost else BLUE for lost in is_beaten]
        axes.scatter(times, scores, s=150, c=colours, edgecolors="white", lw=0.6, zorder=3)
        axes.margins(y=0.08)
        low, high = axes.set_ylim(*axes.get_ylim()[::sign])  # better is always up
        places = _spread((scores - low) / (high - low), _row_height(labels) / height)
        for index, (time, score, place) in enumerate(zip(times, scores, places, strict=True)):
            number = str(len(labels) - index)
            axes.text(time, score, number, ha="center", va="center_baseline", size=7, c="white")
            axes.plot([time, times.max() * 2], [score] * 2, color=GREY, lw=0.6, ls=":")
            ends = [(score - low) / (high - low), place]
            beside = axes.transAxes
            axes.plot([1, 1.05], ends, color=GREY, lw=0.6, ls=":", transform=beside, clip_on=False)
            axes.text(1.095, place, number, ha="right", va="center", c=GREY, transform=beside)
            axes.text(1.11, place, labels[index], va="center", transform=beside)
        yield figure


@contextmanager
def differences(comparison: Comparison) -> Iterator[Figure]:
    """A row of dots for each rival; or, with only one, a row for each data set."""
    against, rope = comparison.against_control, comparison.options.rope
    if len(against) > 1:
        rows = [(pair.model.label, list(pair.gains.values())) for pair in against]
    else:
        gains = against[0].gains
        rows = [(name, [gains[name]]) for name in sorted(gains, key=lambda name: -gains[name])]
    labels = [_wrapped(name) for name, _ in rows]
    x = np.concatenate([values for _, values in rows])
    y = np.concatenate([np.full(len(values), row) for row, (_, values) in enumerate(rows)])
    row_height = _row_height(labels) - (0.06 if len(against) == 1 else 0)
    with drawing(5.8, max(1, row_height * len(rows))) as figure:
        axes = figure.add_axes((0, 0, 1, 1), ylim=(len(rows) - 0.4, -0.6))
        axes.axvspan(-rope, rope, color=FAINT, lw=0)
        axes.axvline(0, color=GREY, lw=0.8)
        colours = [(BLUE if g > 0 else RED) if comparison.is_important(g) else GREY for g in x]
        axes.scatter(x, y, s=24, c=colours, alpha=0.7, lw=0, zorder=3)
        axes.set_yticks(range(len(rows)), labels)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        axes.grid(axis="y")
        axes.use_sticky_edges = False
        score = comparison.score.title
        axes.set_xlabel(
            textwrap.fill(f"improvement in {score} over {comparison.control.label}", 80)
        )
        yield figure


def _wrapped(label: str) -> str:
    return textwrap.fill(label, 32, max_lines=4, placeholder=" …")


def _row_height(labels: list[str]) -> float:
    return 0.07 + _LINE * (1 + max(label.count("\n") for label in labels))


def _spread(places: Floats, gap: float) -> Floats:
    """Ascending places in 0..1, moved as little as possible to stand `gap` apart."""
    offsets = gap * np.arange(len(places))
    starts = isotonic_regression(places - offsets).x
    spread: Floats = starts.clip(gap / 2, 1 - gap / 2 - offsets[-1]) + offsets
    return spread
