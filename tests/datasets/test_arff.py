import re

import pytest

from platform_plugins.datasets import Catalogue, WorkspaceSettings
from platform_plugins.errors import InputError
from tests.datasets.contents import rows_of
from tests.shared_data import SHARED_DATA, needs_shared_data

HEADER = "@relation t\n@attribute x real\n@attribute c {u,v}\n@attribute y {a,b}\n@data\n"

UNTIDY = r"""% it's a comment, and no @data follows yet
@Attribute 'x y' INTEGER [0,9]
@ATTRIBUTE "word" string % the rest
@attribute c{ 'a,b' , '?',
   '', 50%}
@attribute when date "yyyy-MM-dd"
@attribute y {no,yes}
 @DATA % rows
 1 , 'it\'s' , 'a,b' , "2020-01-01" , yes % don't read, this
% nor this
?,"5 % {x}",'?',?,no

'3',O'Hara,'',2020-01-01,'yes'
4,NA,50%,?,no
{0 5, 1 'two words', 3 ?, 4 yes}
{1 ?,2 '?',3 ?}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_untidy_file_keeps_every_row_and_value(load_arff, encoding):
    dataset = load_arff(UNTIDY.replace("\n", "\r\n").encode(encoding))
    assert dataset.features == ["x y", "word", "c", "when"]
    assert not dataset.notes
    assert rows_of(dataset) == [
        [1, "it's", "a,b", "2020-01-01", "yes"],
        [None, "5 % {x}", "?", None, "no"],
        [3, "O'Hara", "", "2020-01-01", "yes"],
        [4, "NA", "50%", None, "no"],
        [5, "two words", "a,b", None, "yes"],
        [0, None, "?", None, "no"],
    ]


def test_codes_follow_the_values_and_not_the_declaration(load_arff):
    dataset = load_arff(HEADER + "1,v,b\n2,w,a\n")
    assert (dataset.categories, dataset.labels) == ({"c": ["v", "w"]}, ["a", "b"])
    assert dataset.notes == ["Column 'c' holds values that are not declared: 'w'"]


def test_nominal_digits_are_categories(load_arff):
    dataset = load_arff("@attribute x {1,01}\n@attribute y {0.1,.1}\n@data\n1,0.1\n01,.1\n")
    assert rows_of(dataset) == [["1", "0.1"], ["01", ".1"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,y\n1,a\n", "no @data line"),
        ("@data\n1,a\n", "declares no @attribute"),
        (HEADER, "has no rows"),
        ("@attribute x y real\n@data\n", "line 1: .* a name with spaces needs quotes"),
        ("@attribute bag relational\n@data\n", "line 1: the type of 'bag'"),
        ("\n@atribute x real\n@data\n", "line 2: expected @attribute NAME TYPE"),
        ("@attribute '' real\n@data\n", "line 1: expected @attribute NAME TYPE"),
        ("@attribute x real\n@attribute 'x' real\n@data\n", "line 2: .* also on line 1"),
        (HEADER + "1,u,a\n% note\n1,u\n", "line 8: expected 3 cells"),
        (HEADER + "1.5abc,u,a\n", "line 6: column 'x' is numeric, but holds '1.5abc'"),
        (HEADER + "1,u,a\n1,'u,a\n2,v',b\n", "line 7: a cell opens with a quote"),
        (HEADER + "1,u,?\n", "line 6: the row has no label"),
        (HEADER + "{0 1\n", "line 6: a sparse row must end with }"),
        (HEADER + "{0 1,0 2}\n", "line 6: .* used once"),
        (HEADER + "{-1 1}\n", "line 6: expected an index from 0 to 2"),
        (HEADER + f"{{{2**40} 1}}\n", "line 6: expected an index from 0 to 2"),
        (HEADER + f"{{{'9' * 5000} 1}}\n", "line 6: expected an index from 0 to 2"),
        ("@attribute x real\n@attribute y real\n@data\n1,.1\n2,.2\n3,.3\n", "looks continuous"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_mistake_is_named_with_its_line(load_arff, content, message):
    with pytest.raises(InputError, match=rf"t\.arff.*{message}"):
        load_arff(content)


@needs_shared_data
def test_public_files_load_with_all_their_rows():
    paths = sorted((SHARED_DATA / "arff").glob("*.arff"))
    assert len(paths) >= 27
    for path in paths:
        header, data = re.split(r"(?im)^@data", path.read_text("latin-1"))
        rows = [row for row in map(str.strip, data.split("\n")) if row and row[0] != "%"]
        target = "A.A8" if path.stem == "enron-sparse" else None
        dataset = Catalogue(".", WorkspaceSettings()).load(path, target)
        features = len(re.findall(r"(?im)^@attribute", header)) - 1 - len(dataset.notes)
        assert dataset.X.shape == (features, len(rows))
        missing = sum(cell.strip() == "?" for row in rows for cell in row.split(","))
        assert (dataset.X != dataset.X).sum() == missing
        assert bool(dataset.notes) == (path.stem in ("splice", "zoo"))  # which name their rows
