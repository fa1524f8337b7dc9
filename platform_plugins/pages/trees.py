"""Trees as nested lists in HTML, for a page or a notebook. No Graphviz is needed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from platform_plugins.core.blend import Blend
from platform_plugins.core.describing import leading_trees, row_share
from platform_plugins.core.fitted import FittedModel
from platform_plugins.core.forest import Forest, Test, Tree
from platform_plugins.core.names import Names
from platform_plugins.pages.templates import render
from platform_plugins.wording import printable

_MOST_NODES = 127  # of a lone tree
_MOST_DEPTH = 12
_MEMBER_DEPTH = 4
_MEMBERS = [6, 6, 4, 4, 2]  # by their depth


@dataclass(frozen=True)
class Branch:
    text: str
    is_leaf: bool
    details: str
    children: Sequence["Branch"] = ()  # for yes and for no; none below the depth that is shown


def for_a_notebook(fitted: FittedModel | None) -> str:
    """Empty if there are no trees to draw."""
    if fitted is None or not isinstance(fitted.voters, Forest):
        return ""
    return str(drawn_trees(fitted.voters, Names.of(fitted)))


def drawn_trees(forest: Forest, names: Names) -> Markup:
    """As much as can be taken in: the top of a lone tree, or of an ensemble's leading trees."""
    depths = forest.nodes["depth"]
    if isinstance(forest, Tree):
        depth = min(int((np.bincount(depths).cumsum() <= _MOST_NODES).sum()) - 1, _MOST_DEPTH)
        shown = [0]
    else:
        depth = min(int(depths.max()), _MEMBER_DEPTH)
        shown = leading_trees(forest, _MEMBERS[depth])
    trees = [forest.member(index) for index in shown]
    return Markup(
        render(
            "pages/trees.html.jinja",
            cards=[
                (_heading(forest, index), _branch(tree, names, 0, depth))
                for index, tree in zip(shown, trees, strict=True)
            ],
            trees=len(forest.trees),
            blended=isinstance(forest, Blend),
            cut=any(tree.nodes["depth"].max() > depth for tree in trees),
        )
    )


def _heading(forest: Forest, index: int) -> list[str]:
    if isinstance(forest, Tree):
        return []
    error = [] if isinstance(forest, Blend) else [f"error {forest.errors[index]:.3g}"]
    return [f"Tree {index + 1:,}", *error, f"vote {forest.alphas[index]:.3g}"]


def _branch(tree: Forest, names: Names, position: int, depth: int) -> Branch:
    node = tree.nodes[position]
    if node["test"] == Test.LEAF:
        details = " · ".join(filter(None, [row_share(node), names.confidence(tree, node)]))
        return Branch(printable(names.outcome(node)), True, details)
    below = [node["first"], node["first"] + 1] if node["depth"] < depth else []
    children = [_branch(tree, names, child, depth) for child in below]
    return Branch(printable(f"{names.test(node)}?"), False, row_share(node), children)
