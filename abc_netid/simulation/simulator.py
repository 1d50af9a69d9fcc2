"""Proposals to summaries: the work that a worker does."""

import sys
import time
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from types import FunctionType
from typing import Any

import cloudpickle
import numpy as np
from numpy.typing import NDArray

from abc_netid.distances.distance import Array, Distance
from abc_netid.graph import Graph
from abc_netid.models.base import Model
from abc_netid.summaries.base import Summary

# A batch that runs longer hands back what it has, so that limits and Ctrl-C are never kept waiting.
LONGEST_BATCH_SECONDS = 1.0

_SUMMARY_STREAM = 0x5DEECE66D5DEECE6


@dataclass(frozen=True)
class Recipe:
    """How a row of numbers becomes one model's values."""

    label: str
    model: Model
    fixed: dict[str, Any]
    free: tuple[tuple[str, int | slice, Callable[[Any], Any]], ...]  # name, columns, type

    def values(self, row: Sequence[float]) -> dict[str, Any]:
        values = self.fixed.copy()
        for name, columns, convert in self.free:
            values[name] = convert(row[columns])
        return values


@dataclass(frozen=True)
class Outcome:
    """What came of the first `count` proposals of a batch."""

    count: int
    kept: NDArray[np.intp]  # the places in the batch of those within ε
    summaries: Array
    seconds: float
    failure: tuple[list[tuple], str] | None  # the frames and the error that stopped the next one


@dataclass(frozen=True)
class Simulator:
    nodes: int
    recipes: tuple[Recipe, ...]
    summaries: tuple[Summary, ...]
    sizes: tuple[int, ...]
    largest_component: bool
    early_rejection: bool = True

    @property
    def blocks(self) -> list[slice]:
        """Each summary's place in the joined vector."""
        return [slice(*ends) for ends in pairwise(accumulate(self.sizes, initial=0))]

    @property
    def plugin_functions(self) -> list[Callable[..., Any]]:
        parts: list[Any] = [*(recipe.model for recipe in self.recipes), *self.summaries]
        return [part.function for part in parts if hasattr(part, "function")]

    @cached_property
    def packed(self) -> bytes:
        """This simulator, with its plug-ins' code, for workers that do not have their files."""
        for function in self.plugin_functions:
            if function.__module__ in sys.modules:
                cloudpickle.register_pickle_by_value(sys.modules[function.__module__])
        return cloudpickle.dumps(self)

    def graph(self, model: int, row: Sequence[float], seed: int) -> Graph:
        return self._graph(self.recipes[model].model, seed, self.recipes[model].values(row))

    def _graph(self, model: Model, seed: int, values: dict[str, Any]) -> Graph:
        graph = model.generate(self.nodes, seed, values)
        return graph.largest_component() if self.largest_component else graph

    def run(
        self,
        models: NDArray[np.intp],
        values: Array,
        seeds: NDArray[np.int64],
        distance: Distance | None = None,
        epsilon: float = np.inf,
    ) -> Outcome:
        """Simulate in order. With no `distance`, every proposal is kept."""
        started = time.perf_counter()
        bounds = distance.bounds(epsilon) if distance and self.early_rejection else None
        simulate_one = self._one_at_a_time(bounds)
        kept, vectors, count, failure = [], [], 0, None
        try:
            for model, row, seed in zip(
                models.tolist(), values.tolist(), seeds.tolist(), strict=True
            ):
                vector = simulate_one(self.recipes[model], row, seed)
                if vector is not None:
                    kept.append(count)
                    vectors.append(vector)
                count += 1
                if time.perf_counter() - started > LONGEST_BATCH_SECONDS:
                    break
        except (Exception, SystemExit) as error:
            failure = failure_of(error)
        places = np.array(kept, np.intp)
        summaries = np.array(vectors).reshape(len(kept), sum(self.sizes))
        if distance is not None:
            distances = distance(summaries)
            within = np.isfinite(distances) & (distances <= epsilon)
            places, summaries = places[within], summaries[within]
        return Outcome(count, places, summaries, time.perf_counter() - started, failure)

    def _one_at_a_time(self, bounds: tuple[Array, Array] | None) -> Callable[..., Array | None]:
        """A proposal's joined summaries, or None as soon as one is seen to leave `bounds`."""
        infinite = np.full(sum(self.sizes), np.inf)
        low, high = bounds or (-infinite, infinite)
        steps = [
            (summary.screen(low[block], high[block]), summary.name, low[block], high[block])
            for summary, block in zip(self.summaries, self.blocks, strict=True)
        ]
        several = len(steps) > 1
        ranges = [
            summary.edges_within(self.nodes, low[block], high[block])
            for summary, block in zip(self.summaries, self.blocks, strict=True)
        ]
        fewest, most_edges = max(r[0] for r in ranges), min(r[1] for r in ranges)
        counts_first = not self.largest_component and most_edges < np.inf

        def simulate_one(recipe: Recipe, row: list[float], seed: int) -> Array | None:
            values = recipe.values(row)
            if counts_first:
                edges = recipe.model.edge_count(self.nodes, seed, values)
                if edges is not None and not fewest <= edges <= most_edges:
                    return None
            graph, parts = self._graph(recipe.model, seed, values), []
            for screen, name, least, most in steps:
                part = screen(graph, seed ^ _SUMMARY_STREAM)
                if part is None:
                    return None
                if len(part) != len(least):
                    raise ValueError(
                        f"the summary {name} gave {len(part)} numbers here and {len(least)} for "
                        "the observed network; its length must not depend on the graph"
                    )
                if several and ((part < least) | (part > most)).any():
                    return None
                parts.append(part)
            return np.concatenate(parts) if several else parts[0]

        return simulate_one


def failure_of(error: BaseException) -> tuple[list[tuple], str]:
    """An error as plain data. The driver adds the source lines, which a worker may not have."""
    frames = [
        (frame.f_code.co_filename, line, frame.f_code.co_name, None)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_globals.get("__name__", "").startswith("abc_netid.")
    ]
    return frames, "".join(traceback.format_exception_only(error)).rstrip()


def failure_text(failure: tuple[list[tuple], str], functions: Sequence[Any] = ()) -> str:
    """Pickling drops the file names of plug-in `functions`, so their frames get them back here."""
    frames, error = failure
    files = {
        value.__name__: value.__code__.co_filename
        for function in functions
        for value in (*getattr(function, "__globals__", {}).values(), function)
        if isinstance(value, FunctionType)
    }
    frames, last = list(frames), "<plug-in>"
    for i, (file, line, name, text) in enumerate(frames):
        if file == "<dynamic-code>":
            last = files.get(name, last)  # an inner function lies in the file of its caller
            frames[i] = last, line, name, text
    heading = "Traceback (most recent call last):\n" if frames else ""
    return heading + "".join(traceback.format_list(frames)) + error


@lru_cache(maxsize=64)
def _unpacked(packed: bytes) -> Simulator:
    return cloudpickle.loads(packed)


def simulate(packed: bytes, *arguments: Any) -> Outcome:
    """`Simulator.run` on a worker."""
    try:
        simulator = _unpacked(packed)
    except ImportError as error:
        return Outcome(0, np.empty(0, np.intp), np.empty((0, 0)), 0.0, failure_of(error))
    return simulator.run(*arguments)
