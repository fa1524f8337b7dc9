"""The statistics agree with SciPy, scikit-posthocs, baycomp and the platform."""

import baycomp
import numpy as np
import pytest
import scikit_posthocs
from scipy import stats

from platform_plugins.comparison import statistics
from platform_plugins.comparison.analysis import compare
from platform_plugins.comparison.bars import bars
from platform_plugins.comparison.options import Options
from tests.comparison.folders import compared, write_field, write_folds, write_run
from tests.shared_data import SHARED_DATA, needs_shared_data


@pytest.mark.parametrize(("datasets", "models"), [(3, 3), (6, 5), (40, 12)])
def test_ranks_friedman_and_holm_match_the_libraries(tmp_path, datasets, models):
    scores = np.random.default_rng(0).integers(4, 10, (datasets, models)) / 10  # many ties
    for model, column in enumerate(scores.T):
        write_run(tmp_path, str(model), column.tolist())
    report = compared(tmp_path, "--control", "1")

    mean_ranks = stats.rankdata(-scores, axis=1).mean(axis=0)
    assert report["mean_ranks"] == pytest.approx({str(m): r for m, r in enumerate(mean_ranks)})
    friedman = stats.friedmanchisquare(*scores.T)
    assert list(report["friedman"].values()) == pytest.approx(list(friedman))
    unadjusted = scikit_posthocs.posthoc_siegel_friedman(scores)[1].drop(1)
    expected = {
        str(model): min(1, max(p * (unadjusted >= p).sum() for p in unadjusted[unadjusted <= own]))
        for model, own in unadjusted.items()
    }
    assert {p["model"]: p["holm_p"] for p in report["against_control"]} == pytest.approx(expected)


def test_adjusted_wilcoxon_for_all_pairs_matches_scikit_posthocs(tmp_path):
    scores = np.random.default_rng(1).uniform(0.5, 0.7, (5, 25)) + np.arange(5)[:, None] / 50
    for model, row in enumerate(scores):
        write_run(tmp_path, str(model), row.tolist())
    expected = scikit_posthocs.posthoc_wilcoxon(scores, p_adjust="holm").to_numpy()
    pairs = compared(tmp_path)["pairs"]
    assert len(pairs) == 10
    for pair in pairs:
        assert pair["holm_p"] == pytest.approx(expected[int(pair["model"]), int(pair["rival"])])


def test_only_a_control_named_in_advance_is_corrected_for_its_own_pairs_alone(tmp_path):
    write_field(tmp_path, "ABCDE", 8, step=0.1)  # each pair's p is 2 / 2**8
    for arguments, tests in {(): 10, ("--control", "A"): 4}.items():
        report = compared(tmp_path, *arguments)
        assert {pair["adjusted_p"] for pair in report["against_control"]} == {tests / 128}
        assert {pair["adjusted_p"] for pair in report["pairs"]} == {10 / 128}
        assert f"{tests} pairs" in report["verdict"][1]
        assert ("unconfirmed" in report["verdict"][1]) == (tests == 10)


@pytest.mark.parametrize("seed", range(3))
def test_the_bayesian_tests_running_sums_equal_the_table_of_all_pairs(seed):
    gaps = np.random.default_rng(seed).integers(-4, 5, 9) / 128  # many averages lie on a bound
    observed, rope = np.r_[0, gaps], 1 / 128
    weights = np.random.default_rng(0).dirichlet([0.5, *np.ones(9)], 50_000)
    sums = observed[:, None] + observed
    high, low = (
        ((weights @ np.heaviside(s - 2 * rope, 0.5)) * weights).sum(1) for s in (sums, -sums)
    )
    expected = np.bincount(np.argmax([high, 1 - high - low, low], 0), minlength=3) / len(weights)
    assert statistics.bayesian_signed_rank(gaps[:, None], rope)[0] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(12))
def test_wilcoxon_is_exact_with_ties_and_zeros(seed):
    rng = np.random.default_rng(seed)
    tied, distinct = rng.integers(-3, 5, 9) / 8, rng.normal(0.3, 1, 45)
    enumerated = stats.wilcoxon(tied, method=stats.PermutationMethod(np.inf))
    assert statistics.wilcoxon(tied)[1] == pytest.approx(enumerated.pvalue)
    assert statistics.wilcoxon(distinct)[1] == pytest.approx(stats.wilcoxon(distinct).pvalue)


@pytest.mark.parametrize("level", [0.5, 0.1, 0.0625, 0.05, 0.01, 0.001])
def test_wilcoxon_is_withheld_exactly_when_it_cannot_succeed(level):
    least = statistics.least_for_wilcoxon(level)
    assert statistics.wilcoxon(np.ones(least))[1] < level
    assert statistics.wilcoxon(np.ones(least - 1))[1] >= level


@pytest.mark.parametrize(("datasets", "rope"), [(5, 0.01), (30, 0.005)])
def test_bayesian_chances_match_baycomp(tmp_path, datasets, rope):
    first, second = np.random.default_rng(2).normal(0.8, 0.015, (2, datasets))
    write_run(tmp_path, "A", first.tolist())
    write_run(tmp_path, "B", second.tolist())
    report = compared(tmp_path, "--control", "B", "--rope", rope)
    expected = baycomp.two_on_multiple(first, second, rope=rope, random_state=0)
    assert max(expected) < 0.97  # or any three numbers near 0 and 1 would pass
    chances = report["against_control"][0]["bayesian"]
    assert list(chances.values()) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("seed", range(6))
def test_the_diagrams_bars_join_exactly_the_pairs_that_wilcoxon_does_not_separate(tmp_path, seed):
    rng = np.random.default_rng(seed)
    spreads = rng.choice([0.003, 0.03], (10, 1))  # so that groups are not stretches of the ranking
    scores = 0.6 + np.arange(10)[:, None] / 200 + rng.normal(0, spreads, (10, 15))
    for model, row in enumerate(scores):
        write_run(tmp_path, str(model), row.tolist())
    comparison = compare(Options(tmp_path))
    scores = scores[[int(standing.label) for standing in comparison.standings]]
    solid, any_bar = np.eye(10, dtype=bool), np.eye(10, dtype=bool)
    for members, is_solid in bars(comparison):
        solid[np.ix_(members, members)] |= is_solid
        any_bar[np.ix_(members, members)] = True
    assert (solid == (scikit_posthocs.posthoc_wilcoxon(scores) >= 0.05)).all(axis=None)
    adjusted = scikit_posthocs.posthoc_wilcoxon(scores, p_adjust="holm")
    assert (any_bar == (adjusted >= 0.05)).all(axis=None)
    assert solid.sum() < any_bar.sum() < 100


@pytest.mark.parametrize("seeds", [[271], [5, 3, 4]])
def test_one_data_set_is_tested_by_its_folds_as_baycomp_does(tmp_path, seeds):
    first, second = np.random.default_rng(4).normal([[0.81], [0.8]], 0.02, (2, 5 * len(seeds)))
    write_folds(tmp_path, "A", first, seeds=seeds)
    write_folds(tmp_path, "B", second.reshape(-1, 5)[::-1].ravel(), seeds=seeds[::-1])
    report = compared(tmp_path, "--control", "B")
    (pair,) = report["against_control"]
    expected = baycomp.two_on_single(first, second, rope=0.01, runs=len(seeds))
    assert list(pair["bayesian"].values()) == pytest.approx(expected)
    tails = baycomp.two_on_single(first, second, runs=len(seeds))
    assert pair["corrected_t_p"] == pytest.approx(2 * min(tails))
    corrected = stats.ttest_rel(first, second).statistic / np.sqrt(1 + len(first) / 4)
    assert pair["corrected_t_p"] == pytest.approx(2 * stats.t.sf(abs(corrected), len(first) - 1))
    assert "the corrected repeated cross-validation test" in report["verdict"][0]


@pytest.mark.parametrize(("gap", "p", "winner"), [(0, 1, None), (1e-7, 1, None), (0.125, 0, "A")])
def test_folds_that_all_differ_alike_need_no_variance(tmp_path, gap, p, winner):
    write_folds(tmp_path, "A", [0.5 + gap] * 5)
    write_folds(tmp_path, "B", [0.5] * 5)
    (pair,) = compared(tmp_path)["pairs"]
    assert (pair["corrected_t_p"], pair["winner"]) == (p, winner)


def test_undefined_folds_stay_paired_in_either_form(tmp_path):
    write_folds(tmp_path, "A", [0.9, None, 0.6, 0.82, 0.7])
    write_folds(tmp_path, "B", [0.8, 0.5, 0.7, 0.61], each={"undefined_folds": [1]})
    expected = statistics.corrected_t(np.array([0.1, 0.1, 0.12, 0.09]), 1 / 4)
    assert compared(tmp_path)["pairs"][0]["corrected_t_p"] == pytest.approx(expected)


def test_identical_models_differ_by_no_test(tmp_path):
    write_field(tmp_path, "ABC", 8, step=0, noise=0)
    report = compared(tmp_path)
    assert report["friedman"] == {"statistic": 0, "p": 1}
    assert {(p["ties"], p["wilcoxon_p"], p["holm_p"]) for p in report["pairs"]} == {(8, 1, 1)}
    assert report["verdict"][0].startswith("A, B and C share the best mean rank")


@pytest.mark.parametrize("language", ["Python", "c++"])
def test_rounding_is_a_tie(tmp_path, language):
    write_run(tmp_path, "A", [0.95333331823349] * 8, language=language)
    write_run(tmp_path, "B", [0.9533333301544189] * 8)  # both are 143 of 150 rows
    report = compared(tmp_path)
    assert report["mean_ranks"] == {"A": 1.5, "B": 1.5}
    assert report["control"] == "A"
    assert report["pairs"][0]["wilcoxon_p"] == 1


def test_rounding_does_not_decide_a_gap_that_equals_the_rope():
    gaps = np.full((8, 1), 0.01)
    chances = [statistics.bayesian_signed_rank(gaps + noise, 0.01) for noise in (-3e-8, 3e-8)]
    assert chances[0].tolist() == chances[1].tolist()


def test_log_loss_ranks_lowest_first(tmp_path):
    write_field(tmp_path, ["High", "Low"], 8, step=0.1, score_name="log-loss")
    report = compared(tmp_path)
    assert report["mean_ranks"] == {"Low": 1, "High": 2}
    assert report["against_control"][0]["losses"] == 8
    assert "Low is better by more than chance" in report["verdict"][0]
    assert "Low is better than High" in report["verdict"][1]


@pytest.mark.parametrize(
    ("models", "datasets", "step", "arguments", "said", "unsaid"),
    [
        ("A", 8, 0, [], "nothing to test", "best"),
        ("AB", 5, 0.1, [], "too few data sets for Wilcoxon's test, which needs 6", "is better"),
        ("AB", 8, 0, [], "could be chance", "is better by"),
        ("ABC", 2, 0.1, [], "`-d NAME` tests one data set", "Holm"),
        ("ABC", 8, 0, [], "cannot be told apart from", "is better"),
        ("ABC", 6, 0.1, [], "better than B and C; but Holm's correction for all 3", "apart"),
        ("ABC", 7, 0.1, [], "all 3 pairs, at the 0.05 level, A is better than B", "unconfirmed"),
        ("ABC", 20, 0.1, ["--control", "B"], "B is better than C; it is worse than A", "few"),
        ("ABC", 20, 0.1, ["--control", "B"], "B is better than C; worse than A", "equivalent"),
        ("AB", 20, 0.02, ["--rope", 0.1], "A is equivalent to B", "A is better than"),
    ],
)
def test_the_verdict_claims_what_the_tests_show(
    tmp_path, models, datasets, step, arguments, said, unsaid
):
    write_field(tmp_path, models, datasets, step=step)
    verdict = " ".join(compared(tmp_path, *arguments)["verdict"])
    assert said in verdict
    assert unsaid not in verdict


@needs_shared_data
def test_the_platforms_results_get_the_figures_that_b_best_printed(monkeypatch):
    options = Options(SHARED_DATA / "platform" / "recorded" / "accuracy")
    comparison = compare(options)
    records = {pair.model.label: pair.wins_ties_losses for pair in comparison.against_control}
    assert records == {
        "BoostAODE": (2, 0, 4),
        "TAN": (2, 0, 4),
        "AdaBoost": (1, 1, 4),
        "DecisionTree": (1, 0, 5),
    }
    (note,) = comparison.notes
    assert "b_best ranks them by those last digits" in note

    monkeypatch.setattr(statistics, "ROUNDING", 0)  # and that is the only difference
    comparison = compare(options)
    assert [round(s.mean_rank, 3) for s in comparison.standings] == [
        2.083,
        2.583,
        3.25,
        3.333,
        3.75,
    ]
    assert [pair.post_hoc_p for pair in comparison.against_control] == pytest.approx(
        [0.5838824, 0.5127106, 0.5127106, 0.2715566]
    )
