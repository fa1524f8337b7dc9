"""The plugin in examples/ installs, is found, keeps the contract and is really naive Bayes."""

import json
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.naive_bayes import CategoricalNB

from platform_plugins import InputError, Smoothing
from tests.plugins.authoring import run_command

EXAMPLE = Path(__file__).parents[2] / "examples" / "naive-bayes"
MODULE = EXAMPLE / "naive_bayes_plugin.py"
NaiveBayes = runpy.run_path(str(MODULE))["NaiveBayes"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder into which pip has installed the example."""
    folder = tmp_path_factory.mktemp("example")
    source = shutil.copytree(EXAMPLE, folder / "source")  # building litters the source folder
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", *offline]
    subprocess.run([*pip, "--target", folder / "site", source], check=True)
    return folder / "site"


def test_once_installed_it_keeps_the_contract(site):
    result = run_command(site, "check", "NaiveBayes")
    assert result.returncode == 0, result.stdout + result.stderr
    assert "declined numeric features: NaiveBayes needs categories" in result.stdout
    assert result.stdout.count("declined") == 1


def test_once_installed_the_harness_runs_it(site):
    arguments = ["-d", "iris", "-m", "NaiveBayes", "--discretize", "--title", "t", "--save"]
    result = run_command(site, "run", *arguments)
    assert result.returncode == 0, result.stderr
    [file] = site.glob("results/results_accuracy_PluginNaiveBayes_*.json")
    saved = json.loads(file.read_text())
    assert saved["version"] == "1.0.0"
    assert saved["results"][0]["score"] > 0.9


@pytest.mark.parametrize(
    ("smoothing", "per_state", "per_class"),
    [
        (Smoothing.NONE, 1e-300, 0),
        (Smoothing.ORIGINAL, 1 / 60, 1 / 60),
        (Smoothing.LAPLACE, 1, 1),
        (Smoothing.CESTNIK, 1 / 4, 1 / 3),
    ],
)
def test_it_equals_scikit_learn_under_each_smoothing(smoothing, per_state, per_class):
    random = np.random.default_rng(0)
    X, y = random.integers(4, size=(2, 60)), random.integers(3, size=60)
    weights = random.random(60)
    weights /= weights.mean()
    states = {"a": [0, 1, 2, 3], "b": [0, 1, 2, 3], "class": [0, 1, 2]}
    model = NaiveBayes().fit(X, y, ["a", "b"], "class", states, smoothing, weights)
    prior = np.bincount(y, weights) + per_class
    oracle = CategoricalNB(alpha=per_state, class_prior=prior / prior.sum()).fit(X.T, y, weights)
    np.testing.assert_allclose(model.predict_proba(X), oracle.predict_proba(X.T), atol=1e-12)


def test_a_sample_without_evidence_gets_the_prior():
    arguments = ([[0, 0, 0, 1]], [0, 0, 0, 1], ["a"], "class", {"a": [0, 1], "class": [0, 1]})
    for fit_prior, prior in ((True, [0.75, 0.25]), (False, [0.5, 0.5])):
        model = NaiveBayes(fit_prior).fit(*arguments)
        np.testing.assert_allclose(model.predict_proba([[np.nan, 7]]), [prior, prior])


def test_it_checks_its_hyperparameter():
    with pytest.raises(InputError, match="fit_prior"):
        NaiveBayes().setHyperparameters({"fit_prior": "no"})


def test_the_docs_quote_the_example_as_it_is():
    def unindented(code):
        return "\n".join(line.strip() for line in code.splitlines())

    page = (EXAMPLE.parents[1] / "docs" / "writing-a-plugin.md").read_text("utf-8")
    excerpts = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert excerpts
    for excerpt in excerpts:
        assert unindented(excerpt) in unindented(MODULE.read_text("utf-8"))
