"""The shipped C++ file, compiled against a stand-in for the platform's header, and run."""

import os
import shutil
import subprocess
import sys
import sysconfig
from ast import literal_eval
from pathlib import Path

import numpy as np
import pytest

from platform_plugins import Smoothing, bridge
from platform_plugins.bayes.classifiers import KDB
from tests.bridge.test_workspace import write_workspace
from tests.plugins.authoring import install_plugin

HERE = Path(__file__).parent
COMPILER = shutil.which(os.environ.get("CXX", "c++"))
LIBRARIES = Path(sysconfig.get_config_var("LIBDIR"))
LIBPYTHON = f"python{sysconfig.get_config_var('LDVERSION')}"
INCLUDE = Path(sysconfig.get_config_var("INCLUDEPY"))
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]

pytestmark = [
    pytest.mark.skipif(COMPILER is None, reason="there is no C++ compiler"),
    pytest.mark.skipif(
        not (INCLUDE / "Python.h").exists()
        or not any((LIBRARIES / f"lib{LIBPYTHON}.{kind}").exists() for kind in ("so", "dylib")),
        reason="this Python has no headers, or no shared libpython to embed",
    ),
]

CLASSIFIED = ["0|0|2|2|", "0|0|1|1|0|0|", "0.75", "3"]


@pytest.fixture(scope="module")
def drive(tmp_path_factory):
    """Run one scenario of driver.cpp, with this environment first on PATH as the docs say."""
    folder = tmp_path_factory.mktemp("driver")
    install_plugin(folder, "echo_plugin", (HERE / "echo_plugin.py").read_text("utf-8"))
    compiling = ["-std=c++20", *WARNINGS, f"-I{bridge.SOURCE.parent}", "-isystem", INCLUDE]
    compiling += ["-isystem", HERE / "stand_in"]
    linking = ["-pthread", f"-L{LIBRARIES}", f"-Wl,-rpath,{LIBRARIES}", f"-l{LIBPYTHON}"]
    program = folder / "driver"
    subprocess.run([COMPILER, *compiling, HERE / "driver.cpp", "-o", program, *linking], check=True)

    def run(scenario, *arguments, **variables):
        environment = {"PATH": Path(sys.executable).parent, "PYTHONPATH": folder} | variables
        if "PATH" not in variables:  # this checkout, whichever one the environment holds
            environment["PYTHONPATH"] = f"{environment['PYTHONPATH']}:{HERE.parents[1]}"
        result = subprocess.run(
            [program, scenario, *arguments],
            env=environment,
            capture_output=True,
            timeout=60,
            check=False,
        )
        errors = result.stderr.decode()
        assert result.returncode == 0, errors
        return result.stdout.decode(errors="surrogateescape").splitlines(), errors

    return run


def test_every_registered_model_is_offered_with_the_prefix(drive):
    [line], errors = drive("names")
    assert {"PluginAdaBoost", "PluginDecisionTree", "PluginEcho"} <= set(line.split("|"))
    assert errors == ""


def test_a_model_trains_and_predicts(drive):
    assert drive("classify")[0] == CLASSIFIED


def test_each_form_of_fit_and_type_of_tensor_brings_the_same_data(drive):
    received = [
        [literal_eval(note) for note in line.split("|")[:3]] for line in drive("every_fit")[0]
    ]
    data = [[[0, 0, 1, 1], [2, 0, 1, 2]], [0, 0, 2, 2]]
    assert received == [[*data, [0.25] * 4]] * 6 + [[*data, [0.125, 0.125, 0.25, 0.5]]]


def test_every_answer_crosses_in_the_platforms_types(drive):
    lines = [line.split("|")[:-1] for line in drive("every_answer")[0]]
    valid, from_rows, from_tensor, types, shape, flat, *rows, scores, counts, texts = lines
    X, states = [[0, 0, 1, 1], [2, 0, 1, 2]], {"a": [0, 1], "b": [0, 1, 2], "y": [0, 1, 2]}
    direct = KDB(k=0).fit(X, [0, 0, 2, 2], ["a", "b"], "y", states, Smoothing.ORIGINAL)
    assert valid == ["k", "theta"]
    assert from_rows == from_tensor == ["0", "0", "2", "2"]
    assert (types, shape) == (["1", "1"], ["4", "3"])
    assert np.array(rows, float) == pytest.approx(direct.predict_proba(X), abs=1e-6)
    assert flat == np.ravel(rows).tolist()
    assert (scores, counts) == (["0.75", "0.75"], ["3", "2", "8", "3", "0"])
    assert texts[:3] == [direct.getVersion(), "class", "class -> café, caf\udce9"]
    assert texts[3:] == ['label="title"; labelloc=t;', "P(class)"]


def test_the_data_set_on_the_command_line_settles_the_kinds(drive, tmp_path, monkeypatch):
    rows = [(0.5, "red", "a"), (1.5, "blue", "b"), (2.5, "green", "c")]
    write_workspace(tmp_path, {"mixed": ("[0]", rows), "ordered": ("all", rows)})
    monkeypatch.chdir(tmp_path)
    for name, colours in [("mixed", [0, 1, 2]), ("ordered", [])]:
        [line], _ = drive("undiscretized", "-d", name)
        assert literal_eval(line) == {"size": [], "colour": colours, "kind": [0, 1, 2]}


def test_a_thread_can_call_once_the_host_has_released_the_gil(drive):
    assert drive("threads")[0] == CLASSIFIED


def test_strided_floats_weights_smoothing_and_names_arrive_intact(drive):
    notes, names = drive("arguments")[0]
    assert notes.split("|")[1:-1] == [
        "[[0.5, 2.0], [1.0, 3.0]]",
        "[0, 1]",
        "[0.25, 0.75]",
        "CESTNIK",
    ]
    assert names == "café|caf\udce9|"


def test_lent_memory_lives_exactly_as_long_as_the_model_that_keeps_it(drive):
    assert drive("lifetime")[0] == ["kept 1", "freed 1"]


def test_calls_leak_no_python_objects(drive):
    after_500_rounds, after_1000_rounds = map(int, drive("leaks")[0])
    assert after_1000_rounds - after_500_rounds < 250


def test_exceptions_arrive_with_their_messages(drive):
    expected = [
        "InputError: no model is named 'None'",
        "NotFittedError: Classifier has not been fitted",
        "InputError: Echo has no hyperparameter 'depth'",
        "the features of X differ in their number of samples",
        "InputError: X must be features x samples",
        "OSError: año",
        "SystemExit: 3",
        "Unprintable",
        "TypeError",
        "TypeError",
        "still usable 3",
    ]
    lines, _ = drive("errors")
    assert [line[: len(start)] for line, start in zip(lines, expected, strict=True)] == expected


def test_the_interpreter_is_left_as_pyclassifier_needs_it(drive):
    assert drive("beside_pyclassifier")[0] == ["GIL held 1", "unfinalised output", "classes 3"]


def test_ctrl_c_and_a_closed_pipe_still_end_the_program(drive):
    assert drive("signals")[0] == ["default", "default"]


def test_a_missing_package_costs_only_the_plugin_models(drive, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    lines, errors = drive("names", PATH=tmp_path / "bin")
    assert lines == [""]
    assert "No module named 'platform_plugins'" in errors


def test_a_python_that_cannot_start_costs_only_the_plugin_models(drive, tmp_path):
    lines, errors = drive("names", PYTHONHOME=tmp_path)
    assert lines == [""]
    assert "the Plugin models are unavailable" in errors


def test_a_broken_plugin_is_named_and_the_rest_are_offered(drive, tmp_path):
    install_plugin(tmp_path, "broken", "import a_missing_library")
    [line], errors = drive("names", PYTHONPATH=tmp_path)
    assert "PluginAdaBoost" in line
    assert "plugin broken" in errors
