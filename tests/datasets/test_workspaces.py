import json
from pathlib import Path

import numpy as np
import pytest

from platform_plugins.datasets import Catalogue, WorkspaceSettings
from platform_plugins.errors import InputError
from tests.datasets.contents import rows_of
from tests.shared_data import SHARED_DATA, needs_shared_data

GOLDEN = Path(__file__).parents[2] / "conformance" / "golden" / "workspace"
ARFF = """@attribute x real
@attribute y {1,2,"b"}
@attribute c {u,v,w}
@attribute n real
@data
?,2,w,1
0.1,1,u,3.9
0.2,"b",v,1.2
0.3,'2',w,?
"""


def arff_workspace(line, content=ARFF):
    return {"datasets/all.txt": line, "datasets/t.arff": content}


@pytest.mark.parametrize(
    ("folder", "results"),
    [
        (GOLDEN, "recorded"),
        pytest.param(SHARED_DATA / "platform", "recorded/accuracy", marks=needs_shared_data),
    ],
)
def test_names_sizes_and_classes_are_those_that_the_platform_recorded(folder, results):
    catalogue = Catalogue(folder, WorkspaceSettings())
    recorded = json.loads(next((folder / results).glob("results_*_TAN_*")).read_text())["results"]
    assert catalogue.names() == [result["dataset"] for result in recorded]
    for result in recorded:
        dataset = catalogue.load(result["dataset"])
        assert dataset.X.shape == (result["features"], result["samples"])
        matrices = result["confusion_matrices"]
        assert dataset.labels == list(matrices[0])
        tested = [sum(sum(matrix[label]) for matrix in matrices) for label in dataset.labels]
        assert np.bincount(dataset.y).tolist() == tested


def test_rows_with_missing_values_are_kept_and_values_are_float32(catalogue):
    dataset = catalogue(arff_workspace("t;y;[0]")).load("t")
    assert rows_of(dataset) == [
        [None, "w", "1", "Class 2"],
        [float(np.float32(0.1)), "u", "3", "Class 1"],
        [float(np.float32(0.2)), "v", "1", '"b"'],
        [float(np.float32(0.3)), "w", None, "Class 2"],
    ]
    assert dataset.states() == {"x": [], "c": [0, 1, 2], "n": [0, 1, 2, 3], "y": [0, 1, 2]}
    assert "fractions are cut off: 'n'" in dataset.notes[0]


def test_drop_missing_gives_the_platforms_rows_and_codes(catalogue):
    content = ARFF + "{0 1,1 2}\n1,2,why?,1\n1,1,'?',0\n"
    dataset = catalogue(arff_workspace("t;y;[0]", content)).load("t", drop_missing=True)
    assert dataset.X[1:].tolist() == [[0, 1, 2], [3, 1, 0]]
    assert dataset.categories["c"] == ["u", "v", "?"]
    assert (dataset.labels, dataset.y.tolist()) == (["Class 1", '"b"'], [0, 1, 0])


def test_a_nominal_feature_that_the_catalogue_calls_numeric_is_its_codes(catalogue):
    dataset = catalogue(arff_workspace("t;y")).load("t")
    assert (dataset.categories, dataset.X[1].tolist()) == ({}, [0, 1, 2, 0])
    assert "nominal features numeric" in dataset.notes[0]


def test_negative_and_huge_categories_get_small_codes_in_the_same_order(catalogue):
    content = f"@attribute x real\n@attribute y {{a}}\n@data\n{2**40},a\n-3.7,a\n-0.5,a\n0.5,a\n"
    dataset = catalogue(arff_workspace("t;y;none", content)).load("t")
    assert dataset.X.tolist() == [[2, 0, 1, 1]]
    assert dataset.categories == {"x": ["-3", "0", str(2**40)]}


def test_the_catalogue_is_read_as_people_type_it(catalogue):
    lines = "# name;class\r\n\r\n Zoo ; y ; ALL \r\nt;y;[ 0, 2 ];\r\n;;\r\nAbc\r\nAbc\r\n"
    workspace = catalogue(arff_workspace(lines.encode("utf-16")))
    assert workspace.names() == ["Abc", "t", "Zoo"]
    assert list(workspace.load("t").categories) == ["c"]


def test_the_catalogue_comes_before_the_built_in_sets(catalogue):
    workspace = catalogue({"datasets/all.txt": "iris;y", "datasets/iris.arff": ARFF})
    assert workspace.names() == ["iris"]
    assert (len(workspace.load("iris").y), len(workspace.load("wine").y)) == (4, 178)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("\nt;y;all;more", "all.txt, line 2: expected name;class;numeric"),
        ("t,y,all", "all.txt, line 1: expected name;class;numeric"),
        ("t\ty", "all.txt, line 1: expected name;class;numeric"),
        ("t.arff;y", "all.txt, line 1: give the name 't.arff' without its ending"),
        (";y", "all.txt, line 1: expected name;class;numeric"),
        ("t;y;0,1", "all.txt, line 1: the numeric features must be"),
        ("t;y;[-1]", "all.txt, line 1: the numeric features must be"),
        (f"t;y;[{2**40}]", "all.txt, line 1: 't' has features 0 to 2"),
        ("t;Y", r"all.txt, line 1: t.arff has no class 'Y'; did you mean 'y'\?"),
        ("t;y\nt;c", "all.txt, line 2: 't' is listed differently on line 1"),
        ("tt;y", r"'t' is neither a data set nor a file; did you mean 'tt'\?"),
    ],
)
def test_a_mistake_in_the_catalogue_is_named(catalogue, lines, message):
    with pytest.raises(InputError, match=message):
        catalogue(arff_workspace(lines)).load("t")


def test_other_mistakes_in_a_workspace_are_named(catalogue):
    with pytest.raises(InputError, match="lists no Arff data sets"):
        catalogue(arff_workspace("# nothing")).names()
    with pytest.raises(InputError, match=r"gone\.arff: cannot be read"):
        catalogue(arff_workspace("gone")).load("gone")
    with pytest.raises(InputError, match="the class of 't' is 'y'"):
        catalogue(arff_workspace("t;y")).load("t", target="c")
    with pytest.raises(InputError, match=r"line 7: .* too large for the platform's float32"):
        catalogue(arff_workspace("t;y", ARFF.replace("0.1", "1e39"))).load("t")
    with pytest.raises(InputError, match="needs csv_json_path"):
        catalogue({".env": "source_data=CsvJSON"}).names()


def surcov(label):
    return {
        ".env": "source_data=Surcov",
        "datasets/all.txt": "t;y;[0]",
        "datasets/t.csv": f"x,n,y\n0.5,2,{label}\n1.5,1,0\n",
    }


def tanveer(label):
    return {
        ".env": "source_data=Tanveer",
        "data/all.txt": "t;y;[0]",
        "data/t_R.dat": f"\tx\tn\ty\n1\t0.5  2\t{label}\n2 1.5\t1 0 \n",
    }


@pytest.mark.parametrize("source", [surcov, tanveer])
def test_an_integer_label_is_the_class_code(catalogue, source):
    dataset = catalogue(source(2)).load("t")
    assert dataset.X.tolist() == [[0.5, 1.5], [2, 1]]
    assert (dataset.y.tolist(), dataset.labels) == ([2, 0], ["0", "1", "2"])
    assert dataset.states() == {"x": [], "n": [0, 1, 2], "y": [0, 1, 2]}


@pytest.mark.parametrize("source", [surcov, tanveer])
@pytest.mark.parametrize(
    ("label", "message"),
    [
        (-1, "line 2: the class code must be a whole number"),
        (0.5, "line 2: the class code must be a whole number"),
        ("yes", "line 2: column 'y' is numeric"),
        ("?", "line 2: the row has no label"),
        (2**40, "more than the limit"),
        (1e300, "more than the limit"),
    ],
)
def test_a_bad_class_code_is_refused(catalogue, source, label, message):
    with pytest.raises(InputError, match=message):
        catalogue(source(label)).load("t")


def csv_json(rows):
    return {
        ".env": "source_data=CsvJSON\ncsv_json_path=sets",
        "sets/t_metadata.json": '{"target_name": "kind", "feature_types": {"numeric": ["x"]}}',
        "sets/t.csv": "before,x,after,y\n" + rows,
    }


def test_csv_json_takes_kinds_from_the_metadata(catalogue):
    workspace = catalogue(csv_json("7,1.5,?,1\n3,,,0\n"))
    dataset = workspace.load("t")
    assert (workspace.names(), dataset.class_name) == (["t"], "kind")
    assert rows_of(dataset) == [["7", 1.5, "?", "1"], ["3", None, None, "0"]]


def test_csv_json_drops_and_codes_as_the_platform_does(catalogue):
    workspace = catalogue(csv_json("p,1,,a\nq,bad,r,b\ns,2,?,c\nshort,1\nq,3,r,b\n"))
    dataset = workspace.load("t", drop_missing=True)
    assert dataset.X.tolist() == [[1, 0], [2, 3], [0, 1]]  # q took its code before "bad" was met
    assert rows_of(dataset) == [["s", 2, "?", "c"], ["q", 3, "r", "b"]]
    with pytest.raises(InputError, match="line 5: expected 4 cells"):
        workspace.load("t")
