"""The page's figures. Each function fills two panels."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from platform_plugins.arrays import Floats
from platform_plugins.explain.explanation import Explanation
from platform_plugins.pages.figures import BLUE, GREEN, GREY, INK, ORANGE, RED, label_logarithms
from platform_plugins.theory import Trace

_MOST_MARKED_ROUNDS = 25
_CURVE_POINTS = 500
_ROWS_IN_A_DOT = 30
_PALE_BLUES = ["#b9d7e8", "#6fafd3"]


def draw_errors(left: Axes, right: Axes, explanation: Explanation) -> None:
    if explanation.trace is None:
        _draw_both_errors(left, explanation, "Error as the trees are added")
        left.set_xlabel("trees")
        _draw_calibration(right, explanation)
    else:
        _draw_bounds(left, explanation.trace, explanation.bounds_coincide)
        _draw_both_errors(right, explanation, "Held-out error beside it")


def draw_rounds(left: Axes, right: Axes, trace: Trace) -> None:
    _by_round(left, trace.edge, color=BLUE, label="edge")
    if trace.classes > 2:
        label = f"an error of 1/{trace.classes}"
        left.axhline(1 - 2 / trace.classes, color=GREY, linestyle="--", linewidth=1, label=label)
        _legend(left)
    _from_zero(left, "Each round's edge over chance")
    _by_round(right, trace.alpha, color=BLUE)
    _from_zero(right, "Each round's vote, alpha")


def draw_margins(left: Axes, right: Axes, explanation: Explanation) -> None:
    train, last = explanation.fold.train, len(explanation.held_out_error)
    training, held_out = explanation.margins(train), explanation.margins(explanation.fold.test)
    reach = max(np.abs(training).max(), np.abs(held_out).max()) or 1.0
    edges = np.linspace(-reach, reach, 41)
    shares = [np.histogram(margins, edges)[0] / len(margins) for margins in (training, held_out)]
    left.stairs(shares[0], edges, color=BLUE, fill=True, alpha=0.55, label="training")
    left.stairs(shares[1], edges, color=RED, linewidth=1.4, label="held out")
    left.set(title="Margins after the last round", ylabel="share of the rows")

    for rounds, colour in zip((last // 16, last // 4), _PALE_BLUES, strict=True):
        if rounds:
            _cumulative(right, explanation.margins(train, rounds), colour, rounds)
    _cumulative(right, training, BLUE, last)
    right.set(title="Training rows at or below each margin")
    for axes in (left, right):
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.set_xlabel("margin, as a share of all the votes")
        axes.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:g}%"))
        axes.grid(axis="y")
        _legend(axes)


def _draw_both_errors(axes: Axes, explanation: Explanation, title: str) -> None:
    _by_round(axes, explanation.training_error, color=BLUE, label="training")
    _by_round(axes, explanation.held_out_error, color=RED, label="held out")
    _from_zero(axes, title)
    _legend(axes)


def _draw_calibration(axes: Axes, explanation: Explanation) -> None:
    test = explanation.fold.test
    probabilities = explanation.model.predict_proba(test.X)
    claimed, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == test.y
    groups = np.array_split(np.argsort(claimed), np.clip(len(claimed) // _ROWS_IN_A_DOT, 1, 10))
    dots = np.array([(claimed[rows].mean(), right[rows].mean()) for rows in groups])
    ends = [max(dots.min() - 0.05, 0), 1]
    axes.plot(ends, ends, color=GREY, linestyle="--", linewidth=1, label="as sure as it is right")
    axes.plot(*dots.T, "o-", color=RED, ms=4, linewidth=1.3, label="held out")
    axes.set(title="Is it as right as it is sure?", ylabel="share predicted rightly")
    axes.set_xlabel("probability of the predicted class")
    axes.grid()
    _legend(axes)


def _draw_bounds(axes: Axes, trace: Trace, coincide: bool) -> None:
    # A bound can run to 1e400 or 1e-400. The axis keeps to the range in which errors lie.
    one_row = trace.lightest_weight
    bottom = max(min(trace.margin_bound.min(), one_row) / 3, one_row / 1000)
    top = 3 * min(max(trace.bound.max(), 1), 30)
    limits = math.log(bottom) - 50, math.log(top) + 50

    product = "product bound" + (" (vacuous)" if trace.vacuous else "")
    _by_round(axes, np.exp(trace.log_bound.clip(*limits)), color=ORANGE, label=product)
    if not coincide:
        margin_bound = np.exp(trace.log_margin_bound.clip(*limits))
        _by_round(axes, margin_bound, color=GREEN, label="margin bound")
    on_the_axis = np.maximum(trace.ensemble_error, bottom)
    _by_round(axes, on_the_axis, color=BLUE, label="training error", clip_on=False, zorder=3)

    axes.axhspan(1, top, color=GREY, alpha=0.12, linewidth=0)
    axes.axhline(one_row, color=INK, linestyle=":", linewidth=0.9)
    beside = axes.get_yaxis_transform()
    for height, text in [(one_row, "one\nrow"), (math.sqrt(top), "says\nnothing")]:
        axes.text(1.015, height, text, transform=beside, color=GREY, va="center", size=8)
    axes.set(yscale="log", ylim=(bottom, top), title="Training error under its bounds")
    label_logarithms(axes.yaxis)
    _legend(axes)


def _by_round(axes: Axes, values: Floats, **style: Any) -> None:
    marker = "o" if len(values) <= _MOST_MARKED_ROUNDS else ""
    axes.plot(np.arange(len(values)) + 1, values, marker=marker, ms=3.5, linewidth=1.3, **style)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    axes.set_xlabel("round")
    axes.grid(axis="y", visible=True)


def _cumulative(axes: Axes, margins: Floats, colour: str, rounds: int) -> None:
    ranks = np.unique(np.linspace(0, len(margins) - 1, _CURVE_POINTS).astype(int))
    points, shares = np.sort(margins)[ranks], (ranks + 1) / len(margins)
    label = f"after round {rounds:,}"
    axes.step([points[0], *points], [0, *shares], where="post", color=colour, label=label)


def _from_zero(axes: Axes, title: str) -> None:
    top = 1.08 * axes.dataLim.ymax if axes.dataLim.ymax > 1e-9 else 1
    axes.set(title=title, ylim=(-0.02 * top, top))


def _legend(axes: Axes) -> None:
    """Below the panel, where it hides no curve."""
    axes.legend(
        loc="upper center",
        bbox_to_anchor=(0.5, -0.17),
        ncols=3,
        columnspacing=1.1,
        handlelength=1.3,
        handletextpad=0.5,
        fontsize=8.5,
    )
