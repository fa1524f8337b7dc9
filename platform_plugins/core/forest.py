"""Fitted models as plain arrays, and prediction from them. X is always features x samples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Floats, Labels, Numbers, look_up
from platform_plugins.core.ballot import Ballot
from platform_plugins.core.native import (
    Control,
    Matrix,
    brief_control,
    check,
    lib,
    new,
    owned,
    pointer,
    vote_row,
)
from platform_plugins.core.threads import thread_count

Records: TypeAlias = NDArray[np.void]  # of the struct that csrc/platform_plugins.h describes

WEIGHT_FLOOR: float = lib.pp_weight_floor

_BATCH_CELLS = 1 << 22
_SHORT_ROW = 2_000  # features, which are quicker to copy than to describe to the core
_MANY_CLASSES = 64
_BRIEF = 100_000  # rows x nodes, which are over too soon to share or to interrupt
_FEW_ROWS = 16  # not worth threads, nor a voter for many rows


class Test(IntEnum):
    LEAF = lib.PP_LEAF
    EQUALS = lib.PP_EQUALS
    AT_MOST = lib.PP_AT_MOST
    AT_MOST_OR_MISSING = lib.PP_AT_MOST_OR_MISSING


class Stop(IntEnum):
    """Why boosting ended."""

    ALL_ROUNDS = lib.PP_NOT_STOPPED
    PERFECT_TREE = lib.PP_PERFECT_TREE
    CHANCE_LEVEL = lib.PP_CHANCE_LEVEL


@dataclass(frozen=True, eq=False)
class Statistic:
    """A derived column: a number for each category of one feature."""

    feature: int
    categories: Floats  # as X holds them, ascending; NaN is last if training met it
    values: Floats
    unseen: float  # for any other category

    def of(self, given: Numbers) -> Floats:
        places, known = look_up(self.categories, given)
        return np.where(known, self.values[places], self.unseen)


def with_statistics(X: Numbers, statistics: Sequence[Statistic]) -> Numbers:
    """Only a dense X gives a model statistics, so one that is sparse is of a dense model's size."""
    X = X if isinstance(X, np.ndarray) else X.toarray()
    extended = np.empty((len(X) + len(statistics), X.shape[1]))
    extended[: len(X)] = X
    distinct = {f: np.unique(X[f], return_inverse=True) for f in {s.feature for s in statistics}}
    for column, statistic in zip(extended[len(X) :], statistics, strict=True):
        given, places = distinct[statistic.feature]
        column[:] = statistic.of(given)[places]
    return extended


@dataclass(frozen=True, eq=False)
class Forest:
    """Trees that vote. The core trusts these arrays, so only the core or a validator makes them."""

    trees: Records  # pp_tree
    nodes: Records  # pp_node, tree after tree
    shares: Records  # pp_share, tree after tree
    feature_count: int
    trained: NDArray[np.bool_]  # for each declared class, whether it had any weight
    stop: Stop
    # Nodes test statistic j as the number in column feature_count + j.
    statistics: tuple[Statistic, ...] = field(default=(), kw_only=True)

    @property
    def alphas(self) -> Floats:
        return self.trees["alpha"]

    @property
    def errors(self) -> Floats:
        return self.trees["error"]

    @cached_property
    def node_starts(self) -> NDArray[np.int64]:
        """Where each tree's nodes start, and where the last one's end."""
        return np.concatenate([[0], np.cumsum(self.trees["nodes"])])

    @cached_property
    def head_start(self) -> Floats | None:
        """The votes that each class has before any tree votes."""
        return None

    @cached_property
    def sources(self) -> NDArray[np.intp]:
        """For each column that a node may test, the feature that it is or comes from."""
        derived = np.array([statistic.feature for statistic in self.statistics], np.intp)
        return np.append(np.arange(self.feature_count), derived)

    def extended(self, X: Numbers) -> Numbers:
        """X with the derived columns, unless it has them."""
        if X.shape[0] == self.feature_count + len(self.statistics):
            return X
        if X.shape[0] != self.feature_count:
            raise ValueError(f"expected {self.feature_count} features x samples, not {X.shape}")
        return with_statistics(X, self.statistics)

    def rounds(self, start: int, end: int) -> Self:
        """Only the trees start..end-1, sharing these arrays."""
        end = min(end, len(self.trees))
        return replace(
            self,
            trees=self.trees[start:end],
            nodes=self.nodes[self.node_starts[start] : self.node_starts[end]],
            shares=self.shares[self._share_starts[start] : self._share_starts[end]],
            stop=self.stop if end == len(self.trees) else Stop.ALL_ROUNDS,
        )

    def member(self, index: int) -> "Tree":
        return Tree(**self.rounds(index, index + 1).common_fields())

    def common_fields(self) -> dict[str, Any]:
        """What every kind of forest has, to make one of another kind from."""
        return {field.name: getattr(self, field.name) for field in fields(Forest)}

    def probabilities(self, X: Numbers, n_jobs: int | None = None) -> Floats:
        """Samples x classes: each class's share of the votes."""
        return self._vote_shares(X, n_jobs, self._opening_votes(X), self.total)

    def classes(self, X: Numbers, n_jobs: int | None = None) -> Labels:
        """The first maximum of `probabilities`, without making them."""
        if X.shape[1] > _FEW_ROWS and self._contenders:
            voted, forest = self._contenders
            return voted[forest.classes(X, n_jobs)]
        labels = np.full(X.shape[1], self.trained.argmax(), np.int32)
        if self.total > 0:
            self._vote(X, n_jobs, self.total, votes=self._opening_votes(X), labels=labels)
        return labels

    def votes(self, X: Numbers, n_jobs: int | None = None, add_to: Floats | None = None) -> Floats:
        """Samples x classes sums of the trees' votes, added to `add_to` in place if given."""
        votes = np.zeros((X.shape[1], len(self.trained))) if add_to is None else add_to
        self._vote(X, n_jobs, 1.0, votes=votes)
        return votes

    def staged_probabilities(self, X: Numbers, n_jobs: int | None = None) -> Iterator[Floats]:
        """What `probabilities` would give after each round, bit for bit."""
        X, votes = self.extended(X), self._opening_votes(X)
        votes = np.zeros((X.shape[1], len(self.trained))) if votes is None else votes
        for index, total in enumerate(self._totals().tolist()):
            yield self.rounds(index, index + 1)._vote_shares(X, n_jobs, votes, total)

    def staged_classes(self, X: Numbers, n_jobs: int | None = None) -> Iterator[Labels]:
        """What `classes` would give after each round, in O(rows) a round."""
        ballot = Ballot(X.shape[1], self.trained, self.head_start)
        return map(Ballot.winners, ballot.stages(self.member_votes(X, n_jobs)))

    def member_votes(
        self, X: Numbers, n_jobs: int | None = None
    ) -> Iterator[tuple[Labels, float, Floats | float]]:
        """For each tree in turn: its predictions, its alpha, and the strengths of those leaves."""
        X, batch = self.extended(X), max(_BATCH_CELLS // max(X.shape[1], 1), 1)
        for start in range(0, len(self.trees), batch):
            part = self.rounds(start, start + batch)
            labels, strengths = part.nodes["label"].copy(), part.nodes["value"].copy()
            plain = (strengths[labels >= 0] == 1).all()
            for alpha, leaves in zip(part.alphas.tolist(), part.leaves(X, n_jobs), strict=True):
                yield labels.take(leaves), alpha, 1.0 if plain else strengths.take(leaves)

    def leaves(self, X: Numbers, n_jobs: int | None = None) -> Labels:
        """Trees x samples positions in `nodes`."""
        leaves = np.empty((len(self.trees), X.shape[1]), np.int32)
        matrix, control = self._prepare(X, n_jobs)
        control.check(
            lib.pp_find_leaves(self.voter(False), matrix.struct, control.struct, pointer(leaves))
        )
        return leaves

    def importances(self) -> Floats:
        """Each feature's share of the drop in impurity, averaged over the trees by their votes."""
        tree_of = np.repeat(np.arange(len(self.trees)), self.trees["nodes"])
        drops = self.nodes["weight"] * self.nodes["gain"]
        useful = drops > 0
        tree_of, drops = tree_of[useful], drops[useful]
        features = self.sources[self.nodes["feature"][useful]]
        credit = drops / np.bincount(tree_of, drops)[tree_of] * self.influence()[tree_of]
        totals = np.bincount(features, credit, self.feature_count).astype(np.float64)
        return totals / totals.sum() if totals.any() else totals

    def influence(self) -> Floats:
        """How much each tree counts."""
        return self.alphas

    def sizes(self) -> tuple[int, int, int]:
        """Nodes, leaves and depth, each summed over the trees."""
        depths = np.maximum.reduceat(self.nodes["depth"], self.node_starts[:-1])
        return len(self.nodes), (len(self.nodes) + len(self.trees)) // 2, int(depths.sum())

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def _contenders(self) -> "tuple[Labels, Forest] | None":
        """Where most of many classes get no vote, and so cannot win: the rest, renumbered."""
        if len(self.trained) < _MANY_CLASSES or type(self) is not Forest or self.total == 0:
            return None
        voted = np.unique(self.nodes["label"][self.nodes["label"] >= 0])
        if 2 * len(voted) > len(self.trained):
            return None
        nodes = self.nodes.copy()
        nodes["label"] = np.where(nodes["label"] < 0, -1, voted.searchsorted(nodes["label"]))
        return voted, replace(self, nodes=nodes, trained=self.trained[voted])

    @cached_property
    def _share_starts(self) -> NDArray[np.int64]:
        return np.concatenate([[0], np.cumsum(self.trees["shares"])])

    @cached_property
    def total(self) -> float:
        """What votes are divided by to give shares."""
        return float(self._totals()[-1])

    def _totals(self) -> Floats:
        """After each round. Summed in the votes' order, so that a full share is 1."""
        start = 0.0 if self.head_start is None else self.head_start.max()
        return np.cumsum(np.append(start, self.alphas))[1:]

    def _opening_votes(self, X: Numbers) -> Floats | None:
        return None if self.head_start is None else np.tile(self.head_start, (X.shape[1], 1))

    @cached_property
    def struct(self) -> Any:
        arrays = (self.trees, self.nodes, self.shares)
        return new("pp_forest *", (*map(pointer, arrays), *map(len, arrays)))

    @cached_property
    def _voters(self) -> dict[bool, Any]:
        return {}

    def voter(self, for_many_rows: bool) -> Any:
        """The core's arrangement of these trees, which is made when first asked for."""
        if for_many_rows not in self._voters:
            voter = new("pp_voter **")
            check(lib.pp_voter_create(self.struct, len(self.trained), for_many_rows, voter))
            # One for many rows serves a few as well.
            self._voters[False] = self._voters[for_many_rows] = owned(voter[0], lib.pp_voter_free)
        return self._voters[for_many_rows]

    def _prepare(self, X: Numbers, n_jobs: int | None) -> tuple[Matrix, Control]:
        X, rows = self.extended(X), X.shape[1]
        if rows <= _FEW_ROWS or rows * len(self.nodes) <= _BRIEF:
            return Matrix(X), brief_control()
        return Matrix(X), Control(thread_count(n_jobs, rows * len(self.trees)))

    def _vote_shares(
        self, X: Numbers, n_jobs: int | None, votes: Floats | None, total: float
    ) -> Floats:
        shares = np.empty((X.shape[1], len(self.trained)))
        if total <= 0:
            shares[:] = self.trained / self.trained.sum()
        elif not (
            X.shape == (self.feature_count, 1)
            and self.feature_count <= _SHORT_ROW
            and not self.statistics
            and type(X) is np.ndarray
            and vote_row(self.voter(False), X, total, votes, shares)
        ):
            self._vote(X, n_jobs, total, votes=votes, shares=shares)
        return shares

    def _vote(
        self,
        X: Numbers,
        n_jobs: int | None,
        total: float,
        *,
        votes: Floats | None = None,
        shares: Floats | None = None,
        labels: Labels | None = None,
    ) -> None:
        if votes is not None and votes.shape != (X.shape[1], len(self.trained)):
            raise ValueError(f"votes must be samples x classes, not {votes.shape}")
        matrix, control = self._prepare(X, n_jobs)
        rows = X.shape[1]
        voter = self.voter(rows > _FEW_ROWS and rows > len(self.nodes) // len(self.trees))
        status = lib.pp_vote(
            voter,
            matrix.struct,
            total,
            control.struct,
            pointer(votes),
            pointer(shares),
            pointer(labels),
        )
        control.check(status)


@dataclass(frozen=True, eq=False)
class Tree(Forest):
    """One tree on its own, whose probabilities are its leaves' class shares."""

    pseudo_weight: float = 0.0  # added to every class in a leaf; the training rows weigh 1 in all

    def alone(self) -> "Tree":
        """Without the strengths that its leaves' votes have in a blend."""
        nodes = self.nodes.copy()
        nodes["value"][nodes["label"] >= 0] = 1
        nodes.flags.writeable = False
        return replace(self, nodes=nodes)

    def probabilities(self, X: Numbers, n_jobs: int | None = None) -> Floats:
        return self.leaf_probabilities(self.leaves(X, n_jobs)[0])

    def leaf_probabilities(self, leaves: Labels) -> Floats:
        shares = np.empty((len(leaves), len(self.trained)))
        lib.pp_leaf_shares(
            self.struct, pointer(leaves), *shares.shape, self.pseudo_weight, pointer(shares)
        )
        return shares

    def classes(self, X: Numbers, n_jobs: int | None = None) -> Labels:
        labels: Labels = self.nodes["label"][self.leaves(X, n_jobs)[0]]
        return labels

    def influence(self) -> Floats:
        return np.ones(1)
