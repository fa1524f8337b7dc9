"""What is said of two models does not depend on who else is in the folder."""

import re

import numpy as np
import pytest

from platform_plugins.comparison.analysis import compare
from platform_plugins.comparison.bars import bars
from platform_plugins.comparison.options import Options
from tests.comparison.folders import compared, write_folds, write_run

CORRECTED = {"adjusted_p", "holm_p"}  # these count the other models, as they must


def b_against_a(folder):
    pairs = compared(folder, "--control", "A")["against_control"]
    (pair,) = (pair for pair in pairs if pair["model"] == "B")
    return {key: value for key, value in pair.items() if key not in CORRECTED}


def write_a_five_points_above_b_and_six_poor_models(folder, datasets):
    rng = np.random.default_rng(0)
    scores = rng.uniform(0.7, 0.9, datasets)
    write_run(folder, "A", (scores + 0.05).tolist())
    write_run(folder, "B", scores.tolist())
    for number in range(6):
        write_run(folder, f"Poor{number}", rng.uniform(0.3, 0.5, datasets).tolist())


def test_poor_models_do_not_hide_a_clear_difference(tmp_path):
    write_a_five_points_above_b_and_six_poor_models(tmp_path, 20)
    report = compared(tmp_path)
    assert "A is better than B, Poor" in report["verdict"][1]
    assert "unconfirmed" not in report["verdict"][1]
    assert "cannot be told apart" not in " ".join(report["verdict"])
    assert all(min(members) > 1 for members, _ in bars(compare(Options(tmp_path))))
    assert report["against_control"][0]["holm_p"] > 0.05  # b_best's figure is still shown


def test_a_difference_that_the_correction_cannot_confirm_is_still_the_pairs_finding(tmp_path):
    write_a_five_points_above_b_and_six_poor_models(tmp_path, 8)
    verdict = compared(tmp_path)["verdict"][1]
    assert "A is better than B, Poor" in verdict
    assert "Holm's correction for all 28 pairs leaves that unconfirmed" in verdict
    assert not any(
        is_solid for members, is_solid in bars(compare(Options(tmp_path))) if 0 in members
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("others", ["complete", "lacking", "null", "other rows", "b_main"])
def test_no_newcomer_changes_a_pairs_figures(tmp_path, seed, others):
    rng = np.random.default_rng(seed)
    first, second, *rest = rng.normal(0.7, 0.02, (5, 9)).round(2)
    write_run(tmp_path, "A", (first + 0.01 * seed + 1e-8).tolist())
    write_run(tmp_path, "B", second.tolist())
    alone = b_against_a(tmp_path)
    for model, scores in zip("CDE", np.array(rest).tolist(), strict=True):
        scores = {"lacking": scores[:5], "null": [None, *scores[1:]]}.get(others, scores)
        write_run(
            tmp_path,
            model,
            scores,
            each=lambda name: {"samples": 9} if others == "other rows" and name == "set03" else {},
            language="c++" if others == "b_main" else "Python",
        )
    assert b_against_a(tmp_path) == alone
    assert alone["wins"] + alone["ties"] + alone["losses"] == 9


def test_the_winner_is_the_tests_even_if_the_mean_ranks_say_otherwise(tmp_path):
    write_run(tmp_path, "A", [0.9] * 10 + [0.50] * 2)
    write_run(tmp_path, "B", [0.8] * 10 + [0.55] * 2)
    for number in range(6):
        write_run(tmp_path, f"Between{number}", [0.1] * 10 + [0.52] * 2)
    report = compared(tmp_path)
    assert report["control"] == "B"
    assert "it is worse than A" in report["verdict"][1]


def test_each_pair_gets_the_test_that_its_own_data_sets_allow(tmp_path):
    for model, scores in {"A": [0.9, 0.8, 0.85, 0.9, 0.8], "B": [0.5] * 5, "C": [0.6] * 5}.items():
        write_folds(tmp_path, model, scores)
    for model, score in {"A": 0.9, "B": 0.5}.items():
        write_run(tmp_path, model, {f"more{number}": score for number in range(7)})
    write_folds(tmp_path, "D", [0.4] * 5)
    write_run(tmp_path, "E", [0.3])
    _, by_datasets, by_folds, untested, _ = compared(tmp_path)["verdict"]
    assert re.fullmatch("By Wilcoxon's test .* A is better than B.", by_datasets)
    assert re.fullmatch("By the corrected repeated .* A is better than C and D.", by_folds)
    assert untested.endswith("Not tested: E.")
