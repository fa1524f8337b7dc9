"""A plugin that misbehaves is reported by name, and costs nothing but its own models."""

import sys
from importlib.metadata import entry_points

import pytest

from platform_plugins import InputError, registry
from tests.plugins.authoring import Centroids, install_plugin, run_command

HEADER = """
from platform_plugins import hookimpl
from tests.plugins.authoring import Centroids
"""


def registering(*arguments):
    calls = "".join(f"    register({call})\n" for call in arguments)
    return f"{HEADER}\n@hookimpl\ndef register_models(register):\n{calls}"


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Install these plugins, and load a fresh registry as a new process would."""
    monkeypatch.syspath_prepend(tmp_path)

    def load(**sources):
        for name, source in sources.items():
            install_plugin(tmp_path, name, source)
        return registry.installed.__wrapped__()

    yield load
    for module in tmp_path.glob("*.py"):
        sys.modules.pop(module.stem, None)


def test_our_models_come_through_real_entry_points():
    declared = {point.value for point in entry_points(group="platform_plugins")}
    assert "platform_plugins.models.plugin" in declared
    models = registry.installed()
    assert models.owners["AdaBoost"].value == "platform_plugins.models.plugin"
    assert models.problems == []


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import a_missing_library", "No module named 'a_missing_library'"),
        ("def broken(:", "SyntaxError"),
        ("raise SystemExit('no licence')", "no licence"),
        (registering("1 / 0"), "ZeroDivisionError"),
        ("def register_models(register): ...", "@hookimpl"),
        (f"{HEADER}@hookimpl\ndef register_model(register): ...", "register_model"),
        (f"{HEADER}@hookimpl\ndef register_models(add): ...", "add"),
        (registering("'Two_Words', Centroids"), "underscore"),
        (registering("'../Up', Centroids"), "letters, digits and hyphens"),
        (registering("Centroids, 'Swapped'"), "letters, digits and hyphens"),
        (registering("'Made', Centroids()"), "not callable"),
    ],
)
def test_a_broken_plugin_is_named_and_takes_no_other_down(installed, source, cause):
    before = registry.installed().names()
    models = installed(
        a_good=registering("'First', Centroids"),
        m_broken=source,
        z_good=registering("'Last', Centroids"),
    )
    [problem] = models.problems
    assert "m_broken" in problem
    assert cause in problem
    assert models.names() == sorted([*before, "First", "Last"])


def test_no_plugin_can_take_the_name_of_one_of_our_models(installed):
    models = installed(a_thief=registering("'AdaBoost', Centroids", "'Own', Centroids"))
    [problem] = models.problems
    assert all(words in problem for words in ("a_thief", "'AdaBoost'", "models.plugin"))
    assert not isinstance(models.create("AdaBoost"), Centroids)
    assert isinstance(models.create("Own"), Centroids)


def test_a_name_used_twice_is_reported_with_both_plugins(installed):
    models = installed(
        second=registering("'Same', lambda: Centroids(2)"),
        first=registering("'Same', lambda: Centroids(1)"),
    )
    [problem] = models.problems
    assert all(words in problem for words in ("first", "second", "'Same'"))
    assert models.create("Same").sharpness == 1


def test_a_factory_must_make_a_classifier(installed):
    with pytest.raises(InputError, match="not a Classifier"):
        installed(odd=registering("'Odd', dict")).create("Odd")


def test_the_command_line_names_a_broken_plugin_and_still_works(tmp_path):
    install_plugin(tmp_path, "broken", "import a_missing_library")
    result = run_command(tmp_path, "list")
    assert result.returncode == 0
    assert "AdaBoost" in result.stdout
    assert "plugin broken" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("name", ["AdaBoost", "PluginAdaBoost", "adaboost", "PLUGINADABOOST"])
def test_a_name_is_found_in_any_letter_case(name):
    assert registry.installed().resolve(name) == "AdaBoost"
