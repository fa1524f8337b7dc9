"""An explanation as one HTML page."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes

from platform_plugins import theory
from platform_plugins.core.describing import stop_note
from platform_plugins.core.forest import Forest
from platform_plugins.explain import figures
from platform_plugins.explain.explanation import Explanation
from platform_plugins.explain.names import FoldNames
from platform_plugins.explain.pushing import Pushing
from platform_plugins.harness.scores import SCORES
from platform_plugins.pages.figures import drawing, inline_svg
from platform_plugins.pages.templates import render_page
from platform_plugins.pages.trees import drawn_trees
from platform_plugins.wording import counted, printable

T = TypeVar("T")

_SHOWN_FEATURES = 15
_SHOWN_ROWS = 10
_SHOWN_COLUMNS = 4


@dataclass(frozen=True)
class HardRow:
    number: int
    hardness: float  # with a trace, how many times its first weight the row has
    margin: float
    label: str
    predicted: str
    values: list[str]


def render(explanation: Explanation) -> str:
    dataset, voters, trace = explanation.dataset, explanation.model.getModel(), explanation.trace
    names = FoldNames.of_fold(explanation.model._fitted(), explanation.design, explanation.fold)
    if isinstance(voters, Forest):
        importances = voters.importances()
        used = np.argsort(-importances, kind="stable")[: np.count_nonzero(importances)].tolist()
        of_trees = {
            "importances": [(dataset.features[f], importances[f]) for f in used[:_SHOWN_FEATURES]],
            "used_features": len(used),
            "trees": drawn_trees(voters, names),
            **_pushing(explanation, names),
        }
    else:
        used, of_trees = list(range(len(dataset.features))), {"trees": None}
    columns = used[:_SHOWN_COLUMNS]
    # The findings give the reason for an early stop.
    model_notes = [note for note in explanation.model.getNotes() if note != stop_note(voters)]
    score = explanation.held_out_score
    return render_page(
        "explain/page.html.jinja",
        printable(f"{explanation.configured.name} on {dataset.name}"),
        printable=printable,
        subtitle=_subtitle(explanation),
        findings=explanation.findings(),
        notes=[*dataset.notes, *model_notes],
        trace=trace,
        bounds_coincide=explanation.bounds_coincide,
        errors=_figure(explanation, figures.draw_errors, "errors", "Errors by round"),
        rounds=trace and _figure(trace, figures.draw_rounds, "rounds", "Edge and alpha by round"),
        margins=_figure(explanation, figures.draw_margins, "margins", "The rows' margins"),
        features=len(dataset.features),
        class_name=dataset.class_name,
        columns=[dataset.features[feature] for feature in columns],
        hard_rows=_hard_rows(explanation, names, columns),
        hyperparameters=json.dumps(explanation.configured.effective),
        score_name=SCORES[explanation.design.score].title,
        score="undefined" if math.isnan(score) else f"{score:.4f}",
        **of_trees,
    )


def _subtitle(explanation: Explanation) -> str:
    design, fold = explanation.design, explanation.fold
    classes = int(explanation.model.getModel().trained.sum())
    coding = f"Discretized by {design.discretizer}" if design.discretize else "Not discretized"
    return (
        f"{len(fold.train.y):,} training rows of {classes:,} class{'es' * (classes > 1)}, with"
        f" {counted(len(fold.features), 'feature')}; {len(fold.test.y):,} held out as the first of"
        f" {design.folds} {'stratified ' * design.stratified}folds, seed {design.seeds[0]}."
        f" {coding}."
    )


def _figure(
    subject: T, draw: Callable[[Axes, Axes, T], None], name: str, description: str
) -> Markup:
    with drawing(10, 3.4, layout="constrained") as figure:
        left, right = figure.subplots(1, 2, gridspec_kw={"wspace": 0.06})
        draw(left, right, subject)
        return inline_svg(figure, name, description)


def _pushing(explanation: Explanation, names: FoldNames) -> dict[str, Any]:
    pushing = Pushing.measure(explanation)
    if not pushing.features:
        return {"pushes": None}
    with drawing(10, 2.7 * pushing.lines, layout="constrained") as figure:
        pushing.draw(figure, names)
        pushes = inline_svg(figure, "pushes", "Shapley values of the leading features")
    towards = [str(names.labels[label]) for label in pushing.classes]
    return {"pushes": pushes, "pushing": pushing, "towards": towards}


def _hard_rows(explanation: Explanation, names: FoldNames, columns: list[int]) -> list[HardRow]:
    """The heaviest of the rows whose weight has grown. A blend's are those of the least margin."""
    dataset, train, model = explanation.dataset, explanation.fold.train, explanation.model
    if explanation.trace:
        hardness = theory.row_weights(model, train.X, train.y) * len(train.y)
    else:
        hardness = 2 - explanation.margins(train)  # 1 for a row that gets every vote
    hardest = np.lexsort((train.rows, -hardness))[:_SHOWN_ROWS]
    hardest = hardest[hardness[hardest] > 1 + 1e-9]
    if len(hardest) == 0:
        return []
    hard = train.take(hardest)
    found = hard.rows, hardness[hardest], explanation.margins(hard), model.predict(hard.X)
    return [
        HardRow(
            row + 1,
            weight,
            margin,
            dataset.labels[dataset.y[row]],
            dataset.labels[predicted],
            [names.value(feature, float(dataset.X[feature, row])) for feature in columns],
        )
        for row, weight, margin, predicted in zip(*found, strict=True)
    ]
