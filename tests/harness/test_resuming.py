"""A killed run continues from its finished folds, and from no others."""

import os
import signal
from pathlib import Path

import pytest

from platform_plugins.harness import plugin_code
from tests.harness.toy_plugin import Centroids

RUN = "run -d two.csv -m Held --discretize"


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_continues_to_the_same_result(lab, blow):
    lab.hold_from_fit(4)
    process = lab.start_command(RUN)
    lab.wait_until(lambda: len(lab.fits()) == 4)
    process.send_signal(blow)
    assert "Traceback" not in process.communicate()[1]
    assert [path.name for path in Path("results").iterdir()] == [".unfinished"]
    lab.release()

    assert "3 of 5 folds were finished" in lab.call(RUN).stderr
    assert len(lab.fits()) == 4 + 2
    assert len(list(Path("results").iterdir())) == 1
    lab.call(f"{RUN} --folder unbroken")
    assert lab.outcome() == lab.outcome("unbroken")


@pytest.fixture
def interrupted(lab, monkeypatch):
    """Three folds of RUN are finished, and the log is empty."""
    train = Centroids.trainModel

    def train_until_interrupted(*arguments):
        if len(lab.fits()) == 3:
            raise KeyboardInterrupt
        train(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Centroids, "trainModel", train_until_interrupted)
        lab.call(RUN, status=1)
    lab.log.write_text("")
    return lab


@pytest.mark.parametrize(
    ("flags", "fits"),
    [
        ("--title other --quiet", 2),
        ("--seeds 271 1", 2 + 5),
        ("--seeds 1", 5),
        ("-f 4", 4),
        ("--no-stratified", 5),
        ("--no-discretize", 5),
        ("--discretize-algo bin3u", 5),
        ("--smooth-strat LAPLACE", 5),
        ("-s log-loss", 5),
        ("--no-train-score", 5),
        ("--graph", 5),
        ('--hyperparameters {"sharpness":2}', 5),
    ],
)
def test_only_folds_of_the_same_settings_are_reused(interrupted, flags, fits):
    interrupted.call(f"{RUN} {flags}")
    assert len(interrupted.fits()) == fits


@pytest.mark.parametrize("change", ["data", "package", "model", "damage"])
def test_nothing_is_reused_after_a_change(interrupted, monkeypatch, change):
    if change == "data":
        interrupted.write_data("two", classes=2, seed=1)
    elif change == "package":
        interrupted.install("1.1")
    elif change == "model":
        monkeypatch.setattr(Centroids, "getVersion", lambda self: "2")
    else:
        for path in Path("results/.unfinished").iterdir():
            path.write_bytes(path.read_bytes()[:-3])
    interrupted.call(RUN)
    assert len(interrupted.fits()) == 5


@pytest.mark.parametrize("folder", ["work-in-progress", "site-packages"])
@pytest.mark.parametrize(
    ("changed", "restarts"),
    [
        ("plug/__init__.py", True),
        ("plug/deep/never_named.py", True),
        ("plug/fast.so", True),
        ("helper.py", True),
        ("by_name.py", True),
        ("plug/notes.txt", False),
        ("unrelated.py", False),
    ],
)
def test_the_digest_follows_all_of_a_plugins_code(tmp_path, monkeypatch, folder, changed, restarts):
    root = tmp_path / folder
    (root / "plug/deep").mkdir(parents=True)
    for name in ("helper.py", "by_name.py", changed):
        (root / name).touch()
    source = "def fit():\n    import os, helper as h\n    import_module('by_name')\n"
    (root / "plug/__init__.py").write_text(source)
    monkeypatch.syspath_prepend(root)

    def digest():
        plugin_code._package.cache_clear()
        return plugin_code.code_digest(["plug.models"])

    before = digest()
    (root / changed).write_text(f"{source}fixed = True")
    os.utime(root / changed, (1, 1))
    assert (digest() != before) == restarts


def test_nothing_is_reused_after_a_fix_to_a_helper_of_a_helper(lab):
    (lab.site / "toys.dist-info/entry_points.txt").write_text("[platform_plugins]\ntoys=plug")
    (lab.site / "plug.py").write_text("import helper\nfrom tests.harness.toy_plugin import *")
    (lab.site / "helper.py").write_text("def later():\n    from sums import total")
    (lab.site / "sums.py").write_text("total = 1")
    lab.hold_from_fit(3)
    process = lab.start_command(RUN)
    lab.wait_until(lambda: len(lab.fits()) == 3)
    process.kill()
    process.wait()
    lab.release()
    (lab.site / "sums.py").write_text("total = 2")
    assert lab.start_command(RUN).wait() == 0
    assert len(lab.fits()) == 3 + 5


@pytest.mark.parametrize("closing", ["by the reader", "from the start"])
def test_closed_streams_cost_no_result(lab, closing):
    reader, writer = os.pipe()
    os.close(reader)
    close = None if closing == "by the reader" else lambda: os.closerange(0, 3)
    lab.hold_from_fit(1)
    line = "run -d two.csv -m Held -m Chatty -j 2"
    process = lab.start_command(line, stdout=writer, stderr=writer, preexec_fn=close)
    os.close(writer)
    lab.wait_until(lambda: len({fit["pid"] for fit in lab.fits()}) == 2)
    lab.release()
    assert process.wait() == 0
    assert lab.outcome().keys() == {"Held", "Chatty"}
