"""The classifiers that average networks, each with one feature as the parent of all the others."""

import json
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from platform_plugins.arrays import Floats, Numbers
from platform_plugins.bayes import structure
from platform_plugins.bayes.classifiers import SPODE
from platform_plugins.bayes.sample import Sample
from platform_plugins.bayes.tables import check_cells
from platform_plugins.core.folds import stratified_k_fold
from platform_plugins.dot import quote
from platform_plugins.errors import InputError
from platform_plugins.interfaces import Ensemble, Smoothing, Status

_BOOSTING_DEFAULTS = {
    "alpha_block": False,
    "bisection": True,
    "block_update": False,
    "convergence": True,
    "convergence_best": False,
    "maxTolerance": 3,
    "order": "desc",
    "predict_voting": False,
    "select_features": None,
    "threshold": -1,
    "weightless": False,
}
_VALIDATION_FOLDS, _VALIDATION_SEED = 5, 271
_LEAST_IMPROVEMENT = 1e-4
_ROUNDING = 1e-12  # of a sum of weights


class SpodeEnsemble(Ensemble):
    models: Sequence[SPODE]

    def graph(self, title: str = "") -> list[str]:
        """Every member's network, each in a box."""
        self._require_fitted()
        lines = ["digraph {", f"label={quote(title)}; labelloc=t;"]
        for number, heading in enumerate(self._member_headings()):
            network = self.models[number].network
            ids = {node: f"m{number}n{position}" for position, node in enumerate(network)}
            lines.append(f"subgraph cluster{number} {{ label={quote(heading)};")
            for node, children in network.items():
                lines.append(f"{ids[node]} [label={quote(node)}];")
                lines += [f"{ids[node]} -> {ids[child]};" for child in children]
            lines.append("}")
        return [*lines, "}"]

    def _member_probabilities(self, X: Numbers) -> Iterator[Floats]:
        codes = self.models[0].learned.states.codes(X)  # once for all of them
        return (model.learned.posterior(codes) for model in self.models)


class AODE(SpodeEnsemble):
    """Averaged one-dependence estimators (Webb, Boughton and Wang, 2005).

    As on the platform it averages the members' posteriors, where the paper sums their joint
    probabilities.
    """

    def __init__(self, predict_voting: bool = False) -> None:
        if not isinstance(predict_voting, bool | np.bool_):
            raise InputError(f"predict_voting must be true or false, not {predict_voting!r}")
        self.predict_voting = bool(predict_voting)

    def trainModel(self, weights: Floats, smoothing: Smoothing) -> None:
        sample = Sample.of(self.data)
        sizes = sample.states.sizes
        check_cells(float(sizes @ (sizes.sum() - sizes + 1.0)) * sample.classes)  # of all members
        self.models = [SPODE(p).fit_within(self, sample, smoothing) for p in range(len(sizes))]
        self.significanceModels = [1.0] * len(sizes)


class BoostAODE(SpodeEnsemble):
    """The platform's boosted AODE, under its default settings.

    Members join in packs, each with the most relevant unused feature as its parent. A pack that
    does not raise the accuracy on held-out rows doubles the next one's size, and after too many
    such packs in a row their members are dropped.
    """

    maxTolerance: int

    def __init__(self, **settings: Any) -> None:
        for name, value in settings.items():
            if name not in _BOOSTING_DEFAULTS:
                raise InputError(f"BoostAODE has no hyperparameter {name!r}")
            if value != (default := _BOOSTING_DEFAULTS[name]):
                raise InputError(
                    f"BoostAODE supports only the platform's default for {name},"
                    f" {json.dumps(default)}, and not {value!r}; b_main's own has the others"
                )
        vars(self).update(_BOOSTING_DEFAULTS)

    def getValidHyperparameters(self) -> list[str]:
        return list(_BOOSTING_DEFAULTS)

    def trainModel(self, weights: Floats, smoothing: Smoothing) -> None:
        sample, held_out = _hold_out(Sample.of(self.data))
        models: list[SPODE] = []
        alphas: list[float] = []
        votes = np.zeros((len(held_out.y), sample.classes))
        failed_packs, proven, last_accuracy, improved = 0, 0, 0.0, True
        while len(models) < len(self.features) and failed_packs <= self.maxTolerance:
            used = {model.parent for model in models}
            unused = [p for p in structure.by_relevance(sample).tolist() if p not in used]
            for parent in unused[: 2**failed_packs]:
                model = SPODE(parent).fit_within(self, sample, smoothing)
                alpha, sample = _boost(sample, model)
                models.append(model)
                alphas.append(alpha or 0.0)
                votes += alphas[-1] * model.learned.posterior(held_out.codes)
            if alpha is None:
                break
            accuracy = held_out.weights[votes.argmax(axis=1) == held_out.y].sum()
            if last_accuracy > 0:
                improved = accuracy - last_accuracy >= _LEAST_IMPROVEMENT
            failed_packs, proven = (0, len(models)) if improved else (failed_packs + 1, proven)
            last_accuracy = accuracy
        kept = proven if failed_packs > self.maxTolerance else len(models)
        self.models, self.significanceModels = models[:kept], alphas[:kept]
        self._report(len(models))

    def _report(self, trained: int) -> None:
        """In the platform's words, as far as it has any."""
        notes, features, kept = [], len(self.features), len(self.models)
        if kept < trained:
            notes.append(f"Convergence threshold reached & {trained - kept} models eliminated")
        if trained < features:
            notes.append(f"Used features in train: {trained} of {features}")
        if not any(self.significanceModels):
            notes.append("No member gets over half of the rows right, so every class ties")
            self.status = Status.WARNING
        self.notes = [*notes, f"Number of models: {kept}"]


def _hold_out(sample: Sample) -> tuple[Sample, Sample]:
    """The rows that train and those that validate: all of them twice, if too few to divide."""
    folds = stratified_k_fold(sample.y, _VALIDATION_FOLDS, _VALIDATION_SEED)
    if 0 < len(folds.test(0)) < len(sample.y):
        return sample.take(folds.train(0)), sample.take(folds.test(0))
    return sample, sample


def _boost(sample: Sample, model: SPODE) -> tuple[float | None, Sample]:
    """The member's weight, or None if it errs on over half, and the sample for the next one."""
    wrong = model.learned.posterior(sample.codes).argmax(axis=1) != sample.y
    error = float(sample.weights[wrong].sum())
    if error > 0.5 + _ROUNDING:
        return None, sample
    alpha = max(0.5 * (math.log1p(-error) - math.log(error)), 0.0) if error else 1.0
    # Wrong rows gain exp(alpha) on right ones, as on the platform. In AdaBoost it is the square.
    return alpha, sample.weighted(sample.weights * np.where(wrong, math.exp(alpha), 1.0))
