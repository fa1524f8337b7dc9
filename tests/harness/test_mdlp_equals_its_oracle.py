"""The core's MDLP takes short cuts; the platform's own package, fimdlp, takes none."""

import signal
from bisect import bisect_right

import numpy as np
import pytest
from fimdlp.mdlp import FImdlp

from platform_plugins.core.mdlp import assign_bins, mdlp_cuts
from platform_plugins.harness.discretizers import DISCRETIZERS


def random_column(seed):
    rng = np.random.default_rng(seed)
    rows, classes = int(rng.choice([5, 12, 60, 300, 900])), int(rng.choice([2, 3, 8, 26]))
    y = rng.integers(classes, size=rows)
    values = rng.normal(y * rng.choice([0, 0.3, 2]), 1)
    if seed % 4 == 1:  # repeated values, and both zeros
        values = values.round(rng.integers(2))
    elif seed % 4 == 2:  # a mirrored staircase, whose candidates tie but for rounding
        y = np.arange(rows) // rng.integers(1, 30) % classes
        values, y = np.arange(2 * rows) - rows, np.append(y, y[::-1])
    elif seed % 4 == 3:  # neighbouring floats, whose midpoints round onto them
        values = 2**24 + 2 * (3 * values).round()
    return values.astype(np.float32), y.astype(np.int32)


@pytest.mark.parametrize("max_cuts", [None, 3, 5])
def test_cuts_equal_fimdlps(max_cuts):
    found = 0
    for seed in range(120):
        values, y = random_column(seed)
        oracle = FImdlp(n_jobs=1, max_cuts=max_cuts or 0).fit(values[:, None], y)
        expected = np.float32(oracle.get_cut_points()[0][1:-1]).tolist()
        assert mdlp_cuts(values[None], y, max_cuts)[0].tolist() == expected, seed
        found += len(expected)
    assert found > 100


@pytest.mark.parametrize("seed", range(8))
def test_cuts_that_peel_a_long_column_equal_fimdlps(seed):
    rng, classes = np.random.default_rng(seed), (2, 2, 3, 5)[seed % 4]
    streaks = np.arange(rng.integers(120, 250)) % classes
    y = streaks.repeat(rng.integers(18, 19 + seed // 4 * 6, len(streaks))).astype(np.int32)
    values = np.arange(len(y), dtype=np.float32)
    for max_cuts in (None, 4):
        oracle = FImdlp(n_jobs=1, max_cuts=max_cuts or 0).fit(values[:, None], y)
        expected = oracle.get_cut_points()[0][1:-1]
        assert mdlp_cuts(values[None], y, max_cuts)[0].tolist() == expected != []


def test_ctrl_c_reaches_the_search():
    """A signal's handler runs in the core only if the core asks for it."""
    rows = 4_000_000

    def interrupt(number, frame):
        if frame.f_code.co_name == "pp_check_signals":
            raise KeyboardInterrupt

    values, y = np.arange(rows, dtype=np.float32), np.arange(rows, dtype=np.int32) // 30 % 2
    before = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
    try:
        with pytest.raises(KeyboardInterrupt):
            mdlp_cuts(values[None], y)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


@pytest.mark.parametrize("rows", [40, 5_000])
@pytest.mark.parametrize("max_cuts", [None, 3])
def test_a_table_gives_what_its_columns_give_alone(rows, max_cuts):
    rng = np.random.default_rng(rows)
    y = rng.integers(6, size=rows, dtype=np.int32)
    table = rng.normal(y * rng.choice([0, 1, 5], (20, 1))).astype(np.float32)
    table[y >= np.arange(20)[:, None]] = np.nan  # each of the first columns meets a new class
    together = mdlp_cuts(table, y, max_cuts)
    assert len({len(cuts) for cuts in together}) > 1
    for values, cuts, bins in zip(table, together, assign_bins(table, together), strict=True):
        assert cuts.tolist() == mdlp_cuts(values[None], y, max_cuts)[0].tolist()
        assert bins.tolist() == assign_bins(values[None], [cuts])[0].tolist()


@pytest.mark.parametrize("algorithm", ["mdlp", "mdlp3", "bin4u", "bin4q", "pkisqrt", "pkilog"])
def test_missing_values_change_no_cut_and_get_the_last_code(algorithm):
    discretizer, rng = DISCRETIZERS[algorithm], np.random.default_rng(0)
    y = rng.integers(3, size=200, dtype=np.int32)
    values = np.where(rng.random(200) < 0.4, np.nan, rng.normal(3 * y)).astype(np.float32)
    present = ~np.isnan(values)
    [thresholds] = discretizer.thresholds(values[None], y)
    [without_missing] = discretizer.thresholds(values[present][None], y[present])
    assert thresholds.tolist() == without_missing.tolist()
    [bins] = assign_bins(values[None], [thresholds])
    assert set(bins[~present]) == {bins[present].max() + 1}
    for kept in (0, 1):
        almost_empty = np.float32([1.5] * kept + [np.nan] * (200 - kept))
        assert len(discretizer.thresholds(almost_empty[None], y)[0]) == 0


@pytest.mark.parametrize("count", [0, 1, 2, 3, 8, 15, 1000])
def test_bins_equal_a_plain_search(count):
    rng = np.random.default_rng(count)
    thresholds = np.sort(rng.integers(-400, 400, count)).astype(np.float32)
    values = rng.integers(-410, 410, 2500).astype(np.float32)
    [bins] = assign_bins(values[None], [thresholds])
    assert (bins == thresholds.searchsorted(values, "right")).all()


def test_quantiles_that_rounding_disordered_are_bisected_as_on_the_platform():
    discretizer, disordered = DISCRETIZERS["pkisqrt"], 0
    for seed in range(300):
        rng = np.random.default_rng(seed)
        values = rng.integers(6, size=rng.integers(20, 200)).astype(np.float32)
        y = np.zeros(len(values), np.int32)
        [cuts] = discretizer.find_cuts(values[None], y)
        disordered += (np.diff(cuts) < 0).any()
        [bins] = assign_bins(values[None], discretizer.thresholds(values[None], y))
        assert bins.tolist() == [bisect_right(cuts, value) for value in values]
    assert disordered
