"""The contract's clauses. Each function's name is what `check` prints."""

import json
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from platform_plugins.arrays import is_tensor
from platform_plugins.contract.trials import (
    CLASS_NAME,
    Breach,
    Exercise,
    checked_probabilities,
    require,
    same,
    trying,
)
from platform_plugins.errors import InputError, NotFittedError
from platform_plugins.interfaces import Classifier, Smoothing, Status
from platform_plugins.registry import Factory

Clause: TypeAlias = Callable[[Factory], None]

_COUNTS = ("getNumberOfNodes", "getNumberOfEdges", "getNumberOfStates", "getClassNumStates")


def a_new_model(factory: Factory) -> None:
    model = factory()
    require(model is not factory(), "the factory must make a new model on every call")
    require(isinstance(model.getVersion(), str), "getVersion must return a string before fit")
    require(model.getStatus() == Status.NORMAL, "the status must be NORMAL before fit")
    for method in ("predict", "predict_proba"):
        try:
            getattr(model, method)(Exercise.easy().X)
        except NotFittedError:
            continue
        raise Breach(f"{method} must raise NotFittedError before fit")


def shapes_and_probabilities(factory: Factory) -> None:
    for classes in (4, 2):
        with trying(f"{classes} classes"):
            problem = Exercise.easy(classes=classes)
            accuracy = np.mean(problem.answer(factory()).argmax(axis=1) == problem.y)
            require(
                accuracy >= 0.5 / classes,
                f"training accuracy on easy data is {accuracy:.2f}, far below chance;"
                " column k of the probabilities must belong to class k",
            )


def repeatable_results(factory: Factory) -> None:
    require(
        same(Exercise.easy().answer(factory()), Exercise.easy().answer(factory())),
        "two fits on the same data disagree; seed any randomness, and share no state among models",
    )


def predict_and_score(factory: Factory) -> None:
    problem, model = Exercise.easy(), factory()
    first_maximum = problem.answer(model).argmax(axis=1)
    predicted = np.asarray(model.predict(problem.X))
    require(predicted.dtype.kind in "iu", f"predict must return integers, not {predicted.dtype}")
    require(same(predicted, first_maximum), "predict must be the first maximum of predict_proba")
    accuracy = np.mean(predicted == problem.y)
    require(same(model.score(problem.X, problem.y), accuracy), "score must be the accuracy")


def independent_samples(factory: Factory) -> None:
    problem, model = Exercise.easy(), factory()
    together = problem.answer(model)
    for count in (1, len(problem.features)):
        with trying(f"a batch of {count}"):
            require(
                same(checked_probabilities(model, problem.X[:, -count:]), together[-count:]),
                "a sample's probabilities depend on the other samples passed with it",
            )


def input_kinds(factory: Factory) -> None:
    problem = Exercise.easy()
    X, y = problem.X, problem.y
    expected = problem.answer(factory())
    kinds: dict[str, tuple[Any, Any]] = {
        "nested lists": (X.tolist(), y.tolist()),
        "uint8 arrays": (X.astype(np.uint8), y.astype(np.uint8)),
        "float arrays": (X.astype(np.float32), y.astype(np.float64)),
        "a Fortran-ordered array": (np.asfortranarray(X, np.int64), y),
        "strided arrays": (X.repeat(2, axis=1)[:, ::2], y.repeat(2)[::2]),
        "read-only arrays": (np.broadcast_to(X, X.shape), np.broadcast_to(y, y.shape)),
        "the labels as X's last row": (np.vstack([X, y]), None),
    }
    if find_spec("torch"):
        torch = import_module("torch")
        kinds["tensors"] = (torch.tensor(X), torch.tensor(y))
    for kind, (table, labels) in kinds.items():
        with trying(kind):
            model = replace(problem, X=table, y=labels).fit(factory())
            answer = model.predict_proba(table[: len(X)])
            require(is_tensor(answer) == is_tensor(table), "only tensors must give tensors")
            require(same(answer, expected), "the probabilities differ from those for int32 arrays")


def ownership_of_the_data(factory: Factory) -> None:
    original, lent, model = Exercise.easy(), Exercise.easy(), factory()
    before = lent.answer(model)
    require(same(lent.X, original.X) and same(lent.y, original.y), "the model altered X or y")
    lent.X[:], lent.y[:] = 0, 0
    require(
        same(model.predict_proba(original.X), before),
        "the model changed when the caller reused X and y; copy what must outlive fit",
    )


def absent_classes(factory: Factory) -> None:
    problem = Exercise.easy()
    for present in ([1, 2, 3], [0, 1, 3], [0, 1], [2]):
        with trying(f"4 classes declared and only {present} in training"):
            rows = np.isin(problem.y, present)
            answer = replace(problem, X=problem.X[:, rows], y=problem.y[rows]).answer(factory())
            # Smoothing may hand an absent class the odd unusual sample.
            require(
                np.isin(answer.argmax(axis=1), present).mean() >= 0.85,
                "a class that never occurred is often predicted; column k must belong to class k",
            )


def unseen_categories(factory: Factory) -> None:
    problem = Exercise.easy()
    model = replace(problem, states=problem.states | {"x0": list(range(5))}).fit(factory())
    for value, case in ((4, "declared but not in training"), (99, "outside its states")):
        with trying(f"a category that is {case}"):
            problem.X[0] = value
            checked_probabilities(model, problem.X)


def every_smoothing(factory: Factory) -> None:
    for smoothing in Smoothing:
        with trying(f"Smoothing.{smoothing.name}"):
            problem = replace(Exercise.easy(rows=40), smoothing=smoothing)
            model = problem.fit(factory())
            checked_probabilities(model, np.indices((4, 4, 4)).reshape(3, -1))


def refitting(factory: Factory) -> None:
    first = Exercise.easy()
    for case, second in (
        ("data of the same shape", replace(first, y=first.y[::-1])),
        ("fewer features and classes", Exercise.easy(features=2, classes=3, rows=90)),
    ):
        with trying(case):
            used, new = first.fit(factory()), factory()
            complaint = "a second fit must leave no trace of the first, but differs in"
            require(same(second.answer(used), second.answer(new)), f"{complaint} predict_proba")
            for method in (*_COUNTS, "getNotes", "getStatus"):
                require(getattr(used, method)() == getattr(new, method)(), f"{complaint} {method}")


def separate_models(factory: Factory) -> None:
    problem, model = Exercise.easy(), factory()
    before = problem.answer(model)
    replace(problem, y=problem.y[::-1]).fit(factory())
    require(same(model.predict_proba(problem.X), before), "fitting one model changed another")


def hyperparameters(factory: Factory) -> None:
    model = factory()
    with trying("each constructor parameter read back as an attribute of the same name"):
        values = model.getHyperparameters()
    require(
        values.keys() <= set(model.getValidHyperparameters()),
        "getValidHyperparameters must name every key of getHyperparameters",
    )
    with trying("the hyperparameters saved as JSON, as in a result file, and set again"):
        model.setHyperparameters(json.loads(json.dumps(values, allow_nan=False)))
        problem = Exercise.easy()
        require(same(problem.answer(model), problem.answer(factory())), "the model changed")
    try:
        factory().setHyperparameters({"no_such_key": 1})
    except InputError:
        return
    raise Breach("setHyperparameters must raise InputError for an unknown key")


def descriptions(factory: Factory) -> None:
    problem, awkward = Exercise.easy(), 'a "quoted" name'
    states = problem.states | {awkward: problem.states["x0"]}
    model = replace(problem, features=[awkward, "x1", "x2"], states=states).fit(factory())
    for method in _COUNTS:
        count = getattr(model, method)()
        require(
            isinstance(count, Integral) and 0 <= int(count) < 2**31,
            f"{method} must return a count that fits a C int, not {count!r}",
        )
    classes = len(states[CLASS_NAME])
    require(model.getClassNumStates() == classes, f"getClassNumStates must be {classes} here")
    require(model.getStatus() in list(Status), "getStatus must return a Status")
    require(isinstance(model.dump_cpt(), str), "dump_cpt must return a string")
    for method in ("getNotes", "show", "topological_order"):
        _text_of(model, method)
    dot = _text_of(model, "graph", awkward)
    require("graph" in dot and dot.rstrip().endswith("}"), "graph must return a DOT graph")
    require(awkward not in dot, "graph must escape names and its title; use dot.quote")


def _text_of(model: Classifier, method: str, *arguments: str) -> str:
    lines = getattr(model, method)(*arguments)
    require(
        isinstance(lines, list) and all(isinstance(line, str) for line in lines),
        f"{method} must return a list of strings",
    )
    return "\n".join(lines)


def staged_probabilities(factory: Factory) -> None:
    problem, model = Exercise.easy(), factory()
    if hasattr(model, "staged_predict_proba"):
        final = problem.answer(model)
        stages = list(model.staged_predict_proba(problem.X))
        require(
            stages and same(stages[-1], final),
            "the last stage of staged_predict_proba must equal predict_proba",
        )


def weights(factory: Factory) -> None:
    problem = Exercise.easy(classes=2)
    shares = []
    for favoured in (0, 1):
        weighted = replace(problem, weights=np.where(problem.y == favoured, 100.0, 1.0))
        shares.append(weighted.answer(model := factory())[:, 0].mean())
    if same(*shares) and model.getStatus() == Status.WARNING and model.getNotes():
        raise InputError("; ".join(model.getNotes()))
    require(shares[0] > shares[1], "weighting a class's rows does not raise its probability")
    with trying("some weights zero"):
        replace(problem, weights=np.arange(len(problem.y)) % 3).answer(factory())


def numeric_features(factory: Factory) -> None:
    problem = Exercise.easy()
    X = problem.X + np.random.default_rng(0).uniform(-0.4, 0.4, problem.X.shape)
    states = {**problem.states, **{name: [] for name in problem.features}}
    replace(problem, X=X.astype(np.float32), states=states).answer(factory())


def missing_values(factory: Factory) -> None:
    problem = Exercise.easy()
    X = problem.X.astype(np.float64)
    X[0, ::7] = np.nan
    with trying("NaN in training"):
        replace(problem, X=X).answer(factory())
    with trying("NaN only when predicting"):
        checked_probabilities(problem.fit(factory()), X)


BASIC: tuple[Clause, ...] = (a_new_model, shapes_and_probabilities, repeatable_results)
FURTHER: tuple[Clause, ...] = (
    predict_and_score,
    independent_samples,
    input_kinds,
    ownership_of_the_data,
    absent_classes,
    unseen_categories,
    every_smoothing,
    refitting,
    separate_models,
    hyperparameters,
    descriptions,
    staged_probabilities,
)
# A model may decline these by raising InputError, or ignore weights with a warning and a note.
OPTIONAL: tuple[Clause, ...] = (weights, numeric_features, missing_values)
