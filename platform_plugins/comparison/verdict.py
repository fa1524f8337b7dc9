"""The comparison in plain words, claiming no more than the tests show."""

from collections import defaultdict

from platform_plugins.comparison.analysis import LEAST_DATASETS, Comparison, Pair
from platform_plugins.comparison.statistics import least_for_wilcoxon
from platform_plugins.comparison.tables import p_value
from platform_plugins.wording import counted, listed, printable


def title(comparison: Comparison) -> str:
    score = comparison.score.title
    return (
        f"{score[0].upper()}{score[1:]} of {counted(len(comparison.standings), 'model')}"
        f" on {counted(len(comparison.datasets), 'data set')}"
    )


def method(comparison: Comparison) -> str:
    protocol = comparison.protocol
    kind = "Stratified" if protocol.stratified else "Unstratified"
    seeds = f"seed{'s' * (len(protocol.seeds) > 1)} {listed(map(str, protocol.seeds))}"
    direction = " A lower score is better." * comparison.score.lower_is_better
    validation = f"{kind} {protocol.folds}-fold cross-validation with {seeds}"
    return f"{validation}{_discretizing(comparison)}.{direction}"


def _discretizing(comparison: Comparison) -> str:
    users = defaultdict(list)
    for standing in comparison.standings:
        users[printable(standing.entry.discretizer)].append(standing.label)
    return "".join(
        f"; discretized by {discretizer}" + f" for {listed(labels)}" * (len(users) > 1)
        for discretizer, labels in users.items()
        if discretizer != "none"
    )


def verdict(comparison: Comparison) -> list[str]:
    """A few short paragraphs."""
    if not comparison.pairs:
        return [f"{comparison.control.label} is the only model, so there is nothing to test."]
    if len(comparison.standings) == 2:
        paragraphs = [_duel(comparison, comparison.pairs[0])]
    else:
        paragraphs = [f"{_leaders(comparison)} {_friedman(comparison)}"]
        if comparison.ranks_differ:
            paragraphs.append(_post_hoc(comparison))
    if comparison.pairs[0].wilcoxon_p is not None:
        paragraphs.append(_bayesian(comparison))
    elif comparison.friedman:
        paragraphs.append(_too_few_for_wilcoxon(comparison))
    return paragraphs


def _leaders(comparison: Comparison) -> str:
    best = comparison.standings[0].mean_rank
    leaders = [standing.label for standing in comparison.standings if standing.mean_rank == best]
    return f"{listed(leaders)} {'share' if leaders[1:] else 'has'} the best mean rank, {best:.2f}."


def _friedman(comparison: Comparison) -> str:
    datasets = counted(len(comparison.datasets), "data set")
    if comparison.friedman is None:
        return (
            f"With {datasets} there are too few for any test (Friedman's needs {LEAST_DATASETS}),"
            " so the order may be chance."
        )
    evidence = f"Friedman's test, {_p(comparison.friedman.p)}"
    if comparison.ranks_differ:
        return f"The models' ranks differ by more than chance explains ({evidence})."
    return (
        f"On these {datasets} the order could be chance ({evidence}), which does not show that"
        " the models are equal."
    )


def _post_hoc(comparison: Comparison) -> str:
    ahead, behind, undecided = [], [], []
    for pair in comparison.against_control:
        if not comparison.is_significant(pair.holm_p):
            undecided.append(pair.model.label)
        elif pair.model.mean_rank > pair.rival.mean_rank:
            behind.append(pair.model.label)
        else:
            ahead.append(pair.model.label)
    findings = {"ranks better than": behind, "ranks worse than": ahead}
    findings["cannot be told apart from"] = undecided
    return (
        f"By Holm's test at the {comparison.options.level:g} level, {comparison.control.label} "
        + "; it ".join(f"{finding} {listed(names)}" for finding, names in findings.items() if names)
        + "."
    )


def _duel(comparison: Comparison, pair: Pair) -> str:
    wins, ties, losses = pair.wins_ties_losses
    record = (
        f"Against {pair.rival.label}, {pair.model.label} wins on {counted(wins, 'data set')},"
        f" ties on {ties} and loses on {losses}."
    )
    if pair.wilcoxon_p is None:
        return f"{record} {_too_few_for_wilcoxon(comparison)} The difference may be chance."
    evidence = f"Wilcoxon's test, {_p(pair.wilcoxon_p)}"
    if comparison.is_significant(pair.wilcoxon_p):
        winner = pair.model if pair.signed_rank_sum > 0 else pair.rival
        return f"{record} {winner.label} is better by more than chance explains ({evidence})."
    return f"{record} That could be chance ({evidence}), which does not show that they are equal."


def _too_few_for_wilcoxon(comparison: Comparison) -> str:
    level = comparison.options.level
    return (
        f"There are too few data sets for Wilcoxon's test, which needs {least_for_wilcoxon(level)}"
        f" to reach the {level:g} level."
    )


def _bayesian(comparison: Comparison) -> str:
    certainty = 1 - comparison.options.level
    findings = []
    # The chances are the other model's, so its "worse" is the control's "better".
    regions = {"better than": "worse", "equivalent to": "equivalent", "worse than": "better"}
    for finding, region in regions.items():
        names = [
            pair.model.label
            for pair in comparison.against_control
            if getattr(pair.chances, region) >= certainty
        ]
        if names:
            findings.append(f"{finding} {listed(names)}")
    opening = f"Counting gaps within {comparison.options.rope:g} as unimportant, the Bayesian test"
    control, probable = comparison.control.label, f"at least {100 * certainty:g}% probable"
    if not findings:
        return f"{opening} finds nothing about {control} that is {probable}."
    return f"{opening} finds it {probable} that {control} is {'; '.join(findings)}."


def _p(p: float) -> str:
    shown = p_value(p)
    return f"p {shown}" if shown.startswith("<") else f"p = {shown}"
