"""Finished folds, kept on disk so that a killed run can continue."""

import hashlib
import sys
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec
import numpy as np

from platform_plugins.datasets import Dataset
from platform_plugins.files import write_atomically
from platform_plugins.harness.design import Design
from platform_plugins.harness.evaluation import FoldResult
from platform_plugins.harness.tasks import Job

FOLDER = ".unfinished"


def data_digest(dataset: Dataset) -> str:
    """Identifies the rows and labels, whatever file they came from."""
    digest = hashlib.sha256(repr(dataset.X.shape).encode())
    digest.update(np.ascontiguousarray(dataset.X, "<f8").data)
    digest.update(np.ascontiguousarray(dataset.y, "<i4").data)
    return digest.hexdigest()


def job_key(job: Job, design: Design, dataset: Dataset, digest: str) -> str:
    """Differs whenever the data, a setting or a version does. A fold's file adds its own seed."""
    data = (digest, dataset.name, dataset.features, dataset.class_name, dataset.states())
    identity = (job, replace(design, seeds=()), data, sys.version, np.__version__)
    return hashlib.sha256(repr(identity).encode()).hexdigest()


@dataclass
class Checkpoints:
    """One file per job and fold, in a hidden folder inside `parent`. None keeps nothing."""

    parent: Path | None
    _used: set[Path] = field(default_factory=set)

    def load(self, key: str, seed: int, number: int) -> FoldResult | None:
        if path := self._path(key, seed, number):
            with suppress(FileNotFoundError, msgspec.DecodeError):
                return msgspec.msgpack.decode(path.read_bytes(), type=FoldResult)
        return None

    def store(self, key: str, seed: int, number: int, result: FoldResult) -> None:
        if path := self._path(key, seed, number):
            write_atomically(path, msgspec.msgpack.encode(result), durable=False)

    def discard(self) -> None:
        """Remove this run's files, once its results are safe. Other runs may share the folder."""
        for path in self._used:
            path.unlink(missing_ok=True)
        if self.parent:
            with suppress(OSError):
                (self.parent / FOLDER).rmdir()

    def _path(self, key: str, seed: int, number: int) -> Path | None:
        if self.parent is None:
            return None
        path = self.parent / FOLDER / f"{key}_{seed}_{number}"
        self._used.add(path)
        return path
