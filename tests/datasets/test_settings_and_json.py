from pathlib import Path

import pytest

from platform_plugins.datasets import WorkspaceSettings, read_json, read_settings, read_text
from platform_plugins.errors import InputError

GOLDEN_ENV = Path(__file__).parents[2] / "conformance" / "golden" / "workspace" / "env"


def test_without_a_file_there_are_five_stratified_folds(tmp_path):
    settings = read_settings(tmp_path)
    assert (settings.n_folds, settings.stratified) == (5, True)
    assert (settings.seeds, settings.discretize) == ((271,), False)
    (tmp_path / ".env").mkdir()
    assert read_settings(tmp_path) == settings


def test_the_platforms_own_file_is_read(write):
    folder = write(".env", GOLDEN_ENV.read_bytes()).parent
    assert read_settings(folder) == WorkspaceSettings(
        stratified=False, platform="golden", model="AdaBoost", leaves="Edges", depth="States"
    )


def test_the_file_is_read_as_people_type_it(write):
    text = "# note\r\n\r\n N_FOLDS = 3 \r\nseeds=[ 1, -1 ] # two\r\ndiscretize=True\r\n"
    text += "source_data='surcov'\r\ncsv_json_path=\r\nplatform=Señor $HOME\r\nn_folds=3"
    assert read_settings(write(".env", text.encode("utf-16")).parent) == WorkspaceSettings(
        n_folds=3, seeds=(1, -1), discretize=True, source_data="Surcov", platform="Señor $HOME"
    )


def test_other_programs_variables_are_ignored(write):
    folder = write(".env", "DATABASE_URL=x\nn_folds=3\nAPI_KEY=y\n").parent
    assert read_settings(folder) == WorkspaceSettings(n_folds=3)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("folds=5", r"unknown key 'folds'; did you mean 'n_folds'\?"),
        ("FOLDS=5", "unknown key 'FOLDS'"),
        ("colour=red", "unknown key 'colour'"),
        ("n_folds: 5", "expected key=value"),
        ("stratified", "expected key=value"),
        ("n_folds=1", "n_folds must be a whole number, 2 or more, not '1'"),
        ("discretize=2", "discretize must be one of 0, 1"),
        ("discretize_algo=bin2u", "discretize_algo must be one of mdlp"),
        ("seeds=[]", "seeds must be a list"),
        (f"seeds=[{2**31}]", "seeds must be a list"),
        ("score=log-loss", "score is set twice"),
    ],
)
def test_a_mistake_is_named_with_its_line(write, line, message):
    with pytest.raises(InputError, match=rf"\.env, line 4: {message}"):
        read_settings(write(".env", f"score=accuracy\n# note\n\n{line}\n").parent)


@pytest.mark.parametrize("word", ["é", "año", "€", "Größe", "µ°±²", "§§§¶¶¶"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("rows", [0, 2000])
def test_a_lone_accent_is_decoded_wherever_it_is(write, word, encoding, rows):
    text = "1.5,u\n" * rows + word
    assert read_text(write("t", text.encode(encoding))) == text


def test_json_is_decoded_and_typed(write):
    assert read_json(write("t", '{"é": [1]}'.encode("utf-16")), dict[str, list[int]]) == {"é": [1]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "is empty"),
        ('{"éééééééé": [],\n"b": [1,],\n"c": []}', "line 2: JSON is malformed: trailing comma"),
        ('{"a": [1', "truncated"),
        ('{"a": 1}', "Expected `array`, got `int`"),
        ('{"a": ' + "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_in_json_is_named(write, content, message):
    with pytest.raises(InputError, match=rf"t\.json.*{message}"):
        read_json(write("t.json", content), dict[str, list])
