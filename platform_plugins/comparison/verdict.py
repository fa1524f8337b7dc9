"""The comparison in plain words, claiming no more than the tests show."""

from collections import defaultdict

from platform_plugins.arrays import grouped
from platform_plugins.comparison.analysis import Comparison
from platform_plugins.comparison.pairs import Method, Pair
from platform_plugins.comparison.runs import PLATFORM_SPLIT
from platform_plugins.comparison.statistics import least_for_wilcoxon
from platform_plugins.comparison.tables import p_statement
from platform_plugins.wording import counted, listed, printable

_BETTER, _WORSE, _UNDECIDED = "is better than", "is worse than", "cannot be told apart from"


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
    return f"{validation}{_splitting(comparison)}{_discretizing(comparison)}.{direction}"


def _splitting(comparison: Comparison) -> str:
    datasets = defaultdict(list)
    for run in comparison.control.runs:
        datasets[run.split].append(run.dataset)
    return "".join(
        f"; folds {split}" + f" on {listed(names)}" * (len(datasets) > 1)
        for split, names in datasets.items()
        if split != PLATFORM_SPLIT
    )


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
    """A few short paragraphs.

    Which of two models is better, if either, rests on those two alone. Holm's correction counts
    the other pairs, so it only decides whether that finding is confirmed; it never denies it.
    """
    against = comparison.against_control
    if not against:
        return [f"{comparison.control.label} is the only model, so there is nothing to test."]
    if len(against) == 1:
        paragraphs = [_duel(comparison, comparison.pairs[0])]
    else:
        paragraphs = [_leaders(comparison), *(_findings(comparison, method) for method in Method)]
        untested = [pair for pair in against if not pair.method]
        for alike in grouped(untested, lambda pair: _why_untested(comparison, pair)):
            whom = (
                "" if alike == against else f" Not tested: {listed(p.model.label for p in alike)}."
            )
            paragraphs.append(_why_untested(comparison, alike[0]) + whom)
    if any(pair.method and pair.chances for pair in against):
        paragraphs.append(_bayesian(comparison))
    return list(filter(None, paragraphs))


def _leaders(comparison: Comparison) -> str:
    best = comparison.standings[0]
    leaders = [s.label for s in comparison.standings if s.mean_rank == best.mean_rank]
    feat = f"mean rank, {best.mean_rank:.2f}"
    if len(comparison.datasets) == 1:
        feat = f"score, {best.scores[0]:.4f}"
    opening = f"{listed(leaders)} {'share' if leaders[1:] else 'has'} the best {feat}."
    if not (friedman := comparison.friedman):
        return opening
    finds = "finds" if comparison.is_significant(friedman.p) else "does not show"
    evidence = p_statement(friedman.p)
    return f"{opening} Friedman's test {finds} that the ranks differ overall ({evidence})."


def _findings(comparison: Comparison, method: Method) -> str:
    confirmed: dict[str, list[str]] = {finding: [] for finding in (_BETTER, _WORSE, _UNDECIDED)}
    unconfirmed: dict[str, list[str]] = {finding: [] for finding in (_BETTER, _WORSE)}
    for pair in comparison.against_control:
        if pair.method is method:
            winner = comparison.winner(pair)
            finding = {pair.rival: _BETTER, pair.model: _WORSE, None: _UNDECIDED}[winner]
            holds = not winner or comparison.is_significant(pair.adjusted_p)
            (confirmed if holds else unconfirmed)[finding].append(pair.model.label)
    control, level = comparison.control.label, f"at the {comparison.options.level:g} level"
    correction = f"Holm's correction for {comparison.control_family}"
    sentences = []
    if clauses := _clauses(confirmed):
        sentences.append(f"By {method.value} with {correction}, {level}, {control} {clauses}.")
    if clauses := _clauses(unconfirmed):
        opening = "Taking each pair alone"
        if not sentences:
            opening = f"By {method.value} on each pair alone, {level}"
        sentences.append(
            f"{opening}, {control} {clauses}; but {correction} leaves that unconfirmed, so claim it"
            " only for a pair that was singled out in advance."
        )
    return " ".join(sentences)


def _clauses(findings: dict[str, list[str]]) -> str:
    return "; it ".join(
        f"{finding} {listed(names)}" for finding, names in findings.items() if names
    )


def _duel(comparison: Comparison, pair: Pair) -> str:
    wins, ties, losses = pair.wins_ties_losses
    record = f"wins on {counted(wins, 'data set')}, ties on {ties} and loses on {losses}"
    if len(pair.gains) == 1:
        record = f"gains {pair.mean_gain:.4f} in {comparison.score.title}"
    record = f"Against {pair.rival.label}, {pair.model.label} {record}."
    if pair.method is None or pair.p is None:
        return f"{record} {_why_untested(comparison, pair)}"
    evidence = f"{pair.method.value}, {p_statement(pair.p)}"
    if winner := comparison.winner(pair):
        return f"{record} {winner.label} is better by more than chance explains ({evidence})."
    return f"{record} That could be chance ({evidence}), which does not show that they are equal."


def _why_untested(comparison: Comparison, pair: Pair) -> str:
    if len(pair.gains) == 1:
        return (
            "A test on one data set pairs the folds' scores, and not every file says which is"
            " which: `b_grid experiment` stores them as they end. A difference may be chance."
        )
    level = comparison.options.level
    return (
        f"There are too few data sets for Wilcoxon's test, which needs {least_for_wilcoxon(level)}"
        f" to reach the {level:g} level, so a difference may be chance. `-d NAME` tests one data"
        " set by its folds."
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
            if pair.method and getattr(pair.chances, region) >= certainty
        ]
        if names:
            findings.append(f"{finding} {listed(names)}")
    opening = f"Counting gaps within {comparison.options.rope:g} as unimportant, the Bayesian test"
    control, probable = comparison.control.label, f"at least {100 * certainty:g}% probable"
    if not findings:
        return f"{opening} finds nothing about {control} that is {probable}."
    return f"{opening} finds it {probable} that {control} is {'; '.join(findings)}."
