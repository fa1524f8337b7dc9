"""Finished folds, kept on disk so that a killed run can continue."""

import hashlib
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np

from platform_plugins.datasets import Dataset
from platform_plugins.files import write_atomically
from platform_plugins.harness.design import Design, Split
from platform_plugins.harness.evaluation import FoldResult
from platform_plugins.harness.plugin_code import code_digest
from platform_plugins.harness.tasks import Job

FOLDER = ".unfinished"


def data_digest(dataset: Dataset) -> str:
    """Identifies the rows and labels, whatever file they came from."""
    digest = hashlib.sha256(repr(dataset.X.shape).encode())
    for values in dataset.platform_rows():
        digest.update(np.ascontiguousarray(values, "<f8").data)
    digest.update(np.ascontiguousarray(dataset.platform_y(), "<i4").data)
    return digest.hexdigest()


def job_key(job: Job, design: Design, dataset: Dataset, digest: str) -> str:
    """Differs whenever the data, a setting or any code does. A fold's file adds its own seed."""
    names = (dataset.name, dataset.features, dataset.class_name, dataset.labels, dataset.categories)
    code = (code_digest(job.model.modules), sys.version, np.__version__)
    key = hashlib.sha256(repr((job, replace(design, seeds=()), digest, names, code)).encode())
    for by_row in (dataset.groups, dataset.order):
        key.update(b"-" if by_row is None else by_row.tobytes())
    return key.hexdigest()


@dataclass(frozen=True)
class Checkpoints:
    """One job's folds, a file each, in a hidden folder that other jobs and runs may share."""

    folder: Path
    key: str

    def load(self, split: Split) -> FoldResult | None:
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return msgspec.msgpack.decode(self._path(*split).read_bytes(), type=FoldResult)
        return None

    def store(self, split: Split, result: FoldResult) -> None:
        write_atomically(self._path(*split), msgspec.msgpack.encode(result), durable=False)

    def discard(self, splits: Iterable[Split]) -> None:
        for split in splits:
            self._path(*split).unlink(missing_ok=True)
        with suppress(OSError):
            self.folder.rmdir()

    def _path(self, seed: int, number: int) -> Path:
        return self.folder / f"{self.key}_{seed}_{number}"
