"""The shared page pieces keep users' text as text and figures apart."""

import re
from xml.etree import ElementTree

import matplotlib as mpl

from platform_plugins.pages import figures
from platform_plugins.pages.templates import render_page

NAME = r'</svg><script> $\frac$ id="x" url(#y) 猫'


def plot(name):
    with figures.drawing(3, 2) as figure:
        axes = figure.subplots()
        axes.semilogy([0.001, 1], "o")
        figures.label_logarithms(axes.yaxis)
        axes.set_title(NAME)
        return figures.inline_svg(figure, name, NAME)


def test_text_in_a_figure_is_drawn_as_typed_whatever_the_users_settings():
    with mpl.rc_context({"text.usetex": True}):
        svg = ElementTree.fromstring(plot("a"))
    assert svg.get("aria-label") == NAME
    assert {NAME, "0.01"} <= set(svg.itertext())


def test_figures_are_repeatable_and_share_no_id():
    assert plot("a") == plot("a")
    first, second = ({e.get("id") for e in ElementTree.fromstring(plot(n)).iter()} for n in "ab")
    assert first & second == {None}
    assert set(re.findall(r'(?:href="|path="url\()#([^")]+)', plot("a"))) < first


def test_values_in_a_template_are_escaped():
    assert "<h1>&lt;script&gt;</h1>" in render_page("pages/base.html.jinja", "<script>")
