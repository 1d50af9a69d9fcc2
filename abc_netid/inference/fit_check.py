"""Could this model, with this posterior, have made the observed network?

Networks are simulated in rounds, and only a doubtful case goes on to the next. So a plain misfit is
cheap, and a fine distinction gets the networks that it needs.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from abc_netid.inference.rank_tests import (
    FEWEST_FOR_DOUBT,
    FULL_COUNT,
    USUAL_COUNT,
    Grade,
    Tested,
    scattered,
    strangers,
    tested,
)
from abc_netid.inference.results import Departure, FitCheck, SummaryTest, TestGroup, Verdict
from abc_netid.study.batches import Batcher, OutOfTime
from abc_netid.study.draws import Draws
from abc_netid.study.problem import Problem
from abc_netid.weighted import Array

_FIRST_ROUND = 49
# By the networks' total edges: the rounds that can be afforded.
_ROUNDS = (
    (50_000, (USUAL_COUNT, FULL_COUNT)),
    (500_000, (99, USUAL_COUNT)),
    (2_000_000, (FEWEST_FOR_DOUBT, 99)),
    (np.inf, (12, _FIRST_ROUND)),
)
_HURRIED_ROUNDS = (2, 12, FEWEST_FOR_DOUBT)  # under max_time these come first, lest all be lost
_MOST_DEPARTURES = 5


@dataclass(frozen=True)
class Checked:
    """`simulated` is graphs x networks x entries, for all the summaries, fitted or not."""

    problem: Problem
    simulated: Array
    cut_short: bool = False  # by max_time, while more networks were needed

    @cached_property
    def pooled(self) -> Array:
        return self.problem.pool(self.simulated)

    @cached_property
    def tests(self) -> dict[str, Tested]:
        observed = self.problem.observed
        return {
            name: tested(block.part, observed[block.place], self.pooled[:, block.place])
            for name, block in self.problem.study.summaries.blocks.items()
            if block.part.test != "none"
        }

    @cached_property
    def grade(self) -> Grade:
        if self._departing_networks:
            return Grade.FAILS
        return max(test.grade for test in self.tests.values())

    def result(self, settled: bool, loose: bool, doubted: bool) -> FitCheck:
        """A wide posterior hides a misfit, so only a `settled` one at an ε that is not `loose` can
        be said to fit. Nor can one that the sampler or the adjustment has `doubted`."""
        blocks = self.problem.study.summaries.blocks
        decisive = settled and not (loose or doubted or self.cut_short)

        def verdict(grade: Grade) -> Verdict:
            if grade == Grade.FAILS:
                return "misfit"
            return "fits" if decisive and grade < Grade.BORDERLINE else "inconclusive"

        def described(test: Tested) -> SummaryTest:
            departs = np.flatnonzero(test.grades >= Grade.BORDERLINE).tolist()
            gaps = test.gaps.round(2).tolist()
            return SummaryTest(p_value=test.p_value, gaps=gaps, departs_at=departs)

        every = {name: described(test) for name, test in self.tests.items()}
        others = {name: test for name, test in self.tests.items() if not blocks[name].fitted}
        leading = next((name for name in every if blocks[name].part.leads), None)
        sizes = np.concatenate([test.tolerances for test in self.tests.values()])
        return FitCheck(
            p_value=min(test.p_value for test in every.values()),
            verdict=verdict(self.grade),
            statistics={name: own for name, own in every.items() if name not in others},
            other=TestGroup(
                p_value=min(test.p_value for test in others.values()),
                verdict=verdict(max(test.grade for test in others.values())),
                statistics={name: every[name] for name in others},
            ),
            graphs=len(self.simulated),
            radii=[entry + 1 for entry in every[leading].departs_at] if leading else [],
            borderline=self.grade == Grade.BORDERLINE or (doubted and self.grade < Grade.FAILS),
            loose=loose,
            close=not (sizes > 1 + 1e-9).any(),  # 6 of 60 nodes is a share of 0.1, rounding or not
            departures=self._departures(),
            departing_networks=self._departing_networks,
        )

    def _departures(self) -> list[Departure]:
        """The entries that fail, the familiar ones first and by their size; else the furthest."""
        found = []
        for name, test in self.tests.items():
            block = self.problem.study.summaries.blocks[name]
            part, observed = block.part, self.problem.observed[block.place]
            outside = (observed < test.low) | (observed > test.high)
            fails = test.grades >= Grade.BORDERLINE
            sizes = np.nan_to_num(test.tolerances) * outside
            ranks = list(zip(fails, sizes, np.abs(test.gaps), strict=True))
            entries = sorted(range(len(ranks)), key=ranks.__getitem__, reverse=True)
            for entry in entries if part.test == "each" else entries[:1]:
                departure = Departure(
                    statistic=part.title(entry),
                    observed=float(observed[entry]),
                    low=_finite(test.low[entry]),
                    high=_finite(test.high[entry]),
                    tolerances=_finite(test.tolerances[entry].round(2)),
                    significant=bool(fails[entry]),
                )
                found.append((ranks[entry], departure))
        found.sort(key=lambda pair: pair[0], reverse=True)
        named: list[Departure] = []
        for _, departure in found:  # such as "log of the largest degree", after "largest degree"
            if not any(departure.statistic.endswith(own.statistic) for own in named):
                named.append(departure)
        return named[:_MOST_DEPARTURES]

    @cached_property
    def _departing_networks(self) -> dict[str, Departure]:
        problem = self.problem
        if len(problem.each_observed) == 1 or len(self.simulated) < FEWEST_FOR_DOUBT:
            return {}
        observed, familiar = problem.each_observed, []
        titles: dict[int, str] = {}
        allowed = np.full(observed.shape, np.nan)
        for block in problem.study.summaries.blocks.values():
            part, columns = block.part, range(block.place.start, block.place.stop)
            if part.test != "none":
                titles |= {column: part.title(i) for i, column in enumerate(columns)}
            if part.test == "each":
                for column, tolerance in zip(columns, part.tolerances, strict=False):
                    allowed[:, column] = [tolerance.around(x) for x in observed[:, column]]
                    familiar.append(column)
        used = familiar
        odd = strangers(observed[:, familiar], self.simulated[:, :, familiar], allowed[:, familiar])
        if not odd:
            used = list(titles)
            odd = scattered(observed[:, used], self.simulated[:, :, used])
        found = {}
        for network, entry in odd.items():
            column = used[entry]
            own, value = self.simulated[:, network, column], observed[network, column]
            low, high = np.quantile(own, [0.025, 0.975], method="inverted_cdf").tolist()
            found[problem.network_names[network]] = Departure(
                statistic=titles[column],
                observed=float(value),
                low=_finite(low),
                high=_finite(high),
                tolerances=_finite(np.median(np.abs(own - value)) / allowed[network, column]),
                significant=True,
            )
        return found


def check(
    problem: Problem,
    batcher: Batcher,
    draw: Callable[[int], Draws],
    thorough: bool,
    tick: Callable[[int, int], None],
) -> Checked | None:
    """Check the networks that `draw` gives. Only a `thorough` check can clear a model.

    When time is up, a thorough check keeps its last whole round, and another gives None.
    """
    shape = (-1, *problem.each_observed.shape)
    checked: Checked | None = None
    fewest = next(_rounds(problem, thorough, hurried=False))

    def more(count: int) -> Array:
        have = len(checked.simulated) if checked else 0
        own = replace(batcher, deadline=np.inf) if thorough and not checked else batcher
        summaries = own.summaries(draw(count - have), lambda done: tick(have + done, count))
        batcher.seconds_each = own.seconds_each
        return summaries.reshape(shape)

    for count in _rounds(problem, thorough, hurried=np.isfinite(batcher.deadline)):
        try:
            parts = [checked.simulated, more(count)] if checked else [more(count)]
        except OutOfTime:
            return replace(checked, cut_short=True) if checked else None
        checked = Checked(problem, np.concatenate(parts))
        passes = checked.grade == Grade.PASSES and count > _FIRST_ROUND
        if count >= fewest and (passes or checked.grade == Grade.FAILS):
            break
    return checked


def _rounds(problem: Problem, thorough: bool, hurried: bool) -> Iterator[int]:
    givens = problem.study.givens
    edges = sum(given.edges for given in givens)
    rounds = next(rounds for most, rounds in _ROUNDS if edges <= most)
    if not thorough:
        yield min(_FIRST_ROUND, rounds[0])
        return
    yield from (count for count in _HURRIED_ROUNDS if hurried and count < rounds[0])
    yield from (count for count in rounds if count <= USUAL_COUNT or len(givens) == 1)


def _finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
