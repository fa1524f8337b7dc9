"""A fitted Bayesian network in which the class is a parent of every feature."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from platform_plugins.arrays import Floats, Numbers
from platform_plugins.bayes.sample import Codes, Positions, Sample
from platform_plugins.bayes.tables import NO_PARENT, Tables
from platform_plugins.interfaces import Smoothing

# Stands in for no smoothing. Parents' states that never occurred then give no evidence, and a
# sample that is impossible in every class goes to the class with the fewest objections.
_VANISHING = 1e-300


class Network:
    def __init__(self, sample: Sample, parents: Positions, smoothing: Smoothing) -> None:
        self.states = sample.states
        rows, sizes = len(sample.y), sample.states.sizes
        self._tables = tables = Tables(sample, np.vstack([np.arange(len(sizes)), parents]))

        prior = sample.class_shares() + _pseudo_count(smoothing, rows, np.array(sample.classes))
        with np.errstate(divide="ignore"):
            self._log_prior = np.log(prior / prior.sum())

        counts = tables.count(sample)
        added = np.maximum(_pseudo_count(smoothing, rows, sizes), _VANISHING)
        counts += added.repeat(tables.lengths)[:, None]
        # A run of cells is one distribution: a feature's states under one setting of its parents.
        runs = sizes.repeat(tables.lengths // sizes)
        counts /= np.add.reduceat(counts, runs.cumsum() - runs).repeat(runs, axis=0)
        self._log_likelihoods = np.log(counts, out=counts)

    def posterior(self, codes: Codes) -> Floats:
        """P(class | features), as samples x classes."""
        odds = self._tables.total(self._log_likelihoods, codes)
        odds += self._log_prior
        odds -= odds.max(axis=1, keepdims=True)
        np.exp(odds, out=odds)
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    def parents(self) -> list[list[int]]:
        """Each feature's parents, the class aside."""
        slots = self._tables.families[1:].T.tolist()
        return [[parent for parent in own if parent != NO_PARENT] for own in slots]

    def table_lines(self, features: list[str], class_name: str) -> Iterator[str]:
        """Every probability: a line for each cell, with a column for each class."""
        yield f"P({class_name}): {_row(self._log_prior)}"
        cells = iter(self._log_likelihoods)
        for child, parents in enumerate(self.parents()):
            settings = [
                [f"{features[member]}={value}" for value in self.states.values[member]]
                for member in (*reversed(parents), child)
            ]
            for *given, own in product(*settings):
                yield f"P({own} | {', '.join([*given, class_name])}): {_row(next(cells))}"


def _pseudo_count(smoothing: Smoothing, rows: int, states: Numbers) -> Floats:
    """The platform adds these to weights that sum to 1, so only ORIGINAL's is worth one row."""
    if smoothing == Smoothing.CESTNIK:
        return 1.0 / states
    amounts = {Smoothing.NONE: 0.0, Smoothing.ORIGINAL: 1 / rows, Smoothing.LAPLACE: 1.0}
    return np.full(states.shape, amounts[smoothing])


def _row(logarithms: Floats) -> str:
    return " ".join(f"{probability:.6f}" for probability in np.exp(logarithms))
