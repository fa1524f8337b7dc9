"""The weighted decision tree."""

from platform_plugins.arrays import Floats
from platform_plugins.core import hyperparameters as checked
from platform_plugins.core.describing import tree_graph, tree_lines
from platform_plugins.core.training import train_tree
from platform_plugins.interfaces import Smoothing
from platform_plugins.models.forest_model import ForestModel


class DecisionTree(ForestModel):
    """A weighted-Gini tree: `x == v` tests on categories, `x <= t` tests on numbers.

    The minimums count rows, not weight. `max_bins=None` tries every threshold.
    """

    def __init__(
        self,
        max_depth: int = 3,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        *,
        max_bins: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.setMaxDepth(max_depth)
        self.setMinSamplesSplit(min_samples_split)
        self.setMinSamplesLeaf(min_samples_leaf)
        self.max_bins = checked.max_bins(max_bins)
        self.n_jobs = checked.n_jobs(n_jobs)

    def trainModel(self, weights: Floats, smoothing: Smoothing) -> None:
        problem = self._problem()
        pseudo_counts = {Smoothing.NONE: 0.0, Smoothing.CESTNIK: 1 / problem.class_count}
        tree = train_tree(
            problem,
            max_depth=self.max_depth,
            min_samples_split=self.min_samples_split,
            min_samples_leaf=self.min_samples_leaf,
            max_bins=self.max_bins,
            n_jobs=self.n_jobs,
            pseudo_count=pseudo_counts.get(smoothing, 1.0),
        )
        self._adopt(tree)

    def show(self) -> list[str]:
        return tree_lines(self.getModel(), self._names())

    def graph(self, title: str = "") -> list[str]:
        return tree_graph(self.getModel(), self._names(), title)

    def getMaxDepth(self) -> int:
        return self.max_depth

    def setMaxDepth(self, depth: int) -> None:
        self.max_depth = checked.whole_number("max_depth", depth)

    def getMinSamplesSplit(self) -> int:
        return self.min_samples_split

    def setMinSamplesSplit(self, samples: int) -> None:
        self.min_samples_split = checked.whole_number("min_samples_split", samples)

    def getMinSamplesLeaf(self) -> int:
        return self.min_samples_leaf

    def setMinSamplesLeaf(self, samples: int) -> None:
        self.min_samples_leaf = checked.whole_number("min_samples_leaf", samples)
