"""A checked config with everything loaded and every default filled in. Nothing is simulated yet."""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np

from abc_netid.config.plugins import Plugins, load_plugins
from abc_netid.config.schema import Config
from abc_netid.config.source import ConfigSource
from abc_netid.config.text import plain
from abc_netid.distances.learning import DistanceRule
from abc_netid.errors import InputError
from abc_netid.graph import Graph
from abc_netid.inference.candidate import Candidate
from abc_netid.inference.sampler import Sampler
from abc_netid.priors import Array
from abc_netid.simulation.simulator import Simulator
from abc_netid.store.folder import NETWORK, PLUGINS, Definition
from abc_netid.workflows.candidates import make_candidates
from abc_netid.workflows.observed import Observed, observe, require_component_choice
from abc_netid.workflows.summaries import Measured, fitted_summaries, other_summaries


@dataclass(frozen=True)
class Problem:
    config: Config
    plugins: Plugins
    observed: Observed
    candidates: list[Candidate]
    fitted: list[Measured]

    @cached_property
    def checked(self) -> list[Measured]:
        """The summaries of the fit check: the fitted ones, then the other built-in ones."""
        return self.fitted + other_summaries(self.fitted, self.observed.graph)

    @cached_property
    def simulator(self) -> Simulator:
        return self._simulator(self.fitted)

    @cached_property
    def check_simulator(self) -> Simulator:
        return self._simulator(self.checked)

    @property
    def check_vector(self) -> Array:
        return np.concatenate([measured.observed for measured in self.checked])

    def sampler(self, seed: int, observed: Array | None = None) -> Sampler:
        """`observed` stands in for the network's fitted summaries, as in a calibration."""
        if observed is None:
            observed = np.concatenate([measured.observed for measured in self.fitted])
        weights = [measured.weight for measured in self.fitted]
        rule = DistanceRule(self.config.distance, observed, self.simulator.blocks, weights)
        section = self.config.sampler
        rejection = section.method == "rejection"
        return Sampler(self.candidates, rule, section.particles, rejection, section.limits, seed)

    @cached_property
    def comparison(self) -> str | None:
        """How the models' edge counts were made comparable, in words."""
        if len(self.candidates) == 1:
            return None
        edges = self.observed.graph.n_edges
        if all(candidate.fixed.get("edges") == edges for candidate in self.candidates):
            return f"Every model is given the observed {edges:,} edges, so only structure counts."
        free: dict[tuple[float, float], list[str]] = {}
        for candidate in self.candidates:
            if (prior := candidate.priors.get("edges")) is not None:
                free.setdefault((prior.low, prior.high), []).append(candidate.label)
        own = [c.label for c in self.candidates if "edges" not in c.priors]
        parts = [f"{', '.join(own)}: a density of its own"] if own else []
        for (low, high), labels in free.items():
            parts.append(f"{', '.join(labels)}: a prior on edges from {low:,} to {high:,}")
        return f"The models must also find the edge count ({'; '.join(parts)})."

    @cached_property
    def definition(self) -> Definition:
        """What the run folder keeps in order to repeat the run. It has no cluster: none matters."""
        graphs = {NETWORK: self.observed.graph}
        models = {}
        for m, candidate in enumerate(self.candidates):
            entry = {"model": candidate.model.name, "prior_probability": candidate.probability}
            for name, value in candidate.fixed.items():
                if isinstance(value, Graph):
                    graphs[file := f"{name}-{m + 1}.npz"] = value
                entry[name] = file if isinstance(value, Graph) else value
            models[candidate.label] = entry | {n: p.spec for n, p in candidate.priors.items()}
        config = {
            "network": {
                "path": NETWORK,
                "largest_component": bool(self.config.network.largest_component),
                "origin": self.observed.origin,
            },
            "plugins": [f"{PLUGINS}/{name}" for name in self.plugins.listed],
            "models": models,
            "summaries": {
                measured.summary.name: measured.summary.settings | {"weight": measured.weight}
                for measured in self.fitted
            },
            "distance": self.config.distance,
            "sampler": self.config.sampler.filled(),
            "adjust": self.config.adjust,
            "seed": self.config.seed,
        }
        return Definition(plain(config), graphs, self.plugins.files)

    def warm_up(self) -> None:
        """Run each built-in model once, so that its kernels compile here, not on every worker."""
        sampler = self.sampler(0)
        distance = sampler.rule.learn(sampler.rule.observed[None], np.zeros(1), np.zeros((1, 0)))
        for m, candidate in enumerate(self.candidates):
            if (
                candidate.model.name not in self.plugins.models
                and not candidate.model.sees_observed
            ):
                values = candidate.draw(2000)
                values = values[candidate.feasible(values)]
                edges = candidate.model.expected_edges(candidate.nodes, candidate.by_name(values))
                smallest = values[[np.argmin(edges)]]
                self.simulator.run(np.array([m]), smallest, np.zeros(1, int), distance, 1e6)

    def _simulator(self, summaries: list[Measured]) -> Simulator:
        return Simulator(
            self.observed.graph.n_nodes,
            tuple(candidate.recipe for candidate in self.candidates),
            tuple(measured.summary for measured in summaries),
            tuple(len(measured.observed) for measured in summaries),
            bool(self.config.network.largest_component),
            self.config.sampler.early_rejection,
        )


def build_problem(source: ConfigSource) -> Problem:
    """Raises InputError for every mistake that can be seen without simulating."""
    config = source.config
    with source.at("plugins"):
        plugins = load_plugins(plugin_sources(source))
    observed = observe(source, plugins)
    candidates = make_candidates(source, plugins, observed.graph)
    require_component_choice(source, observed.graph, [c.model for c in candidates])
    fitted = fitted_summaries(source, plugins, observed.graph)
    problem = Problem(config, plugins, observed, candidates, fitted)
    if plugins.files:
        try:
            _ = problem.simulator.packed
        except Exception as error:
            raise InputError(
                f"a plug-in uses an object that cannot be sent to the workers ({error}); "
                "make that object inside the function"
            ) from None
    return problem


def plugin_sources(source: ConfigSource) -> list[Any]:
    """The listed plug-ins, and functions that stand where a name could."""
    config = source.config
    named = [config.network.model, *config.models, *config.summaries]
    named += [settings.get("model") for settings in config.models.values()]
    listed = [source.path(p) if isinstance(p, str | PathLike) else p for p in config.plugins]
    return listed + [function for function in named if callable(function)]
