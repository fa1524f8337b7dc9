"""Fitted trees in words and as DOT graphs, for both faces."""

import math
from collections.abc import Iterator

import numpy as np

from platform_plugins.core.blend import Blend
from platform_plugins.core.forest import Forest, Stop, Test
from platform_plugins.core.names import Names
from platform_plugins.core.samme import Committee
from platform_plugins.dot import quote
from platform_plugins.wording import counted

_MOST_INDENT = 40  # or a very deep tree's text would grow with the square of its size
_BLEND_SHOWN = 12, 3  # how many trees, and to what depth
_STYLE = [
    'graph [fontname="Helvetica", labelloc=t];',
    'node [fontname="Helvetica", shape=box, style="rounded,filled", fillcolor="#e3edf7"];',
    'edge [fontname="Helvetica", fontsize=11];',
]
_RESULT = 'fillcolor="#e2f2df"'


def stop_note(forest: Forest | Committee) -> str | None:
    """Why boosting ended early, if it did."""
    rounds, member = len(forest.alphas), "tree" if isinstance(forest, Forest) else "model"
    if forest.stop == Stop.PERFECT_TREE:
        return f"Stopped early at round {rounds}: its {member} is perfect on the training rows"
    advice = "; deepen the trees (base_max_depth)" if type(forest) is Forest else ""
    if learned_nothing(forest) and isinstance(forest, Blend) and forest.validation:
        return "No run did better than guessing on held-out rows, so the model only guesses"
    if learned_nothing(forest):
        return f"No {member} is better than chance, so all classes are equally likely{advice}"
    if forest.stop == Stop.ALL_ROUNDS:
        return None
    return f"Stopped early after round {rounds}: the next {member} is no better than chance{advice}"


def blend_notes(blend: Blend) -> list[str]:
    if not (scores := blend.validation):
        return []
    return [
        f"Out of fold: accuracy {scores.accuracy:.4f} and log loss {scores.log_loss:.4f}. Guessing"
        f" the commonest class: {scores.guessing_accuracy:.4f} and {scores.guessing_log_loss:.4f}"
    ]


def learned_nothing(forest: Forest | Committee) -> bool:
    return not (forest.alphas[0] or forest.alphas.any())


def tree_lines(
    tree: Forest, names: Names, depth: float = math.inf, rows: bool = False
) -> list[str]:
    """A forest of one tree as an indented rule, down to `depth`; with `rows`, also their shares."""
    lines = []
    for _, node, _, answer in _preorder(tree, depth):
        caption = " ".join(_caption(tree, node, names, rows))
        goes_on = " ..." if node["test"] != Test.LEAF and node["depth"] == depth else ""
        indent = "  " * min(node["depth"], _MOST_INDENT)
        lines.append(indent + (f"{answer}: " if answer else "") + caption + goes_on)
    return lines


def tree_graph(tree: Forest, names: Names, title: str = "") -> list[str]:
    lines = ["digraph Tree {", *_STYLE, f"label={quote(title)};"]
    for number, node, parent, answer in _preorder(tree, math.inf):
        colour = f", {_RESULT}" if node["test"] == Test.LEAF else ""
        caption = quote("\n".join(_caption(tree, node, names, rows=True)))
        lines.append(f"n{number} [label={caption}{colour}];")
        if answer:
            lines.append(f'n{parent} -> n{number} [label="{answer}"];')
    return [*lines, "}"]


def forest_graph(forest: Forest, names: Names, title: str = "") -> list[str]:
    """Each member's rule, with an arrow that carries its weight to the vote. Of a blend's
    thousands, only the tops of the leading ones."""
    count, depth = _BLEND_SHOWN if isinstance(forest, Blend) else (len(forest.trees), math.inf)
    lines = ["digraph Ensemble {", *_STYLE, f"label={quote(title)}; rankdir=LR;"]
    lines.append(f"vote [label={quote(f'Weighted vote on {names.target}')}, {_RESULT}];")
    for index in leading_trees(forest, count):
        rule = [f"Tree {index + 1}", *tree_lines(forest.member(index), names, depth, rows=True)]
        # One string a line, since Graphviz limits the length of each.
        label = " + ".join(f'{quote(line)} + "\\l"' for line in rule)
        lines.append(f"t{index} [label={label}];")
        lines.append(f't{index} -> vote [label="weight {forest.alphas[index]:.4g}"];')
    if (others := len(forest.trees) - count) > 0:
        lines += [f'others [label="and {counted(others, "weaker tree")}"];', "others -> vote;"]
    return [*lines, "}"]


def leading_trees(forest: Forest, count: int) -> list[int]:
    """The first rounds; or, as a blend has no one order, those of the largest mean vote."""
    if not isinstance(forest, Blend):
        return list(range(min(count, len(forest.trees))))
    return sorted(np.argsort(-forest.influence(), kind="stable")[:count].tolist())


def row_share(node: np.void) -> str:
    """Empty for a model of format 1."""
    return "" if math.isnan(node["rows"]) else f"{100 * node['rows']:.3g}% of rows"


def _preorder(tree: Forest, depth: float) -> Iterator[tuple[int, np.void, int, str]]:
    """Each node's number, record, parent's number and the answer that leads to it."""
    pending, number = [(0, 0, "")], 0
    while pending:
        position, parent, answer = pending.pop()
        node = tree.nodes[position]
        yield number, node, parent, answer
        if node["test"] != Test.LEAF and node["depth"] < depth:
            pending += [(node["first"] + 1, number, "No"), (node["first"], number, "Yes")]
        number += 1


def _caption(tree: Forest, node: np.void, names: Names, rows: bool) -> list[str]:
    if node["test"] == Test.LEAF:
        caption = [names.outcome(node), f"({names.confidence(tree, node)})"]
    else:
        caption = [f"{names.test(node)}?"]
    return [*caption, f"[{share}]"] if rows and (share := row_share(node)) else caption
