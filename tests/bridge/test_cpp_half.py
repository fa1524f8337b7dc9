"""The shipped C++ file, compiled and run as far as it goes without the platform."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from platform_plugins import bridge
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
    linking = ["-pthread", f"-L{LIBRARIES}", f"-Wl,-rpath,{LIBRARIES}", f"-l{LIBPYTHON}"]
    program = folder / "driver"
    subprocess.run([COMPILER, *compiling, HERE / "driver.cpp", "-o", program, *linking], check=True)

    def run(scenario, **variables):
        environment = {"PATH": Path(sys.executable).parent, "PYTHONPATH": folder} | variables
        result = subprocess.run(
            [program, scenario], env=environment, capture_output=True, timeout=60, check=False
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
