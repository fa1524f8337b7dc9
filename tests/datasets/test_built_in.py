import subprocess
import sys

import numpy as np
import pytest

from platform_plugins.datasets import Catalogue, WorkspaceSettings
from tests.datasets.contents import rows_of
from tests.shared_data import SHARED_DATA, needs_shared_data

# Features, and the rows of each class in order of first appearance, as UCI publishes them.
PUBLISHED = {
    "balance-scale": (4, [49, 288, 288]),
    "breast-cancer": (30, [212, 357]),
    "digits": (64, [178, 182, 177, 183, 181, 182, 181, 179, 174, 180]),
    "iris": (4, [50, 50, 50]),
    "tic-tac-toe": (9, [626, 332]),
    "wine": (13, [59, 71, 48]),
}


def test_they_are_listed_where_there_is_no_workspace(catalogue):
    assert catalogue({}).names() == list(PUBLISHED)


@pytest.mark.parametrize("name", PUBLISHED)
def test_sizes_are_the_published_ones(catalogue, name):
    features, counts = PUBLISHED[name]
    dataset = catalogue({}).load(name)
    assert (dataset.name, dataset.X.shape) == (name, (features, sum(counts)))
    assert np.bincount(dataset.platform_y()).tolist() == counts


def test_the_scale_tips_towards_the_larger_moment(catalogue):
    assert [2, 3, 1, 5, "L"] in rows_of(catalogue({}).load("balance-scale"))


@needs_shared_data
def test_the_endgames_are_the_published_ones(catalogue):
    published = Catalogue(SHARED_DATA, WorkspaceSettings()).load("arff/tic-tac-toe.arff")
    ours = catalogue({}).load("tic-tac-toe")
    assert (ours.features, sorted(rows_of(ours))) == (
        published.features,
        sorted(rows_of(published)),
    )


def test_listing_imports_nothing_heavy(tmp_path):
    script = (
        "import sys; from platform_plugins.datasets import *;"
        "Catalogue('.', read_settings('.')).names();"
        "print({'pandas', 'sklearn', 'scipy', 'pyarrow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).strip() == b"set()"
