"""Every format gets the same checks, and the Python API gets them as warnings."""

import random

import pandas as pd
import pytest

from platform_plugins.errors import InputError
from platform_plugins.sklearn import DecisionTreeClassifier

ROWS = 60


def sorted_by_class(**columns):
    cells = {name: list(map(cell, range(ROWS))) for name, cell in columns.items()}
    return pd.DataFrame({**cells, "x": [0.5, 1.5, 2.5] * 20, "y": ["a"] * 30 + ["b"] * 30})


def as_arff(frame):
    types = ["real" if dtype.kind in "if" else "string" for dtype in frame.dtypes]
    header = "".join(f"@attribute '{n}' {t}\n" for n, t in zip(frame, types, strict=True))
    return f"{header}@data\n{frame.to_csv(index=False, header=False, na_rep='?')}"


@pytest.fixture(params=[lambda frame: frame.to_csv(index=False), as_arff, pd.DataFrame.to_parquet])
def load(request, load_csv):
    return lambda frame, **options: load_csv(request.param(frame), **options)


def fit(frame):
    return DecisionTreeClassifier().fit(frame.drop(columns="y"), frame["y"])


@pytest.mark.parametrize(
    "name", ["ID", "patient_id", "PassengerId", "Id number", "No.", "index", "Unnamed: 0", "userid"]
)
@pytest.mark.parametrize("cell", [lambda i: 1000 + 7 * i % 61, "P{}".format])
def test_an_identifier_is_left_out_unless_it_is_kept(load, name, cell):
    frame = sorted_by_class(**{name: cell})
    dataset = load(frame)
    assert (dataset.features, dataset.groups) == (["x"], None)
    assert dataset.notes == [f"Left out {name!r} as an identifier; --keep keeps it"]
    assert load(frame, keep=[name]).features == [name, "x"]
    with pytest.warns(UserWarning, match=f"'{name}' is an identifier"):
        fit(frame)


def test_an_identifier_does_not_slip_in_as_the_only_feature(load):
    with pytest.raises(InputError, match=r"no feature once 'id' .* --keep"):
        load(sorted_by_class(id=int).drop(columns="x"))


def test_text_that_differs_in_every_row_is_an_identifier_by_any_name(load):
    assert load(sorted_by_class(plant="P{}".format)).features == ["x"]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("store_id", lambda i: i % 6),
        ("index", lambda i: i / 4),
        ("acid", lambda i: 7 * i % 61),
        ("ID_17", lambda i: 7 * i % 61),
        ("stage", lambda i: i // 4),
        ("day", lambda i: f"{1960 + i}-01-01"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_feature_is_not_taken_for_a_leak(load_csv, name, cell):
    frame = sorted_by_class(**{name: cell})
    assert load_csv(frame.to_csv(index=False)).features == [name, "x"]
    fit(frame)


@pytest.mark.parametrize(
    "cell",
    [
        lambda i: i // 3,
        lambda i: f"P{i % 20}",
        lambda i: max(i, 1),
        lambda i: i // 10,
        lambda i: 2**62 + i // 3,
    ],
)
def test_an_identifier_that_repeats_is_a_group(load, cell):
    frame = sorted_by_class(subject_id=cell)
    dataset = load(frame)
    assert (dataset.features, dataset.group_column) == (["x"], "subject_id")
    assert dataset.groups.tolist() == pd.factorize(frame["subject_id"])[0].tolist()
    assert load(frame, keep=["subject_id"]).groups is None
    with pytest.warns(UserWarning, match="'subject_id' is an identifier that repeats"):
        fit(frame)


def test_of_two_repeating_identifiers_the_user_chooses(load):
    frame = sorted_by_class(user_id=lambda i: i % 15, item_id=lambda i: i % 11)
    with pytest.raises(InputError, match=r"'user_id' and 'item_id' .* --group"):
        load(frame)
    assert load(frame, group="item_id").features == ["x"]
    assert load(frame, keep=["item_id"]).group_column == "user_id"


def test_groups_and_order_follow_the_rows_that_are_left(load_csv):
    content = "g,t,x,class\nu,1970-01-03,1,\nv,1970-01-02,2,a\n,1970-01-01,3,b\n,1970-01-01,4,a\n"
    content += "w,1970-01-01,,a\nv,1970-01-02,5,b\n"
    dataset = load_csv(content, group="g", order_by="t", drop=["t"], drop_missing=True)
    assert (dataset.features, dataset.groups.tolist()) == (["x"], [0, 1, 2, 0])
    assert dataset.order.tolist() == [86_400, 0, 0, 86_400]


@pytest.mark.parametrize(
    "cell", [lambda i: i * i, lambda i: -i, lambda i: i // 3, lambda i: None if i % 9 == 4 else i]
)
def test_a_counter_stops_the_reading_if_the_classes_are_sorted(load, cell):
    frame = sorted_by_class(plant=cell)
    with pytest.raises(InputError, match=r"'plant' only rises.*--drop.*--keep"):
        load(frame)
    with pytest.warns(UserWarning, match="'plant' only rises"):
        fit(frame)
    assert load(frame, keep=["plant"]).features == ["plant", "x"]
    assert load(frame.assign(y=random.Random(0).choices("ab", k=ROWS))).features == ["plant", "x"]


def counted(labels):
    return "n,y\n" + "".join(f"{n},{label}\n" for n, label in enumerate(labels))


@pytest.mark.parametrize(
    "labels",
    [
        ("a" * 30 + "b" * 30) * 2,
        "a" * 20 + "b" + "a" * 40 + "b" * 60,
        "a" * 7 + "b" + "a" * 22 + "b" * 14 + "a" + "b" * 15,
        ("a" * 14 + "b") * 10 + ("b" * 14 + "a") * 10,
    ],
)
def test_joined_tables_and_stray_rows_do_not_hide_a_counter(load_csv, labels):
    with pytest.raises(InputError, match="'n' only rises"):
        load_csv(counted(labels))


@pytest.mark.parametrize(("rows", "classes"), [(20, "ab"), (60, "aaaaaab"), (300, "abc")])
def test_a_counter_of_shuffled_rows_is_a_feature(load_csv, rows, classes):
    for seed in range(20):
        assert load_csv(counted(random.Random(seed).choices(classes, k=rows))).features == ["n"]


@pytest.mark.parametrize(
    ("name", "values", "is_group"),
    [
        ("admission_source_id", 12, False),
        ("admission_source_id", 50, True),
        ("subject", 12, True),
        ("subject", 6, False),
        ("patient_id", 6, True),
        ("Participant Number", 15, True),
        ("idPatient", 50, True),
        ("Patient_Code", 50, True),
        ("Sample_code_number", 50, True),
        ("DAYS_ID_PUBLISH", 50, False),
    ],
)
def test_a_short_list_of_codes_is_a_feature_but_people_are_groups(load_csv, name, values, is_group):
    rows = "".join(f"c{i % values},1,{i // values % 2}\n" for i in range(1500))
    assert load_csv(f"{name},x,y\n{rows}").group_column == (name if is_group else None)


def test_an_identifier_is_found_without_a_name_and_among_declared_numerals(load_csv):
    frame = sorted_by_class(plant="P{}".format)
    assert load_csv(frame.to_csv(index=False, header=False)).features == ["(column 2)"]
    with pytest.warns(UserWarning, match="'x0' is an identifier"):
        DecisionTreeClassifier().fit(frame[["plant", "x"]].to_numpy(), frame["y"])
    assert load_csv(as_arff(sorted_by_class(plant=str))).features == ["x"]


def test_a_workspace_keeps_its_columns_but_is_told(catalogue):
    files = {"datasets/all.txt": "t;y", "datasets/t.arff": as_arff(sorted_by_class(n=int))}
    dataset = catalogue(files).load("t")
    assert dataset.features == ["n", "x"]
    assert "'n' only rises" in dataset.notes[0]


def test_a_counter_is_found_without_a_header_and_in_an_array(load_csv):
    frame = sorted_by_class(n=int)
    with pytest.raises(InputError, match=r"'\(column 1\)' only rises"):
        load_csv(frame.to_csv(index=False, header=False))
    for kind in float, object:
        with pytest.warns(UserWarning, match="'x0' only rises"):
            DecisionTreeClassifier().fit(frame[["n", "x"]].astype(kind).to_numpy(), frame["y"])


@pytest.mark.filterwarnings("error")
def test_in_a_frame_blanks_among_numbers_are_missing():
    frame = sorted_by_class(amount=lambda i: " " if i % 10 == 0 else f"{i * 37 % 100}")
    assert not fit(frame).is_categorical_[0]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (lambda i: "n.d." if i == 3 else f"{i % 25}.5", "is numeric, but holds 'n.d.'"),
        (lambda i: str(i % 25), "holds numbers as text"),
        (lambda i: ["m", "M"][i % 2], "differ only in letter case"),
        (lambda i: f"0{i % 9 + 1}/02/2020", "either way round"),
    ],
)
def test_a_frames_doubtful_text_is_warned_of(cell, message):
    with pytest.warns(UserWarning, match=f"'c'.* {message}"):
        fit(sorted_by_class(c=cell))
