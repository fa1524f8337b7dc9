"""glibc and NumPy pick `exp` and `log` by processor. No model may notice."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

PROGRAM = """
import hashlib
from tests.tuning.samples import blobs, fit
from tests.core.problems import boosted, random_problem

forests = [boosted(random_problem(seed, 100, 4), 255, 3000, 1) for seed in range(30)]
forests += [fit(*blobs(seed, 100, 2 + seed), max_estimators=30).getModel() for seed in range(8)]
print([forest.bias for forest in forests[30:]])
print(hashlib.sha256(b"".join(forest.alphas.tobytes() for forest in forests)).hexdigest())
"""


def digest(**environment):
    return subprocess.check_output(
        [sys.executable, "-c", PROGRAM], env=os.environ | environment, cwd=Path(__file__).parents[2]
    )


def test_the_same_bits_without_fused_multiplication():
    assert digest() == digest(
        GLIBC_TUNABLES="glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4",
        NPY_DISABLE_CPU_FEATURES=" ".join(
            np.show_config("dicts")["SIMD Extensions"].get("found", [])
        ),
        PLATFORM_PLUGINS_KERNEL="portable",
    )
