"""Fitted trees in words and as DOT graphs, for both faces."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from platform_plugins.core.forest import Forest, Stop, Test
from platform_plugins.core.samme import Committee
from platform_plugins.dot import quote
from platform_plugins.schema.schema import Schema

_MOST_INDENT = 40  # or a very deep tree's text would grow with the square of its size
_STYLE = [
    'graph [fontname="Helvetica", labelloc=t];',
    'node [fontname="Helvetica", shape=box, style="rounded,filled", fillcolor="#e3edf7"];',
    'edge [fontname="Helvetica", fontsize=11];',
]
_RESULT = 'fillcolor="#e2f2df"'


@dataclass(frozen=True)
class Names:
    """What to call things. A class or category without a name is shown by its code."""

    features: Sequence[str]
    target: str = "class"
    labels: Sequence[str] | None = None
    categories: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by feature and code

    @classmethod
    def of_schema(cls, schema: Schema) -> Self:
        categories = {
            schema.features[position]: list(map(str, vocabulary.values))
            for position, vocabulary in schema.vocabularies.items()
        }
        return cls(schema.features, schema.target, list(map(str, schema.classes)), categories)

    def test(self, node: np.void) -> str:
        feature, value = self.features[node["feature"]], float(node["value"])
        if node["test"] != Test.EQUALS:
            if value == math.inf:
                return f"{feature} is not missing"
            missing = " or missing" if node["test"] == Test.AT_MOST_OR_MISSING else ""
            return f"{feature} <= {value:.12g}{missing}"
        if math.isnan(value):
            return f"{feature} is missing"
        if feature in self.categories:
            return f"{feature} = {self.categories[feature][int(value)]}"
        return f"{feature} = {value:.16g}"

    def outcome(self, node: np.void) -> str:
        label = int(node["label"])
        return f"{self.target} = {label if self.labels is None else self.labels[label]}"


def stop_note(forest: Forest | Committee) -> str | None:
    """Why boosting ended early, if it did."""
    rounds, member = len(forest.alphas), "tree" if isinstance(forest, Forest) else "model"
    if forest.stop == Stop.PERFECT_TREE:
        return f"Stopped early at round {rounds}: its {member} is perfect on the training rows"
    advice = "; deepen the trees (base_max_depth)" if type(forest) is Forest else ""
    if learned_nothing(forest):
        return f"No {member} is better than chance, so all classes are equally likely{advice}"
    if forest.stop == Stop.ALL_ROUNDS:
        return None
    return f"Stopped early after round {rounds}: the next {member} is no better than chance{advice}"


def learned_nothing(forest: Forest | Committee) -> bool:
    return not (forest.alphas[0] or forest.alphas.any())


def tree_lines(tree: Forest, names: Names) -> list[str]:
    """A forest of one tree as an indented rule."""
    lines = []
    for _, node, _, answer in _preorder(tree):
        indent = "  " * min(node["depth"], _MOST_INDENT)
        lines.append(indent + (f"{answer}: " if answer else "") + _caption(tree, node, names, " "))
    return lines


def tree_graph(tree: Forest, names: Names, title: str = "") -> list[str]:
    lines = ["digraph Tree {", *_STYLE, f"label={quote(title)};"]
    for number, node, parent, answer in _preorder(tree):
        colour = f", {_RESULT}" if node["test"] == Test.LEAF else ""
        caption = quote(_caption(tree, node, names, "\n"))
        lines.append(f"n{number} [label={caption}{colour}];")
        if answer:
            lines.append(f'n{parent} -> n{number} [label="{answer}"];')
    return [*lines, "}"]


def forest_graph(forest: Forest, names: Names, title: str = "") -> list[str]:
    """Each member's rule, with an arrow that carries its weight to the vote."""
    lines = ["digraph Ensemble {", *_STYLE, f"label={quote(title)}; rankdir=LR;"]
    lines.append(f"vote [label={quote(f'Weighted vote on {names.target}')}, {_RESULT}];")
    for index, alpha in enumerate(forest.alphas):
        rule = [f"Tree {index + 1}", *tree_lines(forest.member(index), names)]
        # One string a line, since Graphviz limits the length of each.
        label = " + ".join(f'{quote(line)} + "\\l"' for line in rule)
        lines.append(f"t{index} [label={label}];")
        lines.append(f't{index} -> vote [label="weight {alpha:.4g}"];')
    return [*lines, "}"]


def _preorder(tree: Forest) -> Iterator[tuple[int, np.void, int, str]]:
    """Each node's number, record, parent's number and the answer that leads to it."""
    pending = [(0, 0, "")]
    for number in range(len(tree.nodes)):
        position, parent, answer = pending.pop()
        node = tree.nodes[position]
        yield number, node, parent, answer
        if node["test"] != Test.LEAF:
            pending += [(node["first"] + 1, number, "No"), (node["first"], number, "Yes")]


def _caption(tree: Forest, node: np.void, names: Names, separator: str) -> str:
    if node["test"] != Test.LEAF:
        return f"{names.test(node)}?"
    share = tree.shares["share"][node["first"] : node["first"] + node["shares"]].max()
    return f"{names.outcome(node)}{separator}(share {share:.3f})"
