import datetime
import enum
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from platform_plugins import InputError, limits
from platform_plugins.schema.frames import as_table
from platform_plugins.sklearn import AdaBoostClassifier, DecisionTreeClassifier

COLOURS = ["blue", "green", "red"]
rng = np.random.default_rng(0)
COLUMNS = {
    "colour": rng.choice([*COLOURS, None], 200).tolist(),
    "size": rng.choice([-1, 0, 2, 7, None], 200).tolist(),
    "ripe": rng.choice([False, True, None], 200).tolist(),
}
Y = rng.integers(0, 3, 200)
FRAME = pd.DataFrame(COLUMNS)
ROWS = [list(row) for row in zip(*COLUMNS.values(), strict=True)]
LAYOUTS = {
    "pandas": FRAME,
    "nullable": FRAME.convert_dtypes(),
    "arrow-backed": FRAME.convert_dtypes(dtype_backend="pyarrow"),
    "objects with pd.NA": FRAME.convert_dtypes().astype(object),
    "categorical": FRAME.astype({"colour": "category", "ripe": "category"}),
    "recoded": FRAME.astype({"colour": pd.CategoricalDtype(["red", "unused", "green", "blue"])}),
    "polars": pl.DataFrame(COLUMNS),
    "polars categorical": pl.DataFrame(COLUMNS).cast({"colour": pl.Categorical}),
    "polars enum": pl.DataFrame(COLUMNS).cast({"colour": pl.Enum(COLOURS[::-1])}),
    "arrow": pa.table(COLUMNS),
    "arrow batch": pa.record_batch(COLUMNS),
    "lists": ROWS,
    "objects": np.array(ROWS, dtype=object),
}


def coded_by_the_test():
    rows = [[None if c is None else COLOURS.index(c), *rest] for c, *rest in ROWS]
    X = np.array(rows, dtype=float)
    return (
        AdaBoostClassifier(n_estimators=20, base_max_depth=2, categorical_features=[0, 2])
        .fit(X, Y)
        .predict_proba(X)
    )


@pytest.mark.filterwarnings("ignore:.*feature names")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_model_and_suits_every_other(layout):
    model, expected = (
        AdaBoostClassifier(n_estimators=20, base_max_depth=2).fit(LAYOUTS[layout], Y),
        coded_by_the_test(),
    )
    assert model.is_categorical_.tolist() == [True, False, True]
    for other in LAYOUTS.values():
        assert_array_equal(model.predict_proba(other), expected)
        assert_array_equal(model.predict_proba(other[5:6]), expected[5:6])
        assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(other), expected)


def test_the_order_of_rows_makes_no_difference():
    X, y = np.array([["a"], ["b"], ["c"], ["d"]]), np.array(["x", "y", "y", "x"])
    graphs = {
        tuple(AdaBoostClassifier(n_estimators=3).fit(X[order], y[order]).graph())
        for order in (np.random.default_rng(seed).permutation(4) for seed in range(10))
    }
    assert len(graphs) == 1


@pytest.mark.parametrize("count", [3, 127, 128, 300])
def test_an_unseen_category_is_neither_a_known_one_nor_missing(count):
    known = [[f"c{i}"] for i in range(count)] + [[None]]
    for special in known[0], known[-2], known[-1]:
        model = DecisionTreeClassifier().fit(known, [row == special for row in known])
        assert model.predict([special, ["new"]]).tolist() == [True, False]


@pytest.mark.parametrize(
    "table",
    [
        lambda ids: np.array([ids[:3]]).T,
        lambda ids: np.array([ids[:3]], np.uint64).T,
        lambda ids: pd.DataFrame({"id": ids[:3], "other": 0.5}),
        lambda ids: pd.DataFrame({"id": pd.array(ids, "Int64")}),
        lambda ids: pl.DataFrame({"id": ids}),
        lambda ids: [[value] for value in ids],
    ],
)
def test_categories_beyond_float64_stay_apart(table):
    X = table([2**60, 2**60 + 1, 2**60 + 2, None])
    y = [0, 1, 0, 0][: len(X)]
    assert DecisionTreeClassifier(categorical_features=[0]).fit(X, y).predict(X).tolist() == y


def test_strings_that_differ_after_a_null_character_stay_apart():
    X = [["a\0b"], ["a\0c"], ["a"]]
    assert DecisionTreeClassifier().fit(X, [0, 1, 2]).predict(X).tolist() == [0, 1, 2]


@pytest.mark.parametrize("chosen", [["size"], [1], [-2], np.array([False, True, False]), "all"])
def test_categorical_features_adds_to_what_the_types_say(chosen):
    assert DecisionTreeClassifier(categorical_features=chosen).fit(FRAME, Y).is_categorical_.all()


def test_numbers_are_read_in_place():
    X = np.random.default_rng(0).integers(0, 9, (200, 4)).astype(np.int16)
    for table in X, X[::-1], pd.DataFrame(X, copy=False):
        model = AdaBoostClassifier(categorical_features="all").fit(table, Y)
        assert np.shares_memory(model._problem(table, Y, None).X, X)


def test_masked_values_are_missing():
    X = np.ma.masked_array([[0], [1], [0], [1]], [[0], [0], [1], [1]])
    model = DecisionTreeClassifier().fit(X, [0, 0, 1, 1])
    assert model.predict([[0], [1], [np.nan]]).tolist() == [0, 0, 1]


Size = enum.Enum("Size", "SMALL LARGE")


@pytest.mark.parametrize(
    "y",
    [
        [7, -1, 7],
        [2**40, 5, 2**40],
        [True, False, True],
        [2.0, 1.0, 2.0],
        ["b", 1, "b"],
        [Size.LARGE, Size.SMALL, Size.LARGE],
        [datetime.date(2001, 1, day) for day in (2, 1, 2)],
        np.array([200, 3, 200], np.uint8),
        np.array([b"b", b"a", b"b"]),
        np.array([5, 3, 5], "M8[ns]"),
        pd.Series(["b", "a", "b"]),
        pd.Series([4, 3, 4], dtype="Int64"),
        pd.Series([(1, 2), (0, 1), (1, 2)]),
        pd.Categorical([0.5, 0.25, 0.5], [9.5, 0.5, 0.25]),
        pl.Series(["b", "a", "b"], dtype=pl.Categorical),
    ],
    ids=lambda y: repr(list(y)),
)
def test_labels_come_back_as_they_were_given(y):
    X = [[1], [0], [1]]
    model = AdaBoostClassifier().fit(X, y)
    assert list(model.predict(X)) == list(y)
    assert (len(model.classes_), model.score(X, y)) == (2, 1)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1.5], ["n.d."]], [0, 1], "'x0' holds values such as .*'n.d.'"),
        (pd.DataFrame({"day": pd.to_timedelta([0, 1])}), [0, 1], "'day' holds values such as"),
        (pd.DataFrame([[0, 1]], columns=["a", "a"]), [0], "'a' is used twice"),
        (pd.DataFrame([[0, 1]], columns=["a", 0]), [0], "only some column names"),
        (sparse.eye(2) * 1j, [0, 1], "real numbers"),
        (pl.LazyFrame({"a": [0, 1]}), [0, 1], "collect"),
        ([[0, 1], [0]], [0, 1], "not rectangular"),
        ([[0], [1]], [0], "1 labels for 2 samples"),
        ([[0], [1]], ["a", None], "no label in sample 1"),
        ([[0], [1]], pd.Categorical(["a", None]), "no label in sample 1"),
        ([[0], [1]], [0.5, 1], "continuous"),
        (np.zeros((10_001, 1)), np.arange(10_001), "limit of 10,000"),
        (np.zeros((1, limits.MAX_FEATURES + 1), np.int8), [0], "features are more than"),
    ],
)
def test_unusable_input_is_refused_by_name(X, y, message):
    with pytest.raises(InputError, match=message):
        AdaBoostClassifier().fit(X, y)


@pytest.mark.parametrize(("learned", "given"), [(["two", "four"], 1), ([1, 2], "two")])
@pytest.mark.parametrize("dtype", [None, "category"])
def test_text_for_numbers_is_a_mistake_and_not_a_new_category(learned, given, dtype):
    model = AdaBoostClassifier().fit(pd.DataFrame({"doors": learned}, dtype=dtype), [0, 1])
    with pytest.raises(InputError, match=f"'doors' (held|is) .* holds {given!r}"):
        model.predict(pd.DataFrame({"doors": [given]}))


def test_refitting_on_an_array_forgets_the_names():
    model = AdaBoostClassifier().fit(FRAME, Y)
    assert model.feature_names_in_.tolist() == list(COLUMNS)
    assert not hasattr(model.fit(ROWS, Y), "feature_names_in_")


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch])
def test_reordered_columns_are_refused_in_any_frame(kind):
    model = AdaBoostClassifier().fit(kind(COLUMNS), Y)
    with pytest.raises(ValueError, match="same order"):
        model.predict(kind(dict(reversed(COLUMNS.items()))))


@pytest.mark.parametrize(
    ("learned", "given"),
    [
        ([True, False], ["TRUE", "false"]),
        (["TRUE", "FALSE"], [True, False]),
        (["2", "5more"], [2.0, 7]),
        ([2, 3], ["2.0", "3"]),
        (["None", "Attached"], [None, "Attached"]),
        ([None, "Attached"], ["NA", "Attached"]),
        (["caf\u00e9", "tea"], ["cafe\u0301", "tea"]),
    ],
)
def test_a_category_is_found_under_any_spelling_or_type(learned, given):
    model = DecisionTreeClassifier(categorical_features="all")
    model.fit([[value] for value in [*learned, learned[1]]], [0, 1, 1])
    assert model.predict([[value] for value in given]).tolist() == [0, 1]


@pytest.mark.parametrize("dtype", [pl.Object, pl.Int128])
def test_polars_types_that_arrow_lacks_keep_their_values(dtype):
    def frame():
        return pl.DataFrame({"id": pl.Series([int("9" * 20), int("8" * 20)], dtype=dtype)})

    model = DecisionTreeClassifier(categorical_features="all").fit(first := frame(), [0, 1])
    assert model.predict(frame()).tolist() == model.predict(first).tolist() == [0, 1]


def test_long_polars_categoricals_give_the_model_of_their_strings():
    rows = np.arange(3000)
    strings = pl.DataFrame(
        {
            "first": [f"v{n}" for n in 4 - rows % 5],
            "with holes": [["v0", "v4", None][n] for n in rows % 3],
            "late": ["rare" if n == 2999 else "common" for n in rows],
            "far apart": [f"w{n}" if n % 2 else "v0" for n in rows % 700],
            "empty": pl.Series([None] * len(rows), dtype=pl.String),
        }
    )
    y = (rows % 5 + rows % 3 + rows % 2 + (rows == 2999)) % 3
    frames = strings, strings.cast(pl.Categorical)
    plain, model = (DecisionTreeClassifier(None).fit(frame, y) for frame in frames)
    known = [[v.values for v in m._fitted().schema.vocabularies.values()] for m in (plain, model)]
    assert known[0] == known[1]
    for frame in frames:
        assert_array_equal(model.predict_proba(frame), plain.predict_proba(strings))


@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.int8, bool, ">f8"])
def test_one_row_gets_the_answer_that_it_has_among_many(dtype):
    X = np.random.default_rng(0).integers(4, size=(200, 6)).astype(dtype)[:, ::-2]
    model = AdaBoostClassifier(base_max_depth=2).fit(X, Y)
    assert_array_equal([model.predict_proba(row[None])[0] for row in X], model.predict_proba(X))


def test_moments_as_categories_stay_apart_to_the_nanosecond():
    moments = pd.DataFrame({"at": pd.to_datetime([0, 1, 2])})
    model = DecisionTreeClassifier().fit(moments.astype("category"), [0, 1, 2])
    assert model.predict(moments).tolist() == [0, 1, 2]


@pytest.mark.parametrize("rows", [5, 2_000])
@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_column_that_no_tree_tests_must_still_be_of_its_kind(frame, rows):
    y = np.arange(rows) % 2
    given = {"signal": y * 0.5, "code": [7] * rows, "word": ["a"] * rows}
    model = AdaBoostClassifier().fit(pd.DataFrame(given).astype({"code": "category"}), y)
    assert (model.predict(frame(given | {"word": ["new"] * rows})) == y).all()
    with pytest.raises(InputError, match="'code' held numbers in fit, but now holds 'seven'"):
        model.predict(frame(given | {"code": ["seven"] * rows}))
    with pytest.raises(InputError, match="'word' held text in fit, but now holds 1"):
        model.predict(frame(given | {"word": [1] * rows}))


@pytest.mark.parametrize("rows", [20_000, 20_001])
@pytest.mark.parametrize("earlier", [0, 125, 300])
def test_long_categoricals_get_the_codes_of_their_sorted_values(rows, earlier):
    words = ["e", "c", "a", "d", "b", None]
    drawn = np.random.default_rng(0).integers(len(words), size=rows)
    texts = [*map(str, range(earlier)), *(words[place] for place in drawn)]
    X = pl.DataFrame({"word": texts}, {"word": pl.Categorical})[earlier:]
    schema = AdaBoostClassifier().fit(X, drawn % 2)._fitted().schema
    assert schema.vocabularies[0].values == list("abcde")
    assert_array_equal(schema.encode(as_table(X))[0], np.array([4, 2, 0, 3, 1, np.nan])[drawn])
