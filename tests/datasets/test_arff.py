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
        [1, "it's", "a,b", 1577836800, "yes"],
        [None, "5 % {x}", "?", None, "no"],
        [3, "O'Hara", "", 1577836800, "yes"],
        [4, "NA", "50%", None, "no"],
        [5, "two words", "a,b", None, "yes"],
        [0, None, "?", None, "no"],
    ]


def test_codes_follow_the_values_and_not_the_declaration(load_arff):
    dataset = load_arff(HEADER + "1,v,b\n2,w,a\n")
    assert (dataset.categories, dataset.labels) == ({"c": ["v", "w"]}, ["a", "b"])
    assert dataset.notes == ["Column 'c' holds values that are not declared: 'w'"]


@pytest.mark.parametrize(
    ("row", "word"),
    [
        ("1 w a", "w"),
        (",1,,\tw ,a,", "w"),
        ("1,w,a%comment, 'open", "w"),
        ("1,'w''a'", "w"),
        ("1,w,a {1.0}", "w"),
        ("{0 1 1 w}, {1}", "w"),
        ("{0,1,1,' w'}", " w"),
        (r"1,'\t\n\r\101\%\\\'',a", "\t\n\rA%\\'"),
        (r'1,"it\'s {2} \"%",a'.replace("\\'", "'"), "it's {2} \"%"),
        (r"1,C:\new,a", r"C:\new"),
        ("1,two words,a", "two words"),
    ],
)
def test_a_row_is_cut_as_weka_cuts_it(load_arff, row, word):
    header = "@attribute x real {2}\n@attribute w string\n@attribute y {a b}\n@data\n"
    dataset = load_arff(f"{header}{row}\n2,v,b")
    assert (rows_of(dataset), dataset.notes) == ([[1, word, "a"], [2, "v", "b"]], [])


@pytest.mark.parametrize(
    ("layout", "cell", "seconds"),
    [
        ("", "1970-01-01T00:00:05", 5),
        ("dd/MM/yyyy", "02/01/1970", 86_400),
        ("MM/dd/yyyy", "01/02/1970", 86_400),
        ("yyyyMMdd", "19700102", 86_400),
        ("yyyy", "1971", 365 * 86_400),
        ("\"d MMM yy 'at' h:mm a Z\"", "'1 Jan 70 at 1:01 AM +0100'", 60),
    ],
)
def test_a_date_is_read_in_its_declared_layout(load_arff, layout, cell, seconds):
    content = f"@attribute t date {layout}\n@attribute y {{a}}\n@data\n{cell},a\n?,a\n"
    assert rows_of(load_arff(content)) == [[seconds, "a"], [None, "a"]]


def test_nominal_digits_are_categories(load_arff):
    dataset = load_arff("@attribute x {1,01}\n@attribute y {0.1,.1}\n@data\n1,0.1\n01,.1\n")
    assert rows_of(dataset) == [["1", "0.1"], ["01", ".1"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("@relation t\n1,a\n", "no @data line"),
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
        (HEADER + "1,u,a\n{0 1}, {0.5}\n", "line 7: the row has a weight"),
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
        features = len(re.findall(r"(?im)^@attribute", header)) - 1
        features -= {"splice": 1, "zoo": 1, "enron-sparse": 52}.get(path.stem, 0)
        assert dataset.X.shape == (features, len(rows))
        missing = sum(cell.strip() == "?" for row in rows for cell in row.split(","))
        assert (dataset.X != dataset.X).sum() == missing
        assert all(note.startswith("Left out") for note in dataset.notes)
