import math

import numpy as np
import pytest

from platform_plugins import InputError, theory


def test_the_worked_round():
    error = np.array([0.10, 0.20, 0.15, 0.25, 0.30])[[0, 3]].sum()
    assert error == pytest.approx(0.35)
    assert theory.edge(error) == pytest.approx(0.15)
    assert round(theory.coefficient(error), 4) == 0.3095
    assert round(theory.normalizer(error), 4) == 0.9539


def test_the_worked_bounds():
    assert round(theory.error_bound(0.1, 100), 4) == 0.1299
    assert round(theory.exponential_bound(0.1, 100), 4) == 0.1353
    assert theory.rounds_for_zero_error(0.1, 100) == 231


@pytest.mark.parametrize("edge", [1e-4, 0.01, 0.1, 0.37, 0.5])
@pytest.mark.parametrize("samples", [1, 2, 100, 10**9])
def test_rounds_for_zero_error_is_the_fewest(edge, samples):
    rounds = theory.rounds_for_zero_error(edge, samples)
    enough, too_few = (theory.exponential_bound(edge, count) for count in (rounds, rounds - 1))
    assert theory.error_bound(edge, rounds) <= enough < 1 / samples <= too_few


def test_the_ends_of_the_ranges():
    assert (theory.edge(0), theory.edge(1), theory.normalizer(0)) == (0.5, -0.5, 0)
    assert (theory.error_bound(0.5, 0), theory.error_bound(0.5, 1)) == (1, 0)
    assert theory.error_bound(0, 9) == theory.exponential_bound(0, 9) == 1
    assert theory.error_bound(1e-10, 10**20) == pytest.approx(math.exp(-2))
    assert theory.coefficient(5e-324) == pytest.approx(372.22, abs=0.01)
    assert theory.rounds_for_zero_error(1e-200, 100) > 10**400


@pytest.mark.parametrize(
    ("function", "arguments", "named"),
    [
        *(
            (function, [error], "error")
            for function in (theory.edge, theory.coefficient, theory.normalizer)
            for error in (-0.1, 1.1, math.nan, "0.3", True, None, 10**400)
        ),
        (theory.coefficient, [0], "error"),
        (theory.coefficient, [1], "error"),
        *(
            (function, [edge, 10], "edge")
            for function in (
                theory.error_bound,
                theory.exponential_bound,
                theory.rounds_for_zero_error,
            )
            for edge in (-0.1, 0.6, math.nan)
        ),
        (theory.error_bound, [0.1, -1], "rounds"),
        (theory.exponential_bound, [0.1, 2.5], "rounds"),
        (theory.rounds_for_zero_error, [0, 100], "edge"),
        (theory.rounds_for_zero_error, [0.1, 0], "samples"),
    ],
)
def test_arguments_out_of_range_are_named(function, arguments, named):
    with pytest.raises(InputError, match=f"^{named} must be"):
        function(*arguments)
