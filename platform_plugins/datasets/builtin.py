"""Data sets that need no files: scikit-learn's bundled ones, and two that can be enumerated."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from platform_plugins.datasets.dataset import Dataset
from platform_plugins.schema.columns import Coded, Column

_LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def _bundled(name: str) -> Dataset:
    import sklearn.datasets

    bunch = getattr(sklearn.datasets, f"load_{name.replace('-', '_')}")()
    columns = dict(zip(map(str, bunch.feature_names), bunch.data.T, strict=True))
    return Dataset.learned(
        name, columns, "class", _words(bunch.target_names.astype(str)[bunch.target])
    )


def _tic_tac_toe() -> Dataset:
    """Every board on which a game can end, x having begun. Positive if x has won."""
    places = itertools.product(("top", "middle", "bottom"), ("left", "middle", "right"))
    features = [f"{row}-{column}-square" for row, column in places]
    boards = _endgames()
    columns: dict[str, Column] = {
        feature: _words(board[place] for board in boards) for place, feature in enumerate(features)
    }
    labels = _words("positive" if _wins(board, "x") else "negative" for board in boards)
    return Dataset.learned("tic-tac-toe", columns, "class", labels)


def _endgames() -> list[str]:
    ended: list[str] = []
    boards = {"b" * 9}
    for player in "xoxoxoxox":
        boards = {after for board in boards for after in _moves(board, player)}
        over = {board for board in boards if _wins(board, player) or "b" not in board}
        ended += over
        boards -= over
    return sorted(ended, key=lambda board: (_wins(board, "x"), board), reverse=True)


def _moves(board: str, player: str) -> Iterator[str]:
    return (board[:i] + player + board[i + 1 :] for i in range(9) if board[i] == "b")


def _wins(board: str, player: str) -> bool:
    return any(board[a] == board[b] == board[c] == player for a, b, c in _LINES)


def _balance_scale() -> Dataset:
    """Weights and distances from 1 to 5. The scale tips Left or Right, or is Balanced."""
    features = ["left-weight", "left-distance", "right-weight", "right-distance"]
    X = np.indices((5, 5, 5, 5), dtype=np.float64).reshape(4, -1) + 1
    labels = _words("BLR"[int(side)] for side in np.sign(X[0] * X[1] - X[2] * X[3]))
    return Dataset.learned("balance-scale", dict(zip(features, X, strict=True)), "class", labels)


def _words(cells: Iterable[str]) -> Coded:
    words, codes = np.unique(list(cells), return_inverse=True)
    return Coded(codes, words.tolist())


BUILT_IN: dict[str, Callable[[], Dataset]] = {
    "balance-scale": _balance_scale,
    "breast-cancer": partial(_bundled, "breast-cancer"),
    "digits": partial(_bundled, "digits"),
    "iris": partial(_bundled, "iris"),
    "tic-tac-toe": _tic_tac_toe,
    "wine": partial(_bundled, "wine"),
}
