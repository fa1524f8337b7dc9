import csv
import io
import random

import numpy as np
import pytest

from platform_plugins.datasets import cells as cutting
from platform_plugins.errors import InputError
from tests.datasets.contents import rows_of

CLEAN = "length,town,class\n5.1,Málaga,yes\n,Köln,no\n-0.25,,no\n7,Málaga,yes\n"
ROWS = [[5.1, "Málaga", "yes"], [None, "Köln", "no"], [-0.25, None, "no"], [7, "Málaga", "yes"]]
SAVED_AS = {
    "clean": CLEAN,
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "bars": CLEAN.replace(",", "|"),
    "quoted decimal commas": CLEAN.replace("5.1", '"5,1"').replace("-0.25", '"-0,25"'),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows": CLEAN.encode("cp1252"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16, big end first": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n ,,\n"),
    "title": "Towns, by length\n\n" + CLEAN,
    "two titles": "Towns, by length\nSecond edition\n" + CLEAN,
    "comment": "# by me, in May, from notes\n" + CLEAN,
    "padded title": "Towns,,\n,,\n" + CLEAN,
    "Excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "padded cells": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "trailing separators": CLEAN.replace("\n", ",,,,\n"),
    "all quoted": "\n".join('"' + row.replace(",", '", "') + '"' for row in CLEAN.splitlines()),
    "question marks": CLEAN.replace("\n,", "\n?,").replace(",,", ",?,"),
    "NA": CLEAN.replace("\n,", "\nNA,"),
    "padded n/a": CLEAN.replace("\n,", "\n n/a ,"),
    "row numbers": "".join(f"{i or ''},{row}\n" for i, row in enumerate(CLEAN.splitlines())),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_form_gives_the_clean_result(load_csv, form):
    dataset = load_csv(SAVED_AS[form])
    assert (dataset.features, dataset.class_name) == (["length", "town"], "class")
    assert rows_of(dataset) == ROWS
    assert dataset.states() == {"length": [], "town": [0, 1], "class": [0, 1]}
    assert (dataset.X.dtype, dataset.y.dtype) == (np.float64, np.int32)
    assert dataset.X.flags.c_contiguous


@pytest.mark.parametrize("seed", range(60))
def test_what_the_csv_module_writes_is_read_back(load_csv, seed):
    rng = random.Random(seed)
    separator = ",;\t|"[seed % 4]
    decimal = rng.choice(".,")
    words = ["red", "a,b", "c;d", 'say "hi"', "two\nlines", "O'Hara", "NA", "True", "x|y", "ñ€"]
    makers = [lambda: rng.choice(words), lambda: rng.uniform(-9, 9), lambda: rng.randrange(99)]
    columns = rng.choices(makers, k=rng.randint(1, 5))
    rows = [[*(make() for make in columns), rng.choice("pq")] for _ in range(rng.randint(3, 70))]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=rng.choice([0, 0, csv.QUOTE_ALL]))
    writer.writerow(f"column {i}" for i in range(len(columns) + 1))
    writer.writerows([str(cell).replace(".", decimal) for cell in row] for row in rows)
    assert rows_of(load_csv(text.getvalue())) == rows


def test_numbers_are_the_same_when_read_as_text(load_csv, monkeypatch):
    rng = np.random.default_rng(0)
    numbers = (rng.normal(size=500) * 10.0 ** rng.integers(-300, 300, 500)).tolist()
    cells = [*map(repr, numbers), "+1.", ".5", "1E3", "007", " 2 ", str(2**70)]
    content = "x,y\n" + "".join(f"{cell},a\n" for cell in cells)
    assert load_csv(content).X[0].tolist() == list(map(float, cells))
    monkeypatch.setattr(cutting, "number", lambda cell, decimal: None)
    assert load_csv(content).X[0].tolist() == list(map(float, cells))


@pytest.mark.parametrize(
    "values",
    [
        ["NA", "EU", "NA"],
        ["None", "Some", "null"],
        ["None", "NA", "None"],
    ],
)
def test_no_category_or_label_is_lost(load_csv, values):
    dataset = load_csv("x,y\n" + "".join(f"{value},{value}\n" for value in values))
    assert rows_of(dataset) == [[value, value] for value in values]


def test_a_word_after_many_empty_cells_makes_a_category(load_csv):
    assert load_csv("x,y\n" + ",a\n" * 99 + "True,b\nNA,b\n").categories == {"x": ["True", "NA"]}


@pytest.mark.parametrize("stray", ["1.2.3", "n.d.", "O", "#DIV/0!", "1_0", "True", "5 kg"])
@pytest.mark.parametrize("row", [0, 2, 5])
def test_one_stray_cell_is_an_error(load_csv, stray, row):
    rows = [f"{stray if i == row else i},a\n" for i in range(6)]
    with pytest.raises(InputError, match=f"line {row + 2}: column 'x' is numeric, but holds"):
        load_csv("x,y\n" + "".join(rows))


def test_numbers_among_words_are_categories_with_a_note(load_csv):
    dataset = load_csv("doors,y\n" + "2,a\n3,b\n4,a\n5more,b\n" * 5)
    assert dataset.categories == {"doors": ["2", "3", "4", "5more"]}
    assert "'5more'" in dataset.notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\f\f", "is empty"),
        ("\x1c\x1c\t\t\x1c", "line 1: the header names no column"),
        ("x,y\n", "has no rows"),
        ('{"a":1,"y":"b"}\n{"a":2,"y":"c"}\n', "is JSON"),
        ("cat 1:0.5 3:1\ndog 2:1 3:2\n", "is not LIBSVM's"),
        (b"a,b\0\0", "is not text"),
        ("x\n1\n2\n", "only the column 'x'"),
        ('x,y\n1,"a\n2,b\n3,"c\n4,d\n', "line 2: a cell opens with a quote"),
        ('x,y\n1,a\n2,"b\n3,c\n', "line 3: a cell opens with a quote"),
        ("x,z,y\n1,2,a\n\n1,b\n3,4,a\n", "line 4: expected 3 cells .* has 2"),
        ("x,z,y\n1,2,a,9\n1,2,b\n3,4,a\n", "line 2: expected 3 cells .* has 4"),
        ("u,v,y\nk,l,m,a\nn,o,p,b\n", "line 2: expected 3 cells .* has 4"),
        ('x,y\n"two\nlines",a\nword\nw,b\n', "line 4: expected 2 cells"),
        ('x,y\nu,a\n"v,b\nw,a\n', "line 3: a cell opens with a quote"),
        ("x,y\n1,a\n2,\n", "line 3: the row has no label"),
        ("x,y\n1,a\n2,?\n", "line 3: the row has no label"),
        ("x,y\n1,0\n2,NA\n3,1\n", "line 3: the row has no label"),
        ("Title\nx,z,x,y\n1,2,3,a\n", "line 2: 2 columns are named 'x'"),
        ("x,y\n1,a\nx,y\n2,b\n", "line 3: the row repeats the header"),
        ("x,y\n1,0.5\n2,1.7\n3,2.9\n", "'y' looks continuous"),
        ("x,y\n0,n.d.\n" + "".join(f"1,{i * 7}\n" for i in range(40)), "'y' looks continuous"),
        ('x,y\n"1,234",a\n"5,678",b\n', "line 2: .* holds '1,234'"),
        ("x\ty\n1,234\ta\n5,678\tb\n", "line 2: .* holds '1,234'"),
        ("x;z;y\n1,5;1.234;a\n2,5;5.678;b\n", "line 2: .* holds '1.234'"),
        ("x;z;y\n1.5;1,234;a\n2.5;5,678;b\n", "line 2: .* holds '1,234'"),
        ("x;y\n950;a\n1.250;b\n", "line 3: '1.250' in column 'x' may have thousands"),
        ("x;y\n950;a\n1,250;b\n", "line 3: '1,250' in column 'x' may have thousands"),
        ("x\ty\n-1.250\ta\n-9\tb\n", "line 2: '-1.250' in column 'x' may have thousands"),
        ("x,y\n" + "".join(f"{i},a\n-,b\n" for i in range(30)), "line 3: .* holds '-'"),
        ("x,y\n" + "".join(f"1,P{i}\n" for i in range(30)), "'y' differs in nearly every row"),
        ("x,y\n10%,a\n25%,b\n", "line 2: .* holds '10%'"),
    ],
)
def test_a_mistake_is_named_with_its_line(load_csv, content, message):
    with pytest.raises(InputError, match=rf"t\.csv.*{message}"):
        load_csv(content)


@pytest.mark.parametrize(
    "header", ["0,1,2", "2019,2020,y", "400.5,401.5,y", "x,z,spam", "# of legs,z,y"]
)
def test_unusual_names_are_still_a_header(load_csv, header):
    dataset = load_csv(f"{header}\n7,3,spam\n4,9,ham\n")
    assert [*dataset.features, dataset.class_name] == header.split(",")


def test_a_padded_title_is_skipped_above_mostly_empty_rows(load_csv):
    assert rows_of(load_csv("Title;\nx;y\n;a\n;b\n;b\n1;a\n"))[-1] == [1, "a"]


def test_equal_numbers_are_one_class(load_csv):
    dataset = load_csv("x,y\n1,1\n2,0.5\n3,1.0\n4,0.5\n")
    assert (dataset.labels, dataset.y.tolist()) == (["0.5", "1"], [1, 0, 1, 0])


def test_the_target_is_chosen_by_name(load_csv):
    assert rows_of(load_csv("y,x\na,1\nb,2\n", target="y")) == [[1, "a"], [2, "b"]]
    with pytest.raises(InputError, match=r"no column 'Class'; did you mean 'class'\?"):
        load_csv(CLEAN, target="Class")


def test_dropped_rows_leave_no_trace_in_the_codes(load_csv):
    dataset = load_csv("x,c,y\n,u,a\n1,v,b\n2,w,\n3,u,c\n", drop_missing=True)
    assert (dataset.categories, dataset.labels) == ({"c": ["u", "v"]}, ["b", "c"])
    assert dataset.X.tolist() == [[1, 3], [1, 0]]
    assert dataset.notes == [
        "Dropped 1 of 4 rows without a label, the first on line 4",
        "Dropped 1 of 3 rows with missing values, the first on line 2",
    ]
    with pytest.raises(InputError, match="no row is left"):
        load_csv("x,y\n,a\n", drop_missing=True)


@pytest.mark.parametrize(
    "content", ["x;y\n950;a\n1,2500;b\n", "x;y\n950,000;a\n1,250;b\n", "x,y\n950,a\n1.250,b\n"]
)
def test_three_decimals_are_read_where_they_cannot_be_thousands(load_csv, content):
    assert load_csv(content).X.tolist() == [[950, 1.25]]


def test_a_title_as_wide_as_the_table_is_skipped(load_csv):
    header, rows = "colour,y\n", "red,a\nblue,b\n" * 5
    for content in (f"Plants, by colour\n\n{header}{rows}", f"{header}\n{rows}"):
        dataset = load_csv(content)
        assert (dataset.features, rows_of(dataset)) == (
            ["colour"],
            [["red", "a"], ["blue", "b"]] * 5,
        )


@pytest.mark.parametrize(
    "content",
    [
        "5.1,3.5,a\n4.9,3.0,a\n",
        "5.1,rare\n4.9,a\n",
        "3,1,0\n4,2,1\n",
        "1,2,3\n4,2,3\n",
        "1.5,2,rare\n2.5,3,a\n",
        "x,o,won\no,o,won\nx,x,lost\n",
        "?,?,a\n1,2,b\n",
        "1,u,a\n9,v,b\n1,u,a\n",
        ",,a\n1,2,a\n",
        "u,v,w,0.5,rare\nk,l,m,2,a\n",
        "2021-01-01,a\n2021-01-02,b\n",
    ],
)
def test_a_first_row_of_data_is_no_header(load_csv, content):
    dataset = load_csv(content)
    assert (dataset.features[0], len(dataset.y)) == ("(column 1)", content.count("\n"))


def test_rows_of_letters_are_not_taken_for_oranges_header(load_csv):
    assert len(load_csv("a,b,y\nc,n,t\nc,,m\nd,d,t\n").y) == 3


def test_a_single_class_is_pointed_out(load_csv):
    assert "the same class" in load_csv("x,y\n1,a\n2,a\n").notes[0]


def test_a_cell_may_be_longer_than_a_block(load_csv):
    assert len(load_csv(f"x,y\n{'w' * 3_000_000},a\nv,b\n").categories["x"][1]) == 3_000_000
