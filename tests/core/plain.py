"""The algorithm in plain NumPy, as docs/algorithm.md states it: the twin of every fast path.

A tree is a leaf's array of class shares, or (feature, test, value, left tree, right tree).
"""

import numpy as np

from platform_plugins.core.forest import Stop
from platform_plugins.core.forest import Test as Kind

TIE = 1e-9
FLOOR = 1e-300


def level_ties(shares):
    tied = shares >= shares.max(axis=-1, keepdims=True) - TIE
    mean = (shares * tied).sum(axis=-1, keepdims=True) / tied.sum(axis=-1, keepdims=True)
    return np.where(tied, mean, shares)


def value_ranges(column, y, weights, max_bins):
    """For each row, the lowest and highest value in its bin."""
    known = ~np.isnan(column)
    values, value_of = np.unique(column[known], return_inverse=True)
    low, high = column.copy(), column.copy()
    if max_bins is not None and len(values) > max_bins:
        mass = np.bincount(value_of, (weights / np.bincount(y, weights)[y])[known])
        middle = (np.cumsum(mass) - mass / 2) / mass.sum()
        bins = np.minimum(np.floor(middle * max_bins + 1e-7), max_bins - 1)
        low[known] = values[np.searchsorted(bins, bins, "left")][value_of]
        high[known] = values[np.searchsorted(bins, bins, "right") - 1][value_of]
    return low, high


def candidates(low, high, categorical):
    """A feature's tests in order of preference: kinds, values, and which rows each sends left."""
    missing = np.isnan(low)
    values, first = np.unique(low[~missing], return_index=True)
    if categorical:
        left = np.vstack([low == values[:, None], missing])
        return np.full(len(left), Kind.EQUALS), np.append(values, np.nan), left
    below, above = high[~missing][first], np.append(values[1:], np.inf)[: len(values)]
    with np.errstate(invalid="ignore"):
        middle = below / 2 + above / 2
    thresholds = np.where((below <= middle) & (middle < above), middle, below)
    thresholds[-1:] = np.inf
    left = low <= values[:, None]
    if not missing.any():
        return np.full(len(left), Kind.LEAF), thresholds, left  # the heavier side decides later
    both = np.stack([left, left | missing], axis=1).reshape(-1, len(low))
    kinds = np.tile([Kind.AT_MOST, Kind.AT_MOST_OR_MISSING], len(values))
    return kinds, np.repeat(thresholds, 2), both


def purity(class_weights):
    total = class_weights.sum(axis=-1)
    return (class_weights**2).sum(axis=-1) / np.where(total > 0, total, 1)


def grow(
    low,
    high,
    categorical,
    class_weights,
    depth,
    min_split=2,
    min_leaf=1,
    least_weight=0,
    dealer=None,
):
    """`class_weights` is rows x classes, with each row's weight in its own class's column."""
    rows = len(class_weights)
    scaled = class_weights / class_weights.sum()
    shares = scaled.sum(axis=0)
    if depth == 0 or rows < min_split or 1 - purity(shares) <= TIE:
        return level_ties(shares)
    tests = [candidates(*column) for column in zip(low, high, categorical, strict=True)]
    order = range(len(tests))
    if dealer:
        order, tests = dealer.deal(low, categorical, class_weights.argmax(axis=1), tests)
    if not tests:
        return level_ties(shares)
    features = np.repeat(order, [len(kinds) for kinds, _, _ in tests])
    kinds, values, left = map(np.concatenate, zip(*tests, strict=True))
    allowed = np.minimum(left.sum(axis=1), rows - left.sum(axis=1)) >= min_leaf
    lighter = np.minimum(left @ scaled.sum(axis=1), ~left @ scaled.sum(axis=1))
    allowed &= lighter >= least_weight / class_weights.sum() - TIE
    if not allowed.any():
        return level_ties(shares)
    gains = purity(left @ scaled) + purity(~left @ scaled) - purity(shares)
    gains[~allowed] = -np.inf
    if gains.max() <= TIE and depth == 1:
        return level_ties(shares)
    best = np.argmax(gains >= gains.max() - TIE)
    kind, passing = kinds[best], left[best]
    if kind == Kind.LEAF:
        heavier = scaled[passing].sum() >= scaled[~passing].sum() - TIE
        kind = Kind.AT_MOST_OR_MISSING if heavier else Kind.AT_MOST
    limits = depth - 1, min_split, min_leaf, least_weight
    children = [
        grow(
            low[:, side],
            high[:, side],
            categorical,
            class_weights[side],
            *limits,
            dealer and dealer.child(number),
        )
        for number, side in enumerate((passing, ~passing))
    ]
    return features[best], kind, values[best], *children


def tree_shares(tree, X):
    if not isinstance(tree, tuple):
        return np.tile(tree, (X.shape[1], 1))
    feature, kind, value, left, right = tree
    x = X[feature]
    if kind == Kind.EQUALS:
        passing = np.isnan(x) if np.isnan(value) else x == value
    else:
        passing = (x <= value) | (np.isnan(x) & (kind == Kind.AT_MOST_OR_MISSING))
    return np.where(passing[:, None], tree_shares(left, X), tree_shares(right, X))


def prepare(X, y, categorical, weights, max_bins):
    weights = np.ones(len(y)) if weights is None else np.asarray(weights, float)
    X, y, weights = np.asarray(X, float)[:, weights > 0], y[weights > 0], weights[weights > 0]
    ranges = [
        value_ranges(column, y, weights, None if is_category else max_bins)
        for column, is_category in zip(X, categorical, strict=True)
    ]
    low, high = map(np.array, zip(*ranges, strict=True))
    return X, y, np.maximum(weights / weights.sum(), FLOOR), low, high


def fit_tree(X, y, categorical, classes, weights, max_bins, *limits, draws=None):
    X, y, weights, low, high = prepare(X, y, categorical, weights, max_bins)
    dealer = draws and draws.dealer(0, low, high)
    return grow(
        low, high, categorical, np.eye(classes)[y] * weights[:, None], *limits, dealer=dealer
    )


def fit_adaboost(
    X,
    y,
    categorical,
    classes,
    weights,
    max_bins,
    rounds,
    depth,
    learning_rate=1.0,
    draws=None,
    limits=(),
):
    """Returns the trees, their alphas and errors, and why boosting stopped."""
    X, y, weights, low, high = prepare(X, y, categorical, weights, max_bins)
    present = len(np.unique(y))
    trees, alphas, errors = [], [], []
    goes_on = draws and (draws.random_tests or draws.features < len(X)) and present > 1
    for number in range(rounds):
        dealer = draws and draws.dealer(number, low, high)
        tree = grow(
            low,
            high,
            categorical,
            np.eye(classes)[y] * weights[:, None],
            depth,
            *limits,
            dealer=dealer,
        )
        wrong = tree_shares(tree, X).argmax(axis=1) != y
        error = weights[wrong].sum() / weights.sum()
        at_chance = error >= 1 - 1 / present - TIE
        if goes_on and (at_chance or not wrong.any()):
            alpha = 0 if at_chance else learning_rate * np.log((2 * len(y) - 1) * (present - 1))
            trees, alphas, errors = [*trees, tree], [*alphas, alpha], [*errors, error]
            continue
        if not wrong.any():
            votes = sum_votes(trees, alphas, X, classes)
            deficit = (votes.max(axis=1) - votes[np.arange(len(y)), y]).max()
            alpha = max(10 + np.log(max(present - 1, 1)), 1 + deficit)
            return [*trees, tree], [*alphas, alpha], [*errors, 0.0], Stop.PERFECT_TREE
        if at_chance:
            kept = (trees, alphas, errors) if trees else ([tree], [0.0], [error])
            return *kept, Stop.CHANCE_LEVEL
        alpha = learning_rate * (np.log((1 - error) / error) + np.log(present - 1))
        trees, alphas, errors = [*trees, tree], [*alphas, alpha], [*errors, error]
        half = np.exp(-alpha / 2)  # shrinking the right rows instead, in halves, cannot overflow
        weights = np.where(wrong, weights / error, weights * (half / error) * half)
        weights = np.maximum(weights / weights.sum(), FLOOR)
    return trees, alphas, errors, Stop.ALL_ROUNDS


def sum_votes(trees, alphas, X, classes):
    votes = np.zeros((X.shape[1], classes))
    for tree, alpha in zip(trees, alphas, strict=True):
        votes[np.arange(len(votes)), tree_shares(tree, X).argmax(axis=1)] += alpha
    return votes


def from_core(tree, position=0):
    """A core forest of one tree, in this module's form."""
    node = tree.nodes[position]
    if node["test"] == Kind.LEAF:
        listed = tree.shares[node["first"] : node["first"] + node["shares"]]
        return np.bincount(listed["label"], listed["share"], len(tree.trained))
    children = from_core(tree, node["first"]), from_core(tree, node["first"] + 1)
    return node["feature"], node["test"], node["value"], *children


def same_tree(a, b):
    if not (isinstance(a, tuple) and isinstance(b, tuple)):
        leaves = not isinstance(a, tuple) and not isinstance(b, tuple)
        return leaves and a.argmax() == b.argmax() and np.abs(a - b).max() < 1e-8
    same_test = np.array_equal(a[:3], b[:3], equal_nan=True)
    return same_test and same_tree(a[3], b[3]) and same_tree(a[4], b[4])


def assert_same_run(forest, run):
    """The core's forest is the result of `fit_adaboost`, round for round."""
    trees, alphas, errors, stop = run
    for index, tree in enumerate(trees[: len(forest.trees)]):
        assert same_tree(from_core(forest.member(index)), tree), f"round {index + 1} differs"
    assert (len(forest.trees), forest.stop) == (len(trees), stop)
    np.testing.assert_allclose(forest.errors, errors, rtol=1e-9)
    np.testing.assert_allclose(forest.alphas, alphas, rtol=1e-9, atol=1e-12)
