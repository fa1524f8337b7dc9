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


def test_a_single_column_is_a_table(write):
    table = read_table(write("t.csv", "size\n1.5\n\n2\n"), ["size"], {})
    assert table.X.tolist() == [[1.5, 2]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Size,code\n1,1\n", r"no column 'size'; did you mean 'Size'\?"),
        ("size,code\nbig,1\nsmall,2\n", "line 2: column 'size' is numeric, but holds 'big'"),
    ],
)
def test_a_mismatch_is_named(write, content, message):
    with pytest.raises(InputError, match=message):
        read_table(write("t.csv", content), FEATURES, CATEGORIES)
