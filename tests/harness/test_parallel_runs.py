"""Cores and clusters give the results of one process."""

import json
import os
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

from platform_plugins import InputError
from platform_plugins.harness import workers
from platform_plugins.harness.configured import ConfiguredModel

RUN = "run --datasets two.csv three.csv -m Held -m Staged --discretize -s log-loss"


def processes(lab):
    return {fit["pid"] for fit in lab.fits()}


def assert_same_as_one_process(lab):
    lab.call(f"{RUN} -j 1 --folder alone")
    assert len(lab.outcome()) == 2
    assert lab.outcome() == lab.outcome("alone")


def test_workers_share_the_cores_and_change_no_result(lab):
    lab.hold_from_fit(1)
    process = lab.start_command(f"{RUN} -j 2")
    lab.wait_until(lambda: len(processes(lab)) == 2)
    lab.release()
    assert process.wait() == 0
    assert {fit["threads"] for fit in lab.fits()} == {"1"}
    assert_same_as_one_process(lab)


def test_a_small_job_starts_no_worker_and_spare_cores_become_threads(lab, monkeypatch):
    monkeypatch.setattr(workers, "_SECONDS_ALONE", 100)  # however slow this machine is
    monkeypatch.delattr(workers, "_new_pool")
    lab.call("run -d two.csv -m Centroids -f 2 -j 7")
    assert {(fit["pid"], fit["threads"]) for fit in lab.fits()} == {(os.getpid(), "3")}
    assert os.environ["OMP_NUM_THREADS"] == "1"


def test_workers_do_not_outlive_a_killed_run(lab):
    lab.hold_from_fit(1)
    process = lab.start_command(f"{RUN} -j 2")
    lab.wait_until(lambda: len(processes(lab)) == 2)
    [worker] = map(psutil.Process, processes(lab) - {process.pid})
    process.kill()

    def has_ended():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    lab.wait_until(has_ended)


def test_ctrl_c_stops_starting_workers_without_a_traceback(lab):
    lab.hold_from_fit(1)
    process = lab.start_command(f"{RUN} -j 2")

    def is_importing(child):
        libraries = (library.path for library in child.memory_maps())
        return "popen_loky" in str(child.cmdline()) and any("numpy" in path for path in libraries)

    runner = psutil.Process(process.pid)
    lab.wait_until(lambda: any(map(is_importing, runner.children())))
    for member in [*runner.children(), runner]:  # as a terminal does
        member.send_signal(signal.SIGINT)
    lines = process.communicate()[1].splitlines()
    assert [line for line in lines if line and not line.startswith("Note:")] == ["Aborted!"]


def test_a_killed_workers_fold_is_tried_again(lab):
    lab.hold_from_fit(1)
    process = lab.start_command("run -d two.csv -m KillsOneWorker -j 2")
    assert "Error" not in process.communicate()[1]
    assert process.returncode == 0
    lab.call("run -d two.csv -m Centroids --folder alone")
    assert (
        lab.outcome()["KillsOneWorker"][0]["score"] == lab.outcome("alone")["Centroids"][0]["score"]
    )


def test_a_model_that_always_crashes_costs_no_other_model_and_no_finished_fold(lab, monkeypatch):
    lab.hold_from_fit(1)
    line = "run -d two.csv -f 2 -m CrashesWorkers"
    process = lab.start_command(f"{line} -m Centroids -j 2")
    assert "CrashesWorkers on two: its process crashed" in process.communicate()[1]
    assert process.returncode == 1
    assert list(lab.outcome()) == ["Centroids"]
    monkeypatch.setenv("TOY_RUNNER", "-1")
    assert "1 of 2 folds were finished" in lab.call(line).stderr
    assert not Path("results/.unfinished").exists()


def test_a_cluster_that_loses_a_worker_gives_the_local_scores(lab, tmp_path):
    pytest.importorskip("distributed")
    elsewhere = tmp_path / "elsewhere"  # the workers cannot open the data files from here
    elsewhere.mkdir()
    announcement = elsewhere / "scheduler.json"

    def start(program, *arguments):
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        return lab.start(
            *["-m", f"distributed.cli.dask_{program}", *arguments, *loopback],
            cwd=elsewhere,
            stderr=subprocess.DEVNULL,
        )

    start("scheduler", "--port", "0", "--scheduler-file", str(announcement))
    lab.wait_until(lambda: announcement.exists() and announcement.read_text().endswith("}"))
    address = json.loads(announcement.read_text())["address"]
    assert address.startswith("tcp://127.0.0.1:")
    options = [address, "--no-nanny", "--nthreads", "1", "--local-directory", str(elsewhere)]

    # The first worker alone gets the data and finishes folds, so its death loses both.
    lab.hold_from_fit(5)
    doomed = start("worker", *options)
    run = lab.start_command(f"{RUN} --scheduler {address}")
    lab.wait_until(lambda: len(lab.fits()) >= 5)
    survivor = start("worker", *options)
    lab.wait_until(lambda: survivor.pid in processes(lab))
    doomed.kill()
    doomed.wait()
    lab.release()
    assert run.wait(120) == 0, run.communicate()[1]
    assert processes(lab) == {doomed.pid, survivor.pid}
    assert_same_as_one_process(lab)


def test_a_worker_with_another_version_of_the_plugin_is_refused(lab):
    model = ConfiguredModel.with_defaults("Centroids")
    lab.install("2.0")
    with pytest.raises(InputError, match=r"'toys': '2\.0'.*'toys': '1\.0'"):
        model.create()
