import csv
import io
import json

import pytest
from click.testing import CliRunner

from platform_plugins.cli import main
from platform_plugins.datasets import Catalogue, read_settings


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def catalogue(tmp_path, write):
    """The catalogue of a folder that holds `files`."""

    def catalogue(files):
        for name, content in files.items():
            write(name, content)
        return Catalogue(tmp_path, read_settings(tmp_path))

    return catalogue


@pytest.fixture
def load_csv(catalogue):
    return lambda content, **options: catalogue({"t.csv": content}).load("t.csv", **options)


@pytest.fixture
def load_arff(catalogue):
    return lambda content, **options: catalogue({"t.arff": content}).load("t.arff", **options)


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs a command line in `tmp_path`."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments, status=0, input=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return command


@pytest.fixture
def run(command, tmp_path):
    """Cross-validates on a file, and gives what the result file says of it."""

    def run(path, *options, model="DecisionTree", input=None):
        folder = tmp_path / f"results{len(list(tmp_path.iterdir()))}"
        command("run", "-m", model, "-d", path, "--folder", folder, "-j", 1, *options, input=input)
        [saved] = folder.glob("*.json")
        return json.loads(saved.read_text())["results"][0]

    return run


@pytest.fixture
def predict(command):
    """Trains on one file, and gives the rows that `predict` writes for another."""

    def predict(training, new, *options):
        command("train", training, "-o", "model", "-m", "DecisionTree")
        return list(csv.reader(io.StringIO(command("predict", "model", new, *options).stdout)))

    return predict
