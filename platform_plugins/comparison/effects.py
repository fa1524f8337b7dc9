"""Which of a run's settings take effect, as the installed model tells.

`b_main` records only the hyperparameters that it was given, and every file names a smoothing,
whether or not its model reads it. A model that is not installed is taken at its file's word.
"""

import json
from functools import cache
from typing import Any, NamedTuple

from platform_plugins.harness.configured import ConfiguredModel
from platform_plugins.harness.scores import SCORES
from platform_plugins.harness.tasks import PLUGIN_FAILURES
from platform_plugins.registry import PREFIX

# The platform's models whose defaults our models of the same names share.
_TWINS = {"AdaBoost", "DecisionTree", "TAN", "KDB", "AODE", "BoostAODE"}
_OF_A_BASE_MODEL = ("base_model", "base_hyperparameters")
_CHANGE_NO_ANSWER = {"n_jobs", "nthread", "num_threads", "thread_count", "verbose", "verbosity"}


class Effects(NamedTuple):
    hyperparameters: dict[str, Any]
    uses_smoothing: bool


def effects(model: str, given: dict[str, Any], score: str) -> Effects:
    hyperparameters, uses_smoothing = _asked(model, json.dumps(given))
    if model.removeprefix(PREFIX) == "DecisionTree":
        # The platform's tree ignores it. Ours smooths a leaf's shares, which changes no label.
        uses_smoothing = model.startswith(PREFIX) and not SCORES[score].of_counts
    unset = {key for key in _OF_A_BASE_MODEL if hyperparameters.get(key) is None}
    kept = {k: v for k, v in hyperparameters.items() if k not in _CHANGE_NO_ANSWER | unset}
    return Effects(kept, uses_smoothing)


@cache
def _asked(model: str, given_as_json: str) -> Effects:
    given = json.loads(given_as_json)
    if not (model.startswith(PREFIX) or model in _TWINS):
        return Effects(given, uses_smoothing=True)
    try:
        configured = ConfiguredModel.with_defaults(model).set(given)
        return Effects(given | configured.effective, configured.create().usesSmoothing())
    except PLUGIN_FAILURES:
        return Effects(given, uses_smoothing=True)
