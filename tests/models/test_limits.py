"""Inputs at the stated limits work; those past them, and huge settings, cost next to nothing."""

import sys

import numpy as np
import pytest

from platform_plugins import AdaBoost, DecisionTree, limits
from tests.models.fitting import both_kinds, both_models, fit, run_script

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, and caps memory")


def run_capped(setup, script, megabytes):
    """After `setup`, allows only so much more memory, and 20 seconds of processor time."""
    return run_script(f"""
        import resource
        import numpy as np
        from platform_plugins import AdaBoost, DecisionTree, InputError, limits
        from tests.models.fitting import fit, noisy_rows
        {setup.strip()}
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + {megabytes} * 2**20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        {script.strip()}
    """)


@both_models
@pytest.mark.parametrize("categories", [65_535, limits.MAX_CATEGORIES])
def test_many_categories(Model, categories):
    special = categories - 2
    X = np.append(np.arange(categories), [special] * 9)[None]
    model = fit(Model(), X, X[0] == special, categorical=True)
    assert np.array_equal(model.predict(X), X[0] == special)


@both_kinds
@pytest.mark.parametrize("classes", [1000, limits.MAX_CLASSES])
def test_many_classes(categorical, classes):
    y = np.arange(classes)
    X = (y >> np.arange(14)[:, None]) & 1
    for model in (DecisionTree(14), AdaBoost(5, 14)):
        assert fit(model, X, y, categorical).score(X, y) == 1
        assert np.array_equal(model.predict_proba(X[:, -3:]), np.eye(3, classes, classes - 3))
    assert len(fit(AdaBoost(5, 2), X, y, categorical).getEstimatorWeights()) == 5


@needs_linux
@pytest.mark.parametrize("max_bins", [255, None])
def test_many_classes_take_less_than_six_times_the_input(max_bins):
    setup = "X = np.random.default_rng(0).standard_normal((500, 8000), 'f4'); y = X[0].argsort()"
    script = f"""
        named = dict(max_bins={max_bins}, n_jobs=1)
        stumps = fit(AdaBoost(5, **named), X, y.argsort() // 32, categorical=False)
        tree = fit(DecisionTree(8, **named), X, y.argsort() // 32, categorical=False)
        print(len(stumps.getEstimatorWeights()), tree.getFeatureImportances()[0] > 0.9)"""
    assert run_capped(setup, script, 6 * 16) == ["5 True"]


@needs_linux
def test_sparse_rows_take_memory_for_their_non_zeros_only():
    setup = """
        from scipy.sparse import csr_array
        from platform_plugins.sklearn import AdaBoostClassifier
        rows, columns = np.random.default_rng(0).integers(50_000, size=(2, 200_000))
        columns[:9000] = 7
        X = csr_array((np.ones(200_000), (rows, columns)))"""
    script = """
        y = X[:, [7]].toarray()[:, 0] > 0
        y[:50] ^= True
        model = AdaBoostClassifier(n_estimators=3, base_max_depth=6, n_jobs=1).fit(X, y)
        print(model.score(X, y) >= 0.999)"""
    assert run_capped(setup, script, 64) == ["True"]


@both_models
def test_100_000_features(Model):
    X = np.random.default_rng(0).integers(2, size=(100_000, 64), dtype=np.int8)
    model = fit(Model(), X, X[99_998])
    assert model.getFeatureImportances()[99_998] == 1
    assert model.score(X, X[99_998]) == 1


def test_a_tree_as_deep_as_its_rows_needs_little_stack():
    assert (
        run_script("""
        import copy, pickle, threading
        import numpy as np
        from platform_plugins import AdaBoost, DecisionTree
        from tests.models.fitting import fit

        def use(model):
            X, y = np.arange(5000)[None], np.arange(5000) % 2
            model = copy.deepcopy(pickle.loads(pickle.dumps(fit(model, X, y))))
            characters = sum(map(len, model.show() + model.graph()))
            print(model.getNumberOfStates(), model.score(X, y), characters < 5000 * 600)

        threading.stack_size(256 * 1024)
        for model in DecisionTree(10**9), AdaBoost(2, 10**9, max_bins=None):
            thread = threading.Thread(target=use, args=[model])
            thread.start()
            thread.join()
    """)
        == ["4999 1.0 True"] * 2
    )


@needs_linux
def test_input_past_a_limit_is_refused_before_any_work():
    setup = "names = [str(i) for i in range(limits.MAX_FEATURES + 1)]"
    script = """
        good = dict(X=[[0]], y=[0], features=["x"], className="y", states={"x": [0], "y": [0]})
        for excess in 1, 10**12:
            rows = np.broadcast_to(0, (1, limits.MAX_ROWS + excess))
            for model, changes in [
                (AdaBoost, {"X": rows, "y": rows[0]}),
                (AdaBoost, {"X": np.broadcast_to(0, (len(names), 10**6)), "features": names}),
                (AdaBoost, {"states": {"x": range(limits.MAX_CATEGORIES + excess), "y": [0]}}),
                (AdaBoost, {"states": {"x": [0], "y": range(limits.MAX_CLASSES + excess)}}),
                (lambda: AdaBoost(limits.MAX_ROUNDS + excess), {}),
            ]:
                try:
                    model().fit(**good | changes)
                except InputError as error:
                    print(error)
    """
    names = ["ROWS", "FEATURES", "CATEGORIES", "CLASSES", "ROUNDS"]
    stated = [f"{getattr(limits, f'MAX_{name}'):,}" for name in names]
    messages = run_capped(setup, script, megabytes=150)
    assert [text.partition("more than the limit of ")[2] for text in messages] == stated * 2


@needs_linux
def test_huge_codes_and_settings_allocate_nothing_in_proportion():
    script = """
        X, y = np.array([[-(2**40), 0, 2**40, 2**53 - 1]]), [0, 1, 0, 1]
        for huge in 2**31, 2**40, 2**64, 10**30:
            for model in (
                DecisionTree(huge, max_bins=huge, n_jobs=huge),
                AdaBoost(limits.MAX_ROUNDS, huge, max_bins=huge, n_jobs=-huge),
                DecisionTree(min_samples_split=huge),
                DecisionTree(min_samples_leaf=huge),
            ):
                print(*[fit(model, X, y, categorical).score(X, y) for categorical in (True, False)])
    """
    assert run_capped("", script, megabytes=10) == (["1.0 1.0"] * 2 + ["0.5 0.5"] * 2) * 4


@needs_linux
def test_many_classes_of_few_rows_need_no_histogram_each():
    script = """
        X = np.broadcast_to(np.arange(1000) % 250 / 2, (200, 1000))
        print(len(fit(AdaBoost(2), X, np.arange(1000)).getEstimatorWeights()))
    """
    assert run_capped("", script, megabytes=50) == ["2"]


@needs_linux
def test_running_out_of_memory_is_an_error_that_loses_nothing():
    setup = """
        X, y = noisy_rows()
        model = fit(AdaBoost(n_jobs=2), X, y)
        expected = model.predict_proba(X)
    """
    script = """
        def attempt(rows, features, values, classes):
            column = np.arange(rows) % values / 2
            try:
                fit(model, np.broadcast_to(column, (features, rows)), np.arange(rows) % classes)
            except MemoryError as error:
                print(error, np.array_equal(model.predict_proba(X), expected))

        attempt(100_000, 1000, 2, 2)  # in encoding
        attempt(32_000, 200, 250, 1000)  # in the histograms
        print(np.array_equal(fit(model, X, y).predict_proba(X), expected))
    """
    failure = "the core could not allocate memory True"
    assert run_capped(setup, script, megabytes=50) == [failure, failure, "True"]


@needs_linux
def test_memory_is_flat_over_10_000_fits():
    setup = """
        import contextlib, gc
        gc.disable()  # the core's memory must not wait for a collection
        X, y = noisy_rows(rows=60)
        given = y, list("abcd"), "y", dict.fromkeys("abcd", list(range(5))) | {"y": [0, 1, 2]}

        def use(times):
            for model in [AdaBoost(5, 2), DecisionTree()] * (times // 2):
                model.fit(X, *given).predict_proba(X)
                with contextlib.suppress(InputError):
                    model.fit(X + 1, *given)  # refused after encoding
            print(int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize())
    """
    early, late = map(int, run_capped(setup, "use(500); use(10_000)", megabytes=50))
    assert late - early < 250_000  # bytes, so under 25 a fit
