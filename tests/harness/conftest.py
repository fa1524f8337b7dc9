import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from platform_plugins import registry
from platform_plugins.cli import main
from platform_plugins.harness import configured

ROOT = Path(__file__).resolve().parents[2]


class Lab:
    """A working folder with the toy plugin installed and two data sets, two.csv and three.csv."""

    def __init__(self, root):
        self.site, self.folder, self.log = root / "site", root / "work", root / "fits.log"
        self.processes = []
        self.folder.mkdir()
        self.log.touch()
        self.install("1.0")
        self.write_data("two", classes=2)
        self.write_data("three", classes=3)

    def install(self, version):
        info = self.site / "toys.dist-info"
        info.mkdir(parents=True, exist_ok=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: toys\nVersion: {version}\n")
        (info / "entry_points.txt").write_text("[platform_plugins]\ntoys=tests.harness.toy_plugin")
        self.forget_plugins()

    def forget_plugins(self):
        registry.installed.cache_clear()
        configured._package_of.cache_clear()

    def write_data(self, name, classes, seed=0):
        y = np.arange(90) % classes
        X = np.random.default_rng(seed).normal(y[:, None] * [0.5, 1, 2], 1).round(2)
        rows = [f"{a},{b},{c},k{label}" for (a, b, c), label in zip(X, y, strict=True)]
        (self.folder / f"{name}.csv").write_text("\n".join(["a,b,c,class", *rows]))

    def call(self, line, *more, status=0):
        """Run a command in this process."""
        result = CliRunner().invoke(main, [*line.split(), *more], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def start(self, *arguments, **options):
        """Start Python with these arguments; the process is ended with the test."""
        self.processes.append(subprocess.Popen([sys.executable, *arguments], **options))
        return self.processes[-1]

    def start_command(self, line, **options):
        program = "from platform_plugins.cli import main; main()"
        prelude = "import os; os.environ['TOY_RUNNER'] = str(os.getpid()); "
        # A suite that was started in the background would pass on an ignored Ctrl-C.
        prelude += "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        options = {"stderr": subprocess.PIPE, "text": True, **options}
        return self.start("-c", prelude + program, *line.split(), **options)

    def results(self, folder="results"):
        """The saved files, by model."""
        files = [json.loads(path.read_text()) for path in (self.folder / folder).glob("results_*")]
        by_model = {file["model"].removeprefix("Plugin"): file for file in files}
        assert len(by_model) == len(files)
        return by_model

    def outcome(self, folder="results"):
        """The saved results of each model, times aside."""
        return {
            model: [{k: v for k, v in item.items() if "time" not in k} for item in file["results"]]
            for model, file in self.results(folder).items()
        }

    def fits(self):
        return [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]

    def hold_from_fit(self, number):
        self.log.with_name("hold").write_text(str(number))

    def release(self):
        self.log.with_name("hold").unlink()

    def wait_until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, "timed out"
            time.sleep(0.02)


@pytest.fixture
def lab(tmp_path, monkeypatch):
    lab = Lab(tmp_path)
    monkeypatch.chdir(lab.folder)
    monkeypatch.syspath_prepend(lab.site)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(lab.site), str(ROOT)]))
    monkeypatch.setenv("TOY_LOG", str(lab.log))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # one process, unless a test passes --jobs
    yield lab
    for process in lab.processes:
        with process:
            process.kill()
    lab.forget_plugins()
