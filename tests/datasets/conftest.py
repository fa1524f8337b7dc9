import pytest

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
