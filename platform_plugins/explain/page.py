"""An explanation as one HTML page."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes

from platform_plugins import theory
from platform_plugins.core.describing import Names, stop_note
from platform_plugins.core.forest import Forest, Test
from platform_plugins.explain import figures
from platform_plugins.explain.explanation import Explanation
from platform_plugins.explain.names import FoldNames
from platform_plugins.harness.scores import SCORES
from platform_plugins.pages.figures import drawing, inline_svg
from platform_plugins.pages.templates import render_page
from platform_plugins.wording import counted, printable

_SHOWN_FEATURES = 15
_SHOWN_ROWS = 10
_SHOWN_COLUMNS = 4
_SHOWN_DEPTH = 4
_SHOWN_TREES = [6, 6, 4, 4, 2]  # by their depth


@dataclass(frozen=True)
class Branch:
    text: str
    is_leaf: bool
    share: float | None = None  # of a leaf's weight, that of its class
    children: Sequence["Branch"] = ()  # for yes and for no; none below the depth that is shown


@dataclass(frozen=True)
class HardRow:
    number: int
    times_its_weight: float
    margin: float
    label: str
    predicted: str
    values: list[str]


def render(explanation: Explanation) -> str:
    dataset, forest = explanation.dataset, explanation.model.getModel()
    names = FoldNames.of(dataset, explanation.design, explanation.fold)
    importances = forest.importances()
    used = np.argsort(-importances, kind="stable")[: np.count_nonzero(importances)].tolist()
    columns = used[:_SHOWN_COLUMNS]
    # The findings give the reason for an early stop.
    model_notes = [note for note in explanation.model.getNotes() if note != stop_note(forest)]
    score = explanation.held_out_score
    depth = forest.rounds(0, _SHOWN_TREES[0]).nodes["depth"].max()
    trees = min(len(forest.trees), _SHOWN_TREES[min(depth, _SHOWN_DEPTH)])
    return render_page(
        "explain/page.html.jinja",
        printable(f"{explanation.configured.name} on {dataset.name}"),
        printable=printable,
        subtitle=_subtitle(explanation),
        findings=explanation.findings(),
        notes=[*dataset.notes, *model_notes],
        trace=explanation.trace,
        bounds_coincide=explanation.bounds_coincide,
        errors=_figure(explanation, figures.draw_errors, "errors", "Errors and bounds by round"),
        rounds=_figure(explanation, figures.draw_rounds, "rounds", "Edge and alpha by round"),
        margins=_figure(explanation, figures.draw_margins, "margins", "The rows' margins"),
        importances=[(dataset.features[f], importances[f]) for f in used[:_SHOWN_FEATURES]],
        used_features=len(used),
        features=len(dataset.features),
        class_name=dataset.class_name,
        columns=[dataset.features[feature] for feature in columns],
        hard_rows=_hard_rows(explanation, names, columns),
        trees=[_branch(forest.member(t), names) for t in range(trees)],
        deep=depth > 1,
        cut=forest.rounds(0, trees).nodes["depth"].max() > _SHOWN_DEPTH,
        hyperparameters=json.dumps(explanation.configured.effective),
        score_name=SCORES[explanation.design.score].title,
        score="undefined" if math.isnan(score) else f"{score:.4f}",
    )


def _subtitle(explanation: Explanation) -> str:
    design, fold, classes = explanation.design, explanation.fold, explanation.trace.classes
    coding = f"Discretized by {design.discretizer}" if design.discretize else "Not discretized"
    return (
        f"{len(fold.train.y):,} training rows of {classes:,} class{'es' * (classes > 1)}, with"
        f" {counted(len(fold.features), 'feature')}; {len(fold.test.y):,} held out as the first of"
        f" {design.folds} {'stratified ' * design.stratified}folds, seed {design.seeds[0]}."
        f" {coding}."
    )


def _figure(
    explanation: Explanation,
    draw: Callable[[Axes, Axes, Explanation], None],
    name: str,
    description: str,
) -> Markup:
    with drawing(10, 3.4, layout="constrained") as figure:
        left, right = figure.subplots(1, 2, gridspec_kw={"wspace": 0.06})
        draw(left, right, explanation)
        return inline_svg(figure, name, description)


def _hard_rows(explanation: Explanation, names: FoldNames, columns: list[int]) -> list[HardRow]:
    """The heaviest of the rows whose weight has grown."""
    dataset, train, model = explanation.dataset, explanation.fold.train, explanation.model
    growth = theory.row_weights(model, train.X, train.y) * len(train.y)
    heaviest = np.lexsort((train.rows, -growth))[:_SHOWN_ROWS]
    heaviest = heaviest[growth[heaviest] > 1 + 1e-9]
    if len(heaviest) == 0:
        return []
    hard = train.take(heaviest)
    found = hard.rows, growth[heaviest], explanation.margins(hard), model.predict(hard.X)
    return [
        HardRow(
            row + 1,
            weight,
            margin,
            dataset.labels[dataset.y[row]],
            dataset.labels[predicted],
            [names.value(dataset.features[f], dataset.X[f, row]) for f in columns],
        )
        for row, weight, margin, predicted in zip(*found, strict=True)
    ]


def _branch(tree: Forest, names: Names, position: int = 0) -> Branch:
    node = tree.nodes[position]
    first = node["first"]
    if node["test"] == Test.LEAF:
        share = tree.shares["share"][first : first + node["shares"]].max()
        return Branch(names.outcome(node), is_leaf=True, share=share)
    below = [first, first + 1] if node["depth"] < _SHOWN_DEPTH else []
    children = [_branch(tree, names, child) for child in below]
    return Branch(f"{names.test(node)}?", is_leaf=False, children=children)
