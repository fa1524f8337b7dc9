"""The weighted decision tree."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from platform_plugins.core.describing import tree_graph, tree_lines
from platform_plugins.core.forest import Forest, Tree
from platform_plugins.core.names import Names
from platform_plugins.core.recipes import TreeRecipe
from platform_plugins.core.settings import checked
from platform_plugins.core.training import Problem
from platform_plugins.interfaces import Smoothing
from platform_plugins.models.forest_model import ForestModel


@dataclass(eq=False, repr=False)
class DecisionTree(TreeRecipe, ForestModel):
    """A weighted-Gini tree: `x == v` tests on categories, `x <= t` tests on numbers.

    The minimums count rows, not weight. `max_bins=None` tries every threshold.
    """

    def show(self) -> list[str]:
        return tree_lines(self.getModel(), Names.of(self._model))

    def graph(self, title: str = "") -> list[str]:
        return tree_graph(self.getModel(), Names.of(self._model), title)

    def getMaxDepth(self) -> int | None:
        return self.max_depth

    def setMaxDepth(self, depth: int | None) -> None:
        self.max_depth = checked("max_depth", depth)

    def getMinSamplesSplit(self) -> int:
        return self.min_samples_split

    def setMinSamplesSplit(self, samples: int) -> None:
        self.min_samples_split = checked("min_samples_split", samples)

    def getMinSamplesLeaf(self) -> int:
        return self.min_samples_leaf

    def setMinSamplesLeaf(self, samples: int) -> None:
        self.min_samples_leaf = checked("min_samples_leaf", samples)

    def _smoothed(self, forest: Forest, problem: Problem, smoothing: Smoothing) -> Forest:
        """Adds a count to every class in a leaf, in units of one average row."""
        if smoothing == Smoothing.NONE:
            return forest
        count = 1 / problem.class_count if smoothing == Smoothing.CESTNIK else 1.0
        rows = len(problem.y) if problem.weights is None else int(np.count_nonzero(problem.weights))
        return replace(cast(Tree, forest), pseudo_weight=count / rows)
