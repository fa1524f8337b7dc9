"""Small files rebuilt from bug reports and published data, through the commands."""

from pathlib import Path

import pandas as pd
import pytest

from platform_plugins import load
from platform_plugins.sklearn import DecisionTreeClassifier
from tests.datasets.contents import rows_of

CASES = Path(__file__).parent / "cases"


@pytest.fixture
def refusal(command):
    return lambda name: command("run", "-m", "DecisionTree", "-d", CASES / name, status=1).stderr


@pytest.mark.parametrize("form", sorted(path.name for path in (CASES / "forms").iterdir()))
def test_every_form_gives_the_clean_tables_scores(run, form):
    result, clean = run(CASES / "forms" / form), run(CASES / "forms" / "clean.csv")
    assert (result["samples"], result["features"], result["classes"]) == (30, 2, 2)
    assert result["scores_test"] == clean["scores_test"]
    assert result["data_digest"] == clean["data_digest"]


@pytest.mark.parametrize(("name", "classes"), [("codes_as_labels.csv", 4), ("long_labels.csv", 3)])
def test_different_labels_never_merge(run, name, classes):
    assert run(CASES / name)["classes"] == classes


def test_quoted_padding_belongs_to_the_value(run):
    assert run(CASES / "padded_values.arff")["score"] == 1


@pytest.mark.parametrize("name", ["dates.csv", "dates.arff"])
def test_dates_are_ordered(run, name):
    assert run(CASES / name)["score"] > 0.9


@pytest.mark.parametrize("parsed", [None, ["day"]])
def test_a_frames_dates_are_ordered(parsed):
    table = pd.read_csv(CASES / "dates.csv", parse_dates=parsed)
    X, y = table[["day"]], table["kind"]
    assert DecisionTreeClassifier().fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9


def test_only_the_row_without_a_label_is_left_out(catalogue):
    dataset = catalogue({}).load(CASES / "unlabelled.arff")
    assert len(dataset.y) == 29
    assert dataset.notes == ["Dropped 1 of 30 rows without a label, the first on line 10"]


@pytest.mark.parametrize(
    "options", [[], ["--discretize"], ["--discretize", "--discretize-algo=bin3u"]]
)
def test_infinite_numbers_are_read(run, catalogue, options):
    assert rows_of(catalogue({}).load(CASES / "infinite.csv"))[0] == [float("inf"), "clay", "fern"]
    assert run(CASES / "infinite.csv", *options)["samples"] == 30


def test_libsvm_is_read(run):
    result = run(CASES / "libsvm.txt")
    assert (result["samples"], result["features"]) == (30, 4)


def test_commas_in_quoted_lines_do_not_decide_the_separator(catalogue):
    dataset = catalogue({}).load(CASES / "quoted_breaks.tsv")
    assert rows_of(dataset)[1] == ["Paris, FR", "one\ntwo, three\nfour", "no"]


def test_row_weights_are_refused_by_name(refusal):
    assert "line 7: the row has a weight" in refusal("row_weights.arff")


def test_a_stray_byte_in_marked_utf_8_is_refused_with_its_line(refusal):
    assert "line 14: the file is marked as utf-8" in refusal("stray_byte.csv")


def test_discretizing_keeps_timestamps_apart(run):
    assert run(CASES / "timestamps.csv", "--discretize")["score"] > 0.95


def test_a_counter_stops_the_run_until_it_is_dropped_or_kept(run, refusal):
    message = refusal("counter.arff")
    assert all(word in message for word in ("'obs'", "--drop", "--keep"))
    assert run(CASES / "counter.arff", "--drop", "obs")["score"] < 0.75
    assert run(CASES / "counter.arff", "--keep", "obs")["score"] > 0.9


def test_a_repeated_identifier_keeps_its_rows_in_one_fold(run):
    result = run(CASES / "repeated_id.csv")
    assert (result["features"], result["splitting"]["column"]) == (1, "patient_id")
    assert 0.35 < result["score"] < 0.65


def test_rows_without_copies_get_a_score_of_their_own(run):
    result = run(CASES / "every_row_twice.csv", model="AdaBoostAuto")
    assert 0.35 < result["copies"]["score_without"] < 0.65


@pytest.mark.parametrize(
    ("name", "labels"),
    [("bool", ["a", "b"]), ("empty_column", ["fern"]), ("gap", ["lo", "lo", "hi", "lo"])],
)
def test_each_new_row_gets_its_label(predict, name, labels):
    _, *rows = predict(CASES / f"{name}_train.csv", CASES / f"{name}_new.csv")
    assert [row[0] for row in rows] == labels


def test_what_may_be_thousands_is_refused(command):
    command("train", CASES / "thousands_train.csv", "-o", "model", "-m", "DecisionTree")
    message = command("predict", "model", CASES / "thousands_new.csv", status=1).stderr
    assert "line 2: '5,200' in column 'income' may have thousands or decimals" in message


@pytest.mark.parametrize("name", ["booleans.csv", "none_category.csv"])
def test_a_trained_model_scores_the_same_on_pandas_reading(command, predict, name):
    table = pd.read_csv(CASES / name)
    X, y = table.iloc[:, :-1], table.iloc[:, -1]
    _, *rows = predict(CASES / name, CASES / name)
    training_score = (y.astype(str) == [row[0] for row in rows]).mean()
    assert load("model").score(X, y) == training_score > 0.6
