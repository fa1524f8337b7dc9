import numpy as np
import pytest

from platform_plugins.datasets import read_table
from platform_plugins.errors import InputError

FEATURES, CATEGORIES = ["size", "code"], {"code": ["01", "1", "2"]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", "code,size\n1,0.5\n01,\n9,2\n2.0,3\nNA,4\n"),
        ("t.csv", "size;y;code;id\n0,5;;1;a\n?;;01;b\n2;;9;c\n3;;2,0;d\n4;;;e\n"),
        (
            "t.arff",
            "@attribute size string\n@attribute code real\n@attribute y {a}\n@data\n"
            "0.5,1,?\n?,01,?\n2,9,?\n3,2,?\n4,?,?\n",
        ),
    ],
)
def test_columns_are_matched_by_name_and_coded_as_the_model_knows_them(write, name, content):
    table = read_table(write(name, content), FEATURES, CATEGORIES)
    np.testing.assert_array_equal(table.X, [[0.5, np.nan, 2, 3, 4], [1, 0, 3, 2, np.nan]])
    assert table.notes == ["Column 'code' has new values: '9'"]


@pytest.mark.parametrize(
    ("content", "sizes"),
    [
        ("size\n1.5\n\n2\n\n", [1.5, np.nan, 2]),
        ('SIZE\n""\n1,5\n', [np.nan, 1.5]),
        ("Size,size\n1,2\n,\n\n3,4\n,\n", [2, np.nan, 4, np.nan]),
        ("size\tn\n\t\n1\t2\n", [np.nan, 1]),
        ("Sizes\n\nsize;n\n1,250;0,5\n", [1.25]),
        ("size\n1970-01-02\n", [86_400]),
    ],
)
def test_each_row_of_data_is_a_row(write, content, sizes):
    np.testing.assert_array_equal(read_table(write("t.csv", content), ["size"], {}).X, [sizes])


def test_kept_columns_are_copied_as_text(write, predict):
    new = write("new.csv", 'id,x\n007,1.0\n,9\n"=a,b",\n')
    rows = predict(write("t.csv", "x,y\n1,a\n9,b\n"), new, "--keep", "id", "--keep", "x")
    assert [row[:3] for row in rows[:3]] == [["id", "x", "y"], ["007", "1.0", "a"], ["", "9", "b"]]
    assert rows[3][:2] == ["'=a,b", ""]


@pytest.mark.parametrize("cell", ["5.200\tu", "5,200;u"])
def test_the_model_tells_whether_three_decimals_are_in_doubt(write, command, predict, cell):
    new = write("new.csv", f"x{cell[5]}n\n{cell}\n")
    assert predict(write("t.csv", "x,y\n1,a\n9,b\n"), new)[1][0] == "b"
    command("train", write("t.csv", "x,y\n1000,a\n9000,b\n"), "-o", "model", "-m", "DecisionTree")
    assert "may have thousands" in command("predict", "model", new, status=1).stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Size,SIZE,code\n1,1,1\n", "no column 'size'"),
        ("1.5,1\n2.5,2\n", "has no header"),
        ("size,code\nbig,1\nsmall,2\n", "line 2: column 'size' is numeric, but holds 'big'"),
    ],
)
def test_a_mismatch_is_named(write, content, message):
    with pytest.raises(InputError, match=message):
        read_table(write("t.csv", content), FEATURES, CATEGORIES)
