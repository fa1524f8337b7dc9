"""Tables as they come from a database, with identifiers, blanks and dates."""

import datetime as dt
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from platform_plugins import AdaBoost, DataWarning, InputError, limits, load
from platform_plugins.sklearn import AdaBoostClassifier, DecisionTreeClassifier

ROWS = 60
rng = np.random.default_rng(0)
Y = np.arange(ROWS) >= 30
AMOUNTS = rng.normal(50 + 20 * Y, 3).round(2)
DAYS = pd.Timestamp("2021-01-01") + pd.to_timedelta(3 * np.arange(ROWS), "D")


@pytest.mark.parametrize(
    ("name", "column", "message"),
    [
        ("customerID", [f"{n:04}-AB" for n in rng.permutation(ROWS)], "is an identifier"),
        ("patient_id", np.arange(ROWS) // 3, "repeats"),
        ("obs", np.arange(ROWS) ** 2, "only rises"),
        ("amount", [*map(str, AMOUNTS[1:]), "n.d."], "'n.d.'"),
    ],
)
def test_a_doubtful_column_is_named_at_the_callers_line(name, column, message):
    with pytest.warns(DataWarning) as found:
        AdaBoostClassifier().fit(pd.DataFrame({"x": AMOUNTS, name: column}), Y)
    assert any(message in str(each.message) for each in found)
    assert all(repr(name) in str(each.message) and each.filename == __file__ for each in found)


def test_the_platforms_face_warns_too():
    states = {"obs": [], "class": [0, 1]}
    with pytest.warns(DataWarning, match="'obs' only rises") as found:
        AdaBoost().fit([np.arange(ROWS)], Y, ["obs"], "class", states)
    assert found[0].filename == __file__


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
def test_blanks_among_numbers_are_missing(kind):
    blank = np.arange(ROWS) % 13 == 0
    text = kind({"amount": np.where(blank, " ", AMOUNTS.astype(str))})
    numbers = kind({"amount": np.where(blank, np.nan, AMOUNTS)})
    with warnings.catch_warnings(action="error"):
        model = AdaBoostClassifier().fit(text, Y)
    assert model.graph() == AdaBoostClassifier().fit(numbers, Y).graph()
    assert_array_equal(model.predict_proba(text), model.predict_proba(numbers))


DATES = {
    "pandas": pd.DataFrame({"day": DAYS}),
    "seconds": pd.DataFrame({"day": DAYS.as_unit("s")}),
    "zoned": pd.DataFrame({"day": DAYS.tz_localize("UTC").tz_convert("Asia/Tokyo")}),
    "arrow-backed": pd.DataFrame({"day": DAYS.date}, dtype="date32[pyarrow]"),
    "objects": pd.DataFrame({"day": DAYS.date}),
    "text": pd.DataFrame({"day": DAYS.strftime("%Y-%m-%d")}),
    "polars": pl.DataFrame({"day": DAYS.date.tolist()}),
}


@pytest.mark.parametrize("form", DATES)
def test_dates_are_ordered_in_every_form(form, tmp_path):
    DecisionTreeClassifier(1).fit(DATES[form][::2], Y[::2]).save(tmp_path / "model")
    model = load(tmp_path / "model")
    for other in DATES.values():
        assert_array_equal(model.predict(other), Y)
    assert model.predict(pd.DataFrame({"day": [dt.date(2100, 1, 1), None]}))[0]
    with pytest.raises(InputError, match="'day' has dates"):
        model.predict(pd.DataFrame({"day": [18_628]}))


def test_a_column_that_held_nothing_has_no_kind():
    model = DecisionTreeClassifier().fit(pd.DataFrame({"x": AMOUNTS, "remark": np.nan}), Y)
    assert model.score(pd.DataFrame({"x": AMOUNTS, "remark": "wet"}), Y) == 1


@pytest.mark.parametrize("value", [0.5, "a"])
@pytest.mark.parametrize("shape", [(limits.MAX_ROWS + 1, 2), (10**6, limits.MAX_FEATURES + 1)])
def test_limits_are_enforced_before_any_value_is_read(shape, value):
    with pytest.raises(InputError, match="more than the limit"):
        AdaBoostClassifier().fit(np.broadcast_to(value, shape), np.broadcast_to("y", shape[0]))
