"""The comparison as JSON, for other programs."""

import json
from typing import Any

from platform_plugins.comparison.analysis import Comparison, Pair, Standing
from platform_plugins.comparison.verdict import verdict


def render(comparison: Comparison) -> str:
    protocol, standings = comparison.protocol, comparison.standings
    document = {
        "score": protocol.score,
        "lower_is_better": comparison.score.lower_is_better,
        "folds": protocol.folds,
        "stratified": protocol.stratified,
        "seeds": protocol.seeds,
        "level": comparison.options.level,
        "rope": comparison.options.rope,
        "datasets": comparison.datasets,
        "mean_ranks": {standing.label: standing.mean_rank for standing in standings},
        "entries": {standing.label: _entry(standing) for standing in standings},
        "friedman": comparison.friedman._asdict() if comparison.friedman else None,
        "control": comparison.control.label,
        "against_control": list(map(_pair, comparison.against_control)),
        "pairs": list(map(_pair, comparison.pairs)),
        "verdict": verdict(comparison),
        "notes": comparison.notes,
    }
    return json.dumps(document, indent=2) + "\n"


def _entry(standing: Standing) -> dict[str, Any]:
    return {
        "model": standing.entry.model,
        "source": standing.entry.source,
        "discretizer": standing.entry.discretizer,
        "mean_score": standing.scores.mean(),
        "fit_seconds": standing.fit_seconds,
        "results": {
            run.dataset: {
                "score": run.result.score,
                "deviation": run.result.score_std,
                "rank": rank,
                "hyperparameters": run.result.hyperparameters,
                "file": run.path.name,
            }
            for run, rank in zip(standing.runs, standing.ranks, strict=True)
        },
    }


def _pair(pair: Pair) -> dict[str, Any]:
    return {
        "model": pair.model.label,
        "rival": pair.rival.label,
        **dict(zip(("wins", "ties", "losses"), pair.wins_ties_losses, strict=True)),
        "mean_gain": pair.gains.mean(),
        "wilcoxon_p": pair.wilcoxon_p,
        "holm_p": pair.holm_p,
        "bayesian": pair.chances._asdict() if pair.chances else None,
    }
