"""The comparison as JSON, for other programs."""

import json
from typing import Any

from platform_plugins.comparison.analysis import Comparison, Standing
from platform_plugins.comparison.confusions import ClassResults
from platform_plugins.comparison.pairs import Method, Pair
from platform_plugins.comparison.verdict import verdict


def render(comparison: Comparison) -> str:
    protocol, standings = comparison.protocol, comparison.standings
    classes = list(map(comparison.class_results, range(len(comparison.datasets))))
    document = {
        "score": protocol.score,
        "lower_is_better": comparison.score.lower_is_better,
        "folds": protocol.folds,
        "stratified": protocol.stratified,
        "seeds": protocol.seeds,
        "level": comparison.options.level,
        "rope": comparison.options.rope,
        "datasets": comparison.datasets,
        "splits": {run.dataset: run.split for run in comparison.control.runs},
        "mean_ranks": {standing.label: standing.mean_rank for standing in standings},
        "entries": {standing.label: _entry(standing, classes) for standing in standings},
        "friedman": comparison.friedman._asdict() if comparison.friedman else None,
        "control": comparison.control.label,
        "against_control": [_pair(comparison, p, p.post_hoc_p) for p in comparison.against_control],
        "pairs": [_pair(comparison, pair, pair.adjusted_p) for pair in comparison.pairs],
        "verdict": verdict(comparison),
        "notes": comparison.notes,
    }
    return json.dumps(document, indent=2) + "\n"


def _entry(standing: Standing, classes: list[ClassResults | None]) -> dict[str, Any]:
    return {
        "model": standing.entry.model,
        "source": standing.entry.source,
        "discretizer": standing.entry.discretizer,
        "tuning": standing.entry.tuning,
        "mean_score": standing.scores.mean(),
        "fit_seconds": standing.fit_seconds,
        "predict_seconds": standing.predict_seconds,
        "model_bytes": standing.model_bytes,
        "nodes": standing.nodes,
        "results": {
            run.dataset: {
                "score": run.result.score,
                "deviation": run.result.score_std,
                "rank": rank,
                "hyperparameters": run.result.hyperparameters,
                "file": run.path.name,
                "classes": _classes(found, standing.label),
            }
            for run, rank, found in zip(
                standing.runs, standing.ranks.tolist(), classes, strict=True
            )
        },
    }


def _classes(found: ClassResults | None, model: str) -> dict[str, Any] | None:
    if not found or model not in found.tallies:
        return None
    return {
        label: {"tested": tested, "precision": precision, "recall": recall}
        for label, tested, precision, recall in found.rows(model)
    }


def _pair(comparison: Comparison, pair: Pair, holm_p: float | None) -> dict[str, Any]:
    winner = comparison.winner(pair)
    return {
        "model": pair.model.label,
        "rival": pair.rival.label,
        **dict(zip(("wins", "ties", "losses"), pair.wins_ties_losses, strict=True)),
        "mean_gain": pair.mean_gain,
        "winner": winner and winner.label,
        "wilcoxon_p": pair.p if pair.method is Method.WILCOXON else None,
        "corrected_t_p": pair.p if pair.method is Method.CORRECTED_T else None,
        "adjusted_p": pair.adjusted_p,
        "holm_p": holm_p,
        "bayesian": pair.chances._asdict() if pair.chances else None,
    }
