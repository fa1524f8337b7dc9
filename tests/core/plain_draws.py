"""The draws of a randomised tree in plain Python, for `plain.grow`."""

from dataclasses import dataclass, replace

import numpy as np

from platform_plugins.core.forest import Test as Kind


def draw(key, index):
    bits = (key + (index + 1) * 0x9E3779B97F4A7C15) % 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


def below(count, bits):
    return int(count) * (bits % 2**32) >> 32


@dataclass
class Draws:
    features: int
    random_tests: bool
    seed: int

    def dealer(self, number, low, high):
        ends = [[np.unique(end[~np.isnan(end)]) for end in ends] for ends in (low, high)]
        return Dealer(self, draw(draw(self.seed, 0), number), *ends)


@dataclass
class Dealer:
    draws: Draws
    key: int
    lowest: list  # for each feature, the ends of its bins
    highest: list

    def child(self, number):
        return replace(self, key=draw(self.key, number))

    def deal(self, low, categorical, y, tests):
        """The features that a node tries, in order of preference, and their tests."""
        example = y.argsort(kind="stable")[below(len(y), draw(self.key, 2))]
        deck, dealt = list(range(len(low))), {}
        for turn in range(len(deck)):
            bits = draw(self.key, 3 + turn)
            place = turn + below(len(deck) - turn, bits >> 32)
            deck[turn], deck[place] = deck[place], deck[turn]
            if len(dealt) < self.draws.features and len(np.unique(low[deck[turn]])) > 1:
                dealt[deck[turn]] = bits
        if not self.draws.random_tests:
            return sorted(dealt), [tests[feature] for feature in sorted(dealt)]
        drawn = [
            category_test(low[f], example) if categorical[f] else self.number_test(f, low[f], bits)
            for f, bits in dealt.items()
        ]
        return list(dealt), [[np.array([part]) for part in test] for test in drawn]

    def number_test(self, feature, values, bits):
        lowest, highest, missing = self.lowest[feature], self.highest[feature], np.isnan(values)
        first, last = lowest.searchsorted([values[~missing].min(), values[~missing].max()])
        chosen = first + below(last - first + missing.any(), bits)
        if chosen == last:
            return Kind.AT_MOST, np.inf, ~missing
        under, over = highest[chosen], lowest[chosen + 1]
        with np.errstate(invalid="ignore"):
            middle = under / 2 + over / 2
        threshold = middle if under <= middle < over else under
        if not missing.any():
            return Kind.LEAF, threshold, values <= under
        if bits % 2:
            return Kind.AT_MOST, threshold, values <= under
        return Kind.AT_MOST_OR_MISSING, threshold, (values <= under) | missing


def category_test(values, example):
    value = values[example]
    return Kind.EQUALS, value, np.isnan(values) if np.isnan(value) else values == value
