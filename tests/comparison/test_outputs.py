"""Every output is complete and repeatable, and users' names stay text in it."""

import csv
import json
import os
import shlex
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import openpyxl
import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from platform_plugins.cli import main
from tests.comparison.folders import compared, invoke, write_field, write_run

EVERY_OUTPUT = ["--html", "--markdown", "--tex", "--excel", "--json", "--csv", "--diagram"]
MODELS = ["<script>", "=1+1", "a_b%&", "[red]x[/]", r"$\frac$", "*a*|`b`", "1. #~^{}"]
DATASETS = ["</table>", "=2+2", "[1]--_c_", "&amp;\\", '"é«猫"', ":smile:"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(html.replace("<wbr>", ""))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, text):
        self.texts.append(text.strip())


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    matrix = {"<img src=x>": [1, 2], "=3+3": [3, 4]}
    each = {"confusion_matrices": [matrix], "hyperparameters": {"<i>": "</td>"}}
    for number, model in enumerate(reversed(MODELS)):
        scores = {name: 0.9 - number / 20 - row / 100 for row, name in enumerate(DATASETS)}
        write_run(folder, model, scores, each=each, command="</pre><b>", versions={"<u>": "1"})
    (folder / "<a>.json").write_text("{}")
    outcome = invoke(folder, *EVERY_OUTPUT)
    assert outcome.exit_code == 0
    (folder / "terminal.txt").write_text(outcome.output)
    return folder


def test_names_stay_text_on_the_terminal_and_in_json(hostile):
    assert all(name in (hostile / "terminal.txt").read_text() for name in MODELS + DATASETS)
    report = json.loads((hostile / "comparison.json").read_text())
    assert set(report["mean_ranks"]) | set(report["datasets"]) == {*MODELS, *DATASETS}


def test_names_stay_text_in_the_page_which_needs_no_other_file(hostile):
    page = Page((hostile / "comparison.html").read_text())
    assert {*MODELS, *DATASETS, "<img src=x>", "<i>=</td>"} <= set(page.texts)
    assert not {"script", "img", "link", "i", "u", "a"} & set(page.tags)
    assert page.tags.count("svg") == 3
    ids = [value for name, value in page.attributes if name == "id"]
    assert len(ids) == len(set(ids))
    links = {value for name, value in page.attributes if name.endswith(("href", "src"))}
    assert links <= {f"#{name}" for name in ids}


def test_names_stay_text_in_the_diagram(hostile):
    assert set(MODELS) <= set(
        ElementTree.parse(hostile / "critical-difference.svg").getroot().itertext()
    )


def test_names_stay_text_in_markdown(hostile):
    page = Page(
        MarkdownIt("commonmark").enable("table").render((hostile / "comparison.md").read_text())
    )
    assert {*MODELS, *DATASETS} <= set(page.texts)
    assert set(page.tags) == {
        "h1",
        "h2",
        "p",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
        "strong",
    }


def test_names_stay_text_in_the_csv(tmp_path):
    names = ["=1+1", "+cmd|x", "-2+3", "@SUM(1)", " =1", 'a,"b";=c', "猫", "-1"]
    write_run(tmp_path, "=A1", dict.fromkeys(names, 0.5), each={"scores_test": [0.5]})
    invoke(tmp_path, "--csv")
    rows = list(csv.DictReader((tmp_path / "comparison.csv").read_text("utf-8").splitlines()))
    assert {row["model"] for row in rows} == {"'=A1"}
    assert {row["dataset"] for row in rows} == {f"'{name}" for name in names[:5]} | {*names[5:]}


def test_the_csv_has_each_folds_figures(tmp_path):
    times = {"times_train": [1, 2, 3, 4], "times_test": [5, 6, 7, 8]}
    nested = {"tuning": "nested", "chosen_by_fold": [{"n": n} for n in range(4)]}
    for model, each in {"A": {"scores_test": [0.9, None, 0.7, 0.6]}, "B": nested}.items():
        each = {"scores_test": [0.1, 0.2, 0.3, 0.4]} | times | each
        write_run(tmp_path, model, [0.5, 0.5], each=each, folds=2, seeds=[9, 3])
    invoke(tmp_path, "--csv")
    _, *lines = (tmp_path / "comparison.csv").read_text().splitlines()
    assert len(lines) == 2 * 2 * 4
    assert lines[1] == "A,set00,9,1,accuracy,,2.0,6.0,platform,none,,{},results_999.json"
    assert lines[-2] == (
        'B (nested grid),set01,3,0,accuracy,0.3,3.0,7.0,platform,none,nested,"{""n"": 2}",'
        "results_998.json"
    )


def test_prediction_time_and_size_stand_beside_fit_time(tmp_path):
    sizes = {"set00": {"model_bytes": 1000}, "set01": {"model_bytes": 9000}}
    ours = {"train_time": 0.004, "predict_time": 0.25, "nodes": 31}
    write_run(tmp_path, "Ours", [0.9] * 2, each=lambda name: ours | sizes[name])
    write_run(tmp_path, "Theirs", [0.5] * 2, each={"train_time": 2, "test_time": 0.5, "nodes": 0})
    assert "Ours 0.9000 4.00 250 254 3.00 31.0 Theirs 0.5000 2,000 500 2,500 Wall" in " ".join(
        invoke(tmp_path).output.split()
    )
    entries = compared(tmp_path)["entries"]
    assert [entry["predict_seconds"] for entry in entries.values()] == pytest.approx([0.25, 0.5])
    assert [entry["model_bytes"] for entry in entries.values()] == [pytest.approx(3000), None]


def test_the_workbook_has_names_as_text_and_scores_as_numbers(hostile):
    book = openpyxl.load_workbook(hostile / "comparison.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert {*MODELS, *DATASETS} <= {cell.value for cell in cells}
    header, first, *_ = book["Scores"].values
    row = dict(zip(header, first, strict=True))
    assert (row["Data set"], row["=1+1"], row["=1+1 ±"]) == ('"é«猫"', pytest.approx(0.61), 0.01)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("file", ["comparison.tex", "paper.tex"])
def test_the_latex_compiles_alone_and_within_a_paper(hostile, file):
    (hostile / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}"
        r"\begin{document}\input{comparison}\typeout{The paper goes on}\end{document}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", file]
    log = subprocess.run(command, cwd=hostile, capture_output=True, check=True).stdout
    assert b"Overfull" not in log
    assert (b"The paper goes on" in log) == (file == "paper.tex")


def test_names_are_escaped_for_latex(hostile):
    source = (hostile / "comparison.tex").read_text()
    for escaped in (r"\textless{}script\textgreater{}", r"a\_b\%\&", r"{[}1{]}-{}-\_c\_"):
        assert escaped in source


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_a_browser_sees_three_figures_and_no_script(hostile, tmp_path):
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom"
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path}"]
    command += ["--disable-background-networking", "--disable-component-update"]
    command += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command.append((hostile / "comparison.html").as_uri())
    page = Page(
        subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
    )
    assert (page.tags.count("svg"), page.tags.count("script")) == (3, 0)
    assert set(MODELS) <= set(page.texts)


def test_control_characters_are_spelled_out(tmp_path):
    for model in ("red\x1b[31m", "two\nlines\x00"):
        write_run(tmp_path, model, {"bell\a": 0.5})
    assert r"bell\x07" in invoke(tmp_path, *EVERY_OUTPUT).output
    assert set(compared(tmp_path)["mean_ranks"]) == {r"red\x1b[31m", r"two\nlines\x00"}
    ElementTree.parse(tmp_path / "critical-difference.svg")


@pytest.mark.parametrize(("models", "datasets"), [(1, 1), (2, 1), (2, 40), (12, 4)])
def test_every_output_is_the_same_each_time_and_loses_no_score(tmp_path, models, datasets):
    scores = write_field(tmp_path, [f"ModelNumber{n}" for n in range(models)], datasets)
    flags = [*EVERY_OUTPUT[:-1], *["--diagram", tmp_path / "ranks.pdf"] * (models > 1)]
    outputs = []
    for _ in range(2):
        shown = invoke(tmp_path, *flags, columns="60").output
        outputs.append({path.name: path.read_bytes() for path in tmp_path.iterdir()})
    assert outputs[0] == outputs[1]
    assert all(len(line) <= 60 for line in shown.splitlines() if not line.startswith("Saved"))
    texts = [outputs[0][f"comparison.{kind}"].decode() for kind in ("html", "md", "tex")]
    assert all(f"{score:.4f}" in text for score in scores.flat for text in [shown, *texts])


def test_the_page_sums_confusions_and_lists_them_for_many_classes(tmp_path):
    many = {f"c{i}": [7 * (i == j) + 3 * (i == 4 and j == 9) for j in range(31)] for i in range(31)}
    write_run(tmp_path, "Few", [0.6])
    write_run(tmp_path, "Many", [0.5], each={"confusion_matrices": [many, many]})
    write_run(tmp_path, "Ragged", [0.5], each={"confusion_matrices": [{"a": [1], "b": [1, 2]}]})
    write_run(tmp_path, "Vast", [0.5], each={"confusion_matrices": [{"a": [10**400]}]})
    invoke(tmp_path, "--html")
    texts = " ".join(filter(None, Page((tmp_path / "comparison.html").read_text()).texts))
    assert "Few yes no yes 40 10 no 5 45 Many c4 taken for c9: 6 To reproduce" in texts


def test_the_pages_commands_repeat_a_real_run(tmp_path, monkeypatch):
    def follow(commands, folder):
        folder.mkdir()
        monkeypatch.chdir(folder)
        for command in commands:
            assert CliRunner().invoke(main, shlex.split(command)[1:]).exit_code == 0

    run = "platform-plugins run --datasets iris wine -m ExtraTrees -m Bagging -f 2 --seeds 3 4"
    comparing = "platform-plugins compare --folder 'my runs' --control Bagging --seeds 3 4"
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    follow([f"{run} --folder 'my runs'", f"{comparing} --html page.html"], tmp_path / "first")
    first = compared(tmp_path / "first" / "my runs")
    page = Page((tmp_path / "first" / "page.html").read_text())
    commands = next(text for text in page.texts if text.startswith("platform-plugins run"))
    assert "--control Bagging" in commands
    follow(commands.splitlines(), tmp_path / "second")
    second = compared(tmp_path / "second" / "my runs")
    assert set(first["mean_ranks"]) == {"ExtraTrees", "Bagging"}
    assert second["pairs"] == first["pairs"]
