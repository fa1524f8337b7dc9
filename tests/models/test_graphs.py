"""Graphviz draws our graphs, and shows users' text as it was typed."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

from platform_plugins import AdaBoost, DecisionTree
from tests.models.fitting import fit
from tests.models.test_subclassing import Committee, Prior

pytestmark = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")

AS_TYPED = [
    'say "hi"',
    '"]; evil [label="x',
    "ends in \\",
    '\\"',
    "\\N \\G \\l \\n",
    "<b>bold</b>",
    "&amp; &#65; & &nbsp;",
    "{a|b} -> c:d; // e",
    "%3 größe 温度",
]


def drawn(lines):
    """The texts in the picture, by the kind of thing that they belong to."""
    source = "\n".join(lines).encode()
    result = subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True)
    assert result.returncode == 0, result.stderr
    texts = {"graph": [], "node": [], "edge": []}
    for group in ElementTree.fromstring(result.stdout).iterfind(".//{*}g[@class]"):
        own = [text.text.replace("\xa0", " ").strip() for text in group.iterfind("{*}text")]
        texts[group.get("class")].append("\n".join(own))
    return texts


def named(model, feature, className):
    return model.fit([[0, 1]], [0, 1], [feature], className, {feature: [0, 1], className: [0, 1]})


def test_a_tree_shows_its_tests_and_leaves():
    X = [[0, 0, 0, 1, 1, 1], [1, 2, np.nan, 1, 2, np.nan]]
    given = X, [0, 0, 1, 2, 3, 3], ["a", "b"], "c", {"a": [0, 1], "b": [], "c": [0, 1, 2, 3]}
    texts = drawn(DecisionTree().fit(*given).graph("Title"))
    captions = ["a = 0?", "b <= 1.5?", "b is not missing?"]
    captions += [f"c = {label}\n(share 1.000)" for label in range(4)]
    shares = [100, 50, 50, 33.3, 16.7, 16.7, 33.3]
    assert sorted(texts["node"]) == list(map("{}\n[{}% of rows]".format, captions, shares))
    assert (texts["graph"], sorted(texts["edge"])) == (["Title"], ["No"] * 3 + ["Yes"] * 3)


def test_an_ensemble_shows_each_rule_and_weight_feeding_the_vote():
    model = fit(AdaBoost(2), [[0, 1, np.nan, np.nan]], [0, 1, 2, 2], categorical=True)
    texts = drawn(model.graph("Title"))
    rules = [
        "\n".join([f"Tree {number}", *map(str.strip, member.show())])
        for number, member in enumerate(model.models, 1)
    ]
    assert "f0 is missing?" in rules[0]
    assert "f0 is missing? [100% of rows]\nYes: class = 2 (share 1.000) [50%" in min(texts["node"])
    without_rows = [re.sub(r" \[\S+% of rows]", "", text) for text in sorted(texts["node"])]
    assert without_rows == [*rules, "Weighted vote on class"]
    assert texts["edge"] == [f"weight {alpha:.4g}" for alpha in model.getEstimatorWeights()]


@pytest.mark.parametrize("text", AS_TYPED)
@pytest.mark.parametrize("Model", [DecisionTree, AdaBoost, Prior])
def test_names_and_titles_are_drawn_as_typed(Model, text):
    harmless = drawn(named(Model(), "x@", "y@").graph("@"))
    expected = {kind: [t.replace("@", text) for t in texts] for kind, texts in harmless.items()}
    assert drawn(named(Model(), f"x{text}", f"y{text}").graph(text)) == expected


@pytest.mark.parametrize(
    "character", ["\0", "\t", "\r", "\x1b", "\x85", "\udc80", "\uffff"], ids=ascii
)
@pytest.mark.parametrize("Model", [DecisionTree, Committee])
def test_what_cannot_be_drawn_becomes_a_space(Model, character):
    assert drawn(named(Model(), "x", "y").graph(f"a{character}b\nc"))["graph"] == ["a b\nc"]


def test_a_title_may_be_longer_than_a_graphviz_string():
    title = "温度 & " * 3000 + "end"
    assert drawn(named(DecisionTree(), "x", "y").graph(title))["graph"] == [title]
