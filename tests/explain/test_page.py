import csv
import json
import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from platform_plugins.cli import main

HEADINGS = [
    "error, round by round",
    "Edge and vote",
    "Margins",
    "features",
    "push",
    "hardest",
    "tree",
]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.pieces, self.attributes = [], [], []
        self.source = Path(path).read_text(encoding="utf-8")
        self.feed(self.source)
        self.text = " ".join(" ".join(self.pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.pieces.append(data)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", "")  # no Graphviz, nor any other program


def invoke(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def explain(*arguments, **hyperparameters):
    result = invoke("explain", *arguments, "--hyperparameters", json.dumps(hyperparameters))
    assert result.exit_code == 0, result.output
    page = Page("explanation.html")
    assert all(line in page.text for line in result.stdout.splitlines()[:-1])
    return page


def write_rows(name, rows):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def test_the_page_is_whole_and_stands_alone():
    page = explain("-m", "PluginAdaBoost", "-d", "breast-cancer")
    headings = re.findall("<h2>(.*)</h2>", page.source)
    assert all(word in heading for word, heading in zip(HEADINGS, headings, strict=False))
    assert page.tags.count("svg") == 4
    assert not {"script", "link", "img"} & set(page.tags)
    links = [value for key, value in page.attributes if key.endswith(("href", "src"))]
    ids = [value for key, value in page.attributes if key == "id"]
    assert len(ids) == len(set(ids))
    assert {link.removeprefix("#") for link in links} <= set(ids)
    for words in ("worst concave points <= 0.14235?", "class = malignant", "If an edge of"):
        assert words in page.text
    assert "vacuous" not in page.text


def test_a_vacuous_product_is_called_so():
    page = explain("-d", "digits", n_estimators=2000)
    for words in ("so it is vacuous", "product bound (vacuous)", "too weak", "margin bound"):
        assert words in page.text
    assert "If an edge" not in page.text


def test_the_held_out_score_is_that_of_runs_first_fold():
    arguments = "-m", "AdaBoost", "-d", "wine", "--discretize", "-f", "3", "--seeds", "5"
    invoke("run", *arguments, "-s", "log-loss", "-j", "1")
    [file] = Path("results").glob("results_*.json")
    score = json.loads(file.read_text())["results"][0]["scores_test"][0]
    assert f"Held-out log loss: {score:.4f}" in explain(*arguments, "-s", "log-loss").text


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([[1, "a"], [2, "b"]] * 5, "its tree is perfect"),
        ([[1, "a"], [1, "b"]] * 5, "is better than chance"),
        ([[1, "a"], [2, "a"]] * 5, "one class"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_an_early_stop_is_explained(rows, words):
    write_rows("data.csv", [["x", "y"], *rows])
    page = explain("-d", "data.csv")
    assert page.text.count(words) == 1
    assert "every row still has the weight" in page.text


def test_the_tuned_model_gives_its_out_of_fold_scores():
    page = explain("-m", "AdaBoostAuto", "-d", "tic-tac-toe", max_estimators=30)
    assert "AdaBoostAuto on tic-tac-toe" in page.text
    assert "Out of fold: accuracy" in page.text


@pytest.mark.parametrize("options", [[], ["--discretize"]])
def test_a_blend_has_margins_and_pushes_but_no_bounds(options):
    page = explain("-m", "AdaBoostAuto", "-d", "wine", *options, max_estimators=16)
    for words in (
        "no bound applies",
        "Margins",
        "push, in log odds",
        "The strongest",
        "least margin",
    ):
        assert words in page.text
    assert "Edge and vote" not in page.text


def test_any_boosted_model_has_bounds_but_no_trees():
    page = explain("-d", "iris", "--discretize", base_model="TAN", n_estimators=4)
    headings = " ".join(re.findall("<h2>(.*)</h2>", page.source))
    assert "Edge and vote Margins The hardest training rows This run" in headings


def test_pushes_are_drawn_over_categories_dates_and_gaps():
    rng = np.random.default_rng(0)
    cells = zip(rng.integers(2, size=200), rng.integers(1, 4, 200), rng.random(200), strict=True)
    rows = [
        [
            ["north", "south"][a],
            f"2024-05-0{b}",
            "" if c < 0.4 else "inf",
            "ny"[int(a + b + (c < 0.4) > 3)],
        ]
        for a, b, c in cells
    ]
    write_rows("data.csv", [["side", "day", "gappy", "class"], *rows])
    text = explain("-d", "data.csv").text
    section = text[text.index("How the leading features push") : text.index("The hardest")]
    for words in ("side", "north", "2024-05-02", "missing", "probability of class = y"):
        assert words in section


def test_a_mislabelled_row_is_listed_first_under_its_own_number():
    rows = [[number, "low" if number <= 50 else "high"] for number in range(1, 101)]
    rows[19][1] = "high"
    write_rows("data.csv", [["x", "y"], *rows])
    page = explain("-d", "data.csv", "--keep", "x", n_estimators=1)
    assert re.search(r"Predicted x 20 \S40.0 -1.000 high low 20 The rows", page.text)


def test_names_stay_text():
    header = ["<script>alert(1)</script>", r'$\frac{a$ "{{7*7}}"', "</table><img src=x>"]
    categories, labels = ["<i>a", "&amp;\x1b[31m\u202e"], ["</style>", "$a_b$"]
    cells = np.random.default_rng(0).integers(2, size=(60, 2))
    rows = [[categories[a], b, labels[a & b]] for a, b in cells]
    write_rows("<b>&.csv", [header, *rows])
    page = explain("-d", "<b>&.csv")
    assert not {"script", "img", "i"} & set(page.tags)
    assert not {"\x1b", "\u202e"} & set(page.source)
    for name in (*header, *labels, "<i>a", r"&amp;\x1b[31m\u202e", "AdaBoost on <b>&"):
        assert name in page.text


def test_hyperparameters_come_from_a_file_too():
    content = {"results": {"iris": {"hyperparameters": {"n_estimators": 7}}}}
    Path("tuned.json").write_text(json.dumps(content))
    invoke("explain", "-d", "iris", "--hyper-file", "tuned.json", "-o", "pages/iris.html")
    assert '"n_estimators": 7,' in Page("pages/iris.html").text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-m", "DecisionTree"], "DecisionTree is not one; choose -m AdaBoost"),
        (["-m", "SklearnAdaBoost"], "SklearnAdaBoost is not one"),
        (["-m", "Nothing"], "no model is named"),
        (["-o", "data.csv"], "must end in .html"),
        (["-f", "200"], "too few for 200 folds"),
        (["--hyperparameters", '{"depth": 2}'], "hyperparameter 'depth'"),
        (["--hyperparameters", '{"n_estimators": 2}', "--hyper-file", "x"], "only one of"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(arguments, message):
    result = invoke("explain", "-d", "iris", *arguments)
    assert result.exit_code != 0
    assert message in result.stderr
    assert not list(Path().iterdir())
