"""The statistics agree with SciPy, scikit-posthocs, baycomp and the platform."""

import baycomp
import numpy as np
import pytest
import scikit_posthocs
from scipy import stats

from platform_plugins.comparison import statistics
from platform_plugins.comparison.analysis import compare
from platform_plugins.comparison.figures import indistinct_groups
from platform_plugins.comparison.options import Options
from tests.comparison.folders import compared, write_field, write_run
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


def test_the_diagrams_bars_join_exactly_the_pairs_that_nemenyi_does_not_separate(tmp_path):
    scores = write_field(tmp_path, "01234567", 20, step=0.005)
    comparison = compare(Options(tmp_path))
    _, groups = indistinct_groups(comparison)
    order = [int(standing.label) for standing in comparison.standings]
    p = scikit_posthocs.posthoc_nemenyi_friedman(scores).to_numpy()[np.ix_(order, order)]
    joined = np.eye(8, dtype=bool)
    for first, last in groups:
        joined[first : last + 1, first : last + 1] = True
    assert len(groups) > 1
    assert (joined == (p >= 0.05)).all()


def test_identical_models_differ_by_no_test(tmp_path):
    write_field(tmp_path, "ABC", 8, step=0, noise=0)
    report = compared(tmp_path)
    assert report["friedman"] == {"statistic": 0, "p": 1}
    assert {(p["ties"], p["wilcoxon_p"], p["holm_p"]) for p in report["pairs"]} == {(8, 1, 1)}
    assert report["verdict"][0].startswith("A, B and C share the best mean rank")


def test_rounding_is_a_tie(tmp_path):
    write_run(tmp_path, "A", [0.9533333301544189] * 8)  # both are 143 of 150 rows
    write_run(tmp_path, "B", [0.95333331823349] * 8)
    report = compared(tmp_path)
    assert report["mean_ranks"] == {"A": 1.5, "B": 1.5}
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
        ("ABC", 2, 0.1, [], "too few for any test", "Holm"),
        ("ABC", 8, 0, [], "could be chance", "Holm"),
        ("ABC", 6, 0.1, [], "A ranks better than C; it cannot be told apart from B", "worse"),
        ("ABC", 20, 0.1, ["--control", "B"], "B ranks better than C; it ranks worse than A", "few"),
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
def test_the_platforms_results_get_the_figures_that_b_best_printed():
    comparison = compare(Options(SHARED_DATA / "platform" / "recorded" / "accuracy"))
    assert {s.label: round(s.mean_rank, 3) for s in comparison.standings} == {
        "AODE": 2.083,
        "BoostAODE": 2.583,
        "TAN": 3.25,
        "AdaBoost": 3.333,
        "DecisionTree": 3.75,
    }
    against = comparison.against_control
    assert [p.wins_ties_losses for p in against] == [(2, 0, 4), (2, 0, 4), (1, 1, 4), (1, 0, 5)]
    assert [p.holm_p for p in against] == pytest.approx(
        [0.5838824, 0.5127106, 0.5127106, 0.2715566]
    )
    (note,) = comparison.notes
    assert "differ only by rounding" in note
