from collections import Counter

import numpy as np
import pytest

from platform_plugins import AdaBoost, DecisionTree, InputError, NotFittedError, theory
from platform_plugins.core.forest import Stop
from tests.theory.runs import (
    assert_follows_the_definitions,
    assert_ordered,
    fitted,
    random_run,
    real,
)

pytestmark = pytest.mark.filterwarnings("error")


def test_every_round_of_random_problems():
    seen = Counter()
    for seed in range(600):
        run = random_run(seed)
        trace = assert_follows_the_definitions(run)
        own, rival = run.own_and_rival_votes()
        tied = trace.alpha.any() and np.isclose(own, rival).any()
        seen.update([trace.classes, (trace.stop.name, len(trace.error) > 1), ("tied", tied)])
        assert "nan" not in str(trace).split()
    stops = [(stop, late) for stop in ("PERFECT_TREE", "CHANCE_LEVEL") for late in (False, True)]
    assert all(seen[case] for case in [*range(1, 11), *stops, ("tied", True)]), seen


@pytest.mark.parametrize("draws", [{"splitter": "random"}, {"max_features": 1}])
def test_every_round_of_randomised_trees(draws):
    perfect = useless = 0
    for seed in range(0, 600, 5):
        trace = assert_follows_the_definitions(random_run(seed, random_state=seed, **draws))
        perfect += (trace.error[:-1] == 0).any()
        useless += (trace.alpha[:-1] == 0).any()
        assert "nan" not in str(trace).split()
    assert perfect
    assert useless


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
@pytest.mark.parametrize(("depth", "rate"), [(1, 1), (3, 1), (2, 0.3), (2, 1.5)])
def test_every_round_of_real_data(name, depth, rate):
    run = real(name, AdaBoost(60, depth, learning_rate=rate))
    trace = assert_follows_the_definitions(run)
    error, alpha = run.model.getTrainingErrors(), run.model.getEstimatorWeights()
    assert (trace.error.tolist(), trace.alpha.tolist()) == (error, alpha)
    error, alpha = np.array(error), np.array(alpha)
    Z = (1 - error) * np.exp(-alpha / 2) + error * np.exp(alpha / 2)
    np.testing.assert_allclose(trace.normalizer, Z)
    np.testing.assert_allclose(trace.bound, np.cumprod(Z))
    np.testing.assert_allclose(trace.margin_bound, np.exp(trace.log_margin_bound))
    np.testing.assert_allclose(trace.edge, 1 - 1 / len(set(run.y)) - error)


def test_two_classes_give_the_textbooks_numbers():
    trace = real("breast_cancer", AdaBoost(80)).trace()
    np.testing.assert_allclose(trace.edge, list(map(theory.edge, trace.error)))
    np.testing.assert_allclose(trace.alpha / 2, list(map(theory.coefficient, trace.error)))
    np.testing.assert_allclose(trace.normalizer, list(map(theory.normalizer, trace.error)))
    assert trace.bound[-1] <= theory.error_bound(trace.edge.min(), 80)


def test_with_more_classes_only_an_error_below_one_in_k_lowers_the_product():
    trace = real("digits", AdaBoost(60, 6)).trace()
    assert 0 < (trace.error < 0.1).sum() < 60
    assert ((trace.normalizer < 1) == (trace.error < 0.1)).all()


def test_the_two_class_formula_is_no_bound_on_digits():
    trace = real("digits", AdaBoost(50), rows=600).trace()
    assert round(np.prod(list(map(theory.normalizer, trace.error))), 3) == 0.004
    assert round(trace.ensemble_error[-1], 2) == 0.26
    assert trace.vacuous


@pytest.mark.parametrize(
    ("name", "depth", "rate"),
    [("wine", 3, 1), ("wine", 2, 1.99), ("breast_cancer", 3, 1.9), ("digits", 1, 1)],
)
def test_thousands_of_rounds_stay_in_range(name, depth, rate):
    run = real(name, AdaBoost(3000, depth, learning_rate=rate), rows=300)
    trace = run.trace()
    assert_ordered(trace)
    assert trace.ensemble_error[-1] == pytest.approx(1 - run.model.score(run.X, run.y))
    assert "inf" not in str(trace)


@pytest.mark.parametrize("light", [1e-30, 1e-299, 1e-300, 1e-310, 5e-324])
@pytest.mark.parametrize("rate", [0.5, 1, 1.99])
def test_weights_at_the_floor_are_replayed(light, rate):
    model = AdaBoost(30, learning_rate=rate)
    trace = fitted(model, [[0, 0, 1]], [0, 1, 1], [1, light, 1]).trace()
    assert trace.error[0] == pytest.approx(max(light / 2, 1e-300), abs=0)
    assert_ordered(trace)


@pytest.mark.parametrize("scale", [1e308, 1e-320, 3])
def test_the_scale_of_the_weights_is_irrelevant(scale):
    run = real("iris", AdaBoost(20))
    scaled = theory.trace(run.model, run.X, run.y, np.full(150, scale))
    np.testing.assert_allclose(scaled.ensemble_error, run.trace().ensemble_error)


def test_rows_without_weight_and_absent_classes_change_nothing():
    plain = real("iris", AdaBoost(20))
    X, y = np.hstack([plain.X[:, :2] + 9, plain.X]), np.append([3, 1], plain.y)
    padded = fitted(AdaBoost(20), X, y, np.arange(152) > 1, classes=6).trace()
    for name in ("edge", "bound", "margin_bound", "ensemble_error", "lightest_weight"):
        np.testing.assert_allclose(getattr(padded, name), getattr(plain.trace(), name))


@pytest.mark.parametrize("y", [[0, 0, 1], [1, 1, 0]])
@pytest.mark.parametrize("lead", [0, 1e-10, -1e-10, 1.5e-9, -1.5e-9, 1e-8, -1e-8])
def test_votes_that_nearly_tie_are_settled_as_by_predict(y, lead):
    # The first stump misses only row 0, and the second, of almost the same vote, only row 1.
    X, first = [[1, 0, 1], [0, 1, 1]], 0.2
    alpha = np.log((1 - first) / first)
    second = 1 / (1 + np.exp(alpha * (1 + 2 * lead)))
    weights = [first, 2 * second * (1 - first), (1 - 2 * second) * (1 - first)]
    run = fitted(AdaBoost(2), X, y, weights)
    trace = assert_follows_the_definitions(run)
    assert np.diff(trace.alpha) / trace.alpha.sum() == pytest.approx(lead, abs=1e-13)


def test_a_first_tree_at_chance_bounds_nothing():
    run = fitted(AdaBoost(), [[0, 0, 1, 1], [0, 1, 0, 1]], [1, 2, 2, 1])
    trace = assert_follows_the_definitions(run)
    assert (trace.stop, trace.alpha, trace.ensemble_error) == (Stop.CHANCE_LEVEL, 0, 0.5)
    assert trace.bound == pytest.approx(1)
    assert trace.vacuous


@pytest.mark.parametrize("inspect", [theory.trace, theory.row_weights])
@pytest.mark.parametrize("change", ["rows", "value", "label", "weight", "no weights"])
def test_other_data_is_refused(inspect, change):
    run = real("breast_cancer", AdaBoost(), weights=np.linspace(1, 2, 569))
    X, y, weights = run.X.copy(), run.y.copy(), run.weights.copy()
    if change == "rows":
        X, y, weights = X[:, 1:], y[1:], weights[1:]
    elif change == "value":
        X[:, 7] = 0
    elif change == "label":
        y[7] = 1 - y[7]
    elif change == "weight":
        weights[7] *= 1.001
    else:
        weights = None
    with pytest.raises(InputError, match="not the rows, labels and weights"):
        inspect(run.model, X, y, weights)


def test_a_change_in_a_very_light_row_is_noticed():
    run = fitted(AdaBoost(5), [[0, 0, 1]], [0, 1, 1], [1, 1e-200, 1])
    with pytest.raises(InputError, match="round 1 is 1e-200 on them, but was 5e-201"):
        theory.trace(run.model, run.X, run.y, [1, 2e-200, 1])


def test_the_order_of_the_rows_and_the_place_of_the_labels_are_free():
    run = real("wine", AdaBoost())
    table = np.vstack([run.X, run.y])[:, ::-1]
    reordered = theory.trace(run.model, table.tolist(), None)
    np.testing.assert_allclose(reordered.margin_bound, run.trace().margin_bound)


@pytest.mark.parametrize("inspect", [theory.trace, theory.row_weights, theory.margins])
def test_only_fitted_ensembles_are_inspected(inspect):
    run = real("iris", DecisionTree())
    for model in (run.model, "AdaBoost", AdaBoost):
        with pytest.raises(InputError, match="not one of this package's boosted models"):
            inspect(model, run.X, run.y)
    with pytest.raises(NotFittedError):
        inspect(AdaBoost(), run.X, run.y)
