"""Which column is the class, and what each cell stands for."""

import numpy as np
import pytest

from platform_plugins.errors import InputError
from platform_plugins.harness.folds import stratified_k_fold
from tests.datasets.contents import rows_of

DAY = 86_400


def column(*cells):
    return "x,y\n" + "".join(f'"{cell}",a\n' for cell in cells)


@pytest.mark.parametrize(
    ("header", "options", "taken", "is_guess"),
    [
        ("a,b,c", {}, "c", True),
        ("CLASS,b,c", {}, "CLASS", False),
        ("class,b,c", {"target": "b"}, "b", False),
        ("a,b,c", {"target": "1"}, "a", False),
        ("a,b,1", {"target": "1"}, "1", False),
        ("a,b,c", {"drop": ["c"]}, "b", True),
        ("a,b,c", {"group": "c"}, "b", True),
    ],
)
def test_the_class_is_chosen_or_called_class_or_last(load_csv, header, options, taken, is_guess):
    dataset = load_csv(f"{header}\n7,8,9\n5,4,6\n", **options)
    assert (dataset.class_name, dataset.is_class_guessed) == (taken, is_guess)


def test_folds_and_result_files_keep_the_order_of_first_appearance(load_csv, run):
    labels, y = ["pear", "apple", "fig"], np.repeat(np.arange(3, dtype=np.int32), [7, 9, 8])
    dataset = load_csv("x,y\n" + "".join(f"{i % 4},{labels[code]}\n" for i, code in enumerate(y)))
    assert dataset.labels == sorted(labels)
    folds = stratified_k_fold(y, 5, 271)
    for fold, matrix in enumerate(run("t.csv")["confusion_matrices"]):
        assert list(matrix) == labels
        assert list(map(sum, matrix.values())) == np.bincount(y[folds.test(fold)]).tolist()


def test_a_likelier_class_is_pointed_out(load_csv):
    assert "--target can choose 'Label'" in load_csv("x,Label,remark\n1,a,ok\n2,b,odd\n").notes[0]
    assert "'(column 1)' holds words" in load_csv("T,2,8\nI,5,9\nT,4,8\n").notes[-1]


@pytest.mark.parametrize(
    "line",
    [
        "run -m DecisionTree -d t.csv",
        "grid -m DecisionTree --nested 2 -d t.csv",
        "explain -d t.csv",
        "train t.csv -o model -m DecisionTree",
    ],
)
def test_every_command_takes_the_options_and_says_which_class_it_took(write, command, line):
    write(
        "t.csv",
        "n,x,c,kind,p\n" + "".join(f"{i},{i % 7},{i % 3},{i // 20},p{i % 9}\n" for i in range(40)),
    )
    write("grid/grid_PluginDecisionTree_input.json", '{"all": [{"max_depth": [1, 2]}]}')
    assert "--drop" in command(*line.split(), "--group=p", status=1).stderr
    options = "--drop=n", "--categorical=c", "--group=p"
    assert "The class is 'kind', the last column" in command(*line.split(), *options).stderr


def test_rows_without_a_label_are_left_out_unless_the_class_is_a_guess(load_csv):
    rows = "1,a\n2,\n3,?\n4,b\n"
    for dataset in load_csv(f"x,class\n{rows}"), load_csv(f"x,y\n{rows}", target="y"):
        assert rows_of(dataset) == [[1, "a"], [4, "b"]]
        assert dataset.notes == ["Dropped 2 of 4 rows without a label, the first on line 3"]
    with pytest.raises(InputError, match=r"line 3: .* last column, 'y'.* --target"):
        load_csv(f"x,y\n{rows}")


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        (["1", "1.0", "2", "NA"], [1, 2]),
        (["1", "01", "1.00", "1e0"], ["01", "1", "1.00", "1e0"]),
        (["2.0", "10.0"], [2.0, 10.0]),
        (["007", "8"], ["007", "8"]),
        (["+1", "-1"], [-1, 1]),
        ([2**70, 2**70 + 1], [2**70, 2**70 + 1]),
        ([f"{2**70}.0", f"{2**70 + 1}.0"], [f"{2**70}.0", f"{2**70 + 1}.0"]),
        (["true", "TRUE", "False", "null"], [False, True]),
        (["Yes", "yes", "NO"], ["NO", "Yes"]),
        (["yes", "no", "NA"], ["no", "yes"]),
        (["a", "A"], ["A", "a"]),
        (["NA", "EU", "AS"], ["AS", "EU", "NA"]),
        (["None", "Mild", "Severe"], ["Mild", "None", "Severe"]),
        (["Aa", "AA", "None"], ["AA", "Aa", "None"]),
        (["e\u0301", "é", " é"], ["é"]),
    ],
)
def test_labels_merge_only_where_they_are_one(load_csv, cells, classes):
    found = load_csv(
        "x,class\n" + "".join(f"1,{cell}\n" for cell in cells * 5)
    ).schema.classes.tolist()
    assert (found, list(map(type, found))) == (classes, list(map(type, classes)))


@pytest.mark.parametrize(
    ("cells", "categories"),
    [
        (["true", "TRUE", "False"], ["False", "True"]),
        (["e\u0301", "é", "e"], ["e", "é"]),
        (["O\u2019Hara\xa0Bay", "O'Hara Bay"], ["O'Hara Bay"]),
        (["Red", "red", "RED", "red", "red.", "blue"], ["blue", "red"]),
        (["New  York", "new york", "New York", "New York\u200b"], ["New York"]),
        (["AABB", "AaBb", "aabb"], ["AABB", "AaBb", "aabb"]),
        (["1", "1.0", "few", "many", "most"], ["1", "few", "many", "most"]),
        (["36 months", "60 months"], ["36 months", "60 months"]),
        (["1.2.10", "1.10.2"], ["1.10.2", "1.2.10"]),
        (["2011-12", "2012-13", "2013-14"], ["2011-12", "2012-13", "2013-14"]),
        (["10-19", "20-29"], ["10-19", "20-29"]),
    ],
)
def test_a_categorys_spellings_are_one(load_csv, cells, categories):
    assert load_csv(column(*cells)).categories == {"x": categories}


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        (["1970-01-02", "", "NA", "1969-12-31"], [DAY, None, None, -DAY]),
        (["", "1970-01-01T00:00:01.5", "1970-01-01 01:00"], [None, 1.5, 3600]),
        (["1970-01-01T01:00:00+01:00", "1970-01-01T00:00:09Z"], [0, 9]),
        (["1970-01-01 00:00:01 UTC", "19700101T0001", "1970-01-01 01:00 +0100"], [1, 60, 0]),
        (["1970-02", "1970-01"], [31 * DAY, 0]),
        (["1970-W02-1", "1970-W02"], [4 * DAY, 4 * DAY]),
        (["Feb-1970", "Jan 1970"], [31 * DAY, 0]),
        (["01.01.70", "02.02.70"], [0, 32 * DAY]),
        (["9:30", "10:00:01"], [34_200, 36_001]),
        (["1970/1/2"], [DAY]),
        (["02/01/1970", "13/01/1970 00:01"], [DAY, 12 * DAY + 60]),
        (["1/2/70", "1/13/70 1:00 PM"], [DAY, 12 * DAY + 13 * 3600]),
        (["01.01.1970", "02.02.1970"], [0, 32 * DAY]),
        (["2-Jan-70", "1-Feb-70"], [DAY, 31 * DAY]),
        (["January 2, 1970", "May 1, 1970"], [DAY, 120 * DAY]),
    ],
)
def test_dates_and_times_are_seconds(load_csv, cells, seconds):
    assert [row[0] for row in rows_of(load_csv(column(*cells)))] == seconds


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/01/2021", "01/02/2021"], "line 3: .* '01/02/2021' could be either way round"),
        (["03-04-21"], "line 2: .* could be either way round"),
        (["m", "M", "f"], "differ only in letter case, 'm' and 'M'"),
        (["3.4.2021"], "line 2: .* could be either way round"),
        (["13/01/2021", "01/13/2021"], "more than one layout"),
        (["2021-01-01", "2021-01-02", "soon"], "line 4: column 'x' has dates, but holds 'soon'"),
        (["2021-01-01", "2021-02-30", "2021-01-02"], "line 3: .* holds '2021-02-30'"),
    ],
)
def test_doubtful_cells_are_refused_until_an_option_settles_them(load_csv, cells, message):
    with pytest.raises(InputError, match=f"{message}.*--categorical"):
        load_csv(column(*cells))
    assert load_csv(column(*cells), categorical=["x"]).categories == {"x": sorted(cells)}


@pytest.mark.parametrize(
    "cells",
    [("1,234.5", "-2,000", "7"), ("1 234.5", "-2 000", "7"), ("1234.5", "\u22122000", "\uff17")],
)
def test_numbers_are_read_in_any_dress_that_leaves_no_doubt(load_csv, cells):
    assert load_csv(column(*cells)).X.tolist() == [[1234.5, -2000, 7]]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (lambda i: i or "n.d.", "holds 'n.d.'"),
        ("{} cm".format, "holds '0 cm'"),
        ("${}".format, r"holds '\$0'"),
        (lambda i: f"{i % 12 + 1}/{i // 12 + 1}/2020", "either way round"),
    ],
)
def test_flawed_measurements_are_refused_and_not_taken_for_names(load_csv, cell, message):
    with pytest.raises(InputError, match=message):
        load_csv("x,z,y\n" + "".join(f"{cell(i)},1,{i % 2}\n" for i in range(40)))


@pytest.mark.parametrize("mark", ["NA", "nan", "#N/A", "NULL"])
def test_a_mark_among_word_labels_stops_until_an_option_settles_it(load_csv, mark):
    content = f"x,class\n1,CAT\n2,DOG\n3,{mark}\n"
    with pytest.raises(
        InputError, match=r"line 4: .* missing label.*--categorical.*--drop-missing"
    ):
        load_csv(content)
    assert load_csv(content, categorical=["class"]).labels == sorted(["CAT", "DOG", mark])
    assert rows_of(load_csv(content, drop_missing=True)) == [[1, "CAT"], [2, "DOG"]]


@pytest.mark.parametrize("pair", [("Cat", "cat"), (">50K", ">50K."), ("cat", "\uff43at")])
def test_labels_that_may_be_one_are_neither_merged_nor_split_unasked(load_csv, pair):
    content = "x,class\n1,{}\n2,dog\n3,{}\n".format(*pair)
    with pytest.raises(InputError, match=r"line 4: the labels .* may be one class.*--categorical"):
        load_csv(content)
    assert load_csv(content, categorical=["class"]).labels == sorted([*pair, "dog"])


def test_a_model_knows_its_words_in_any_letter_case(write, predict):
    training = write("t.csv", "c,y\n" + "red,a\nblue,b\ngreen,c\n" * 3)
    rows = predict(training, write("new.csv", "c\nRed\nBLUE\nGreen\n"))
    assert [row[0] for row in rows[1:]] == ["a", "b", "c"]


def test_a_lone_column_gives_no_sign_of_a_decimal_comma(write, command):
    command("train", write("t.csv", "c,y\n" + "10,a\n90,b\n" * 3), "-o", "m", "-m", "DecisionTree")
    assert "'1,200'" in command("predict", "m", write("n.csv", "c\n1,200\n"), status=1).stderr


def test_a_row_without_a_label_leaves_no_trace_in_the_kinds(load_csv):
    assert rows_of(load_csv("x,class\ncm,\n1,a\n2,b\nTotal,\n")) == [[1, "a"], [2, "b"]]


def test_chosen_categories_keep_their_spelling_and_sort_as_numbers(load_csv):
    assert load_csv(column("red", "Red"), categorical=["x"]).categories == {"x": ["Red", "red"]}
    assert load_csv(column(10, 9, "9.0", "NA"), categorical=["x"]).categories == {"x": ["9", "10"]}
    assert load_csv(column("01", 1), categorical=["x"]).categories == {"x": ["01", "1"]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drop": ["xx"]}, r"no column 'xx'; did you mean 'x'\?"),
        ({"drop": ["x"], "keep": ["1"]}, "'x' cannot be both dropped and kept"),
        ({"target": "y", "group": "y"}, "'y' is the class"),
        ({"drop": ["x", "t"]}, "has only the column 'y'"),
        ({"drop": ["x", "t", "y"]}, "no column left"),
        ({"order_by": "x"}, "line 3: the row has nothing in 'x' to be ordered by"),
        ({"order_by": "t"}, "'t' must hold numbers or dates"),
    ],
)
def test_a_mistaken_option_is_named(load_csv, options, message):
    with pytest.raises(InputError, match=message):
        load_csv("x,t,y\n1,u,a\n,v,b\n", **options)


def test_a_named_data_sets_columns_are_fixed(catalogue):
    with pytest.raises(InputError, match="only in a file given by its path"):
        catalogue({}).load("iris", group="class")
