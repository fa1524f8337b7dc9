"""What a plugin author would write: a small correct model, and an installed entry point."""

import os
import subprocess
import sys

import numpy as np

from platform_plugins import Classifier, InputError


class Centroids(Classifier):
    """The nearer a class's weighted mean, the likelier the class."""

    def __init__(self, sharpness=1.0):
        if sharpness <= 0:
            raise InputError("sharpness must be positive")
        self.sharpness = sharpness

    def buildModel(self, weights):
        self.addNodes()
        self.network[self.className] = list(self.features)

    def trainModel(self, weights, smoothing):
        members = (self.data.y[:, None] == self.states[self.className]) * weights[:, None]
        self.prior = members.sum(axis=0)
        self.means = np.nan_to_num(self.data.X) @ members / np.maximum(self.prior, 1e-300)

    def computeProbabilities(self, X):
        distances = np.nansum((X[:, :, None] - self.means[:, None, :]) ** 2, axis=0)
        odds = self.prior / (0.01 + distances) ** self.sharpness
        return odds / odds.sum(axis=1, keepdims=True)


def install_plugin(folder, name, source):
    """Put a module, and the metadata that pip would write for it, into `folder`."""
    (folder / f"{name}.py").write_text(source)
    metadata = folder / f"{name}-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(f"[platform_plugins]\n{name} = {name}\n")


def run_command(site, *arguments):
    """`platform-plugins ARGUMENTS` in a new process, in `site` and seeing its packages."""
    return subprocess.run(
        [sys.executable, "-c", "from platform_plugins.cli import main; main()", *arguments],
        cwd=site,
        env=os.environ | {"PYTHONPATH": str(site)},
        capture_output=True,
        text=True,
        check=False,
    )
