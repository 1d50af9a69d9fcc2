"""The two kinds of work that a cell can be: a fit, or a survey of a model's summaries."""

from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from abc_netid.config.plugins import load_plugins
from abc_netid.config.schema import Config, Named, Whole
from abc_netid.config.source import ConfigSource
from abc_netid.config.text import plain
from abc_netid.errors import InputError
from abc_netid.formats.drafts import replacing
from abc_netid.inference.batches import Batcher
from abc_netid.inference.proposal import Draws
from abc_netid.models.generation import find_model
from abc_netid.models.values import complete_values
from abc_netid.simulation.pool import Pool
from abc_netid.simulation.simulator import Recipe, Simulator
from abc_netid.store import folder as files
from abc_netid.store.files import write_json
from abc_netid.store.places import writing
from abc_netid.store.sweep import SAMPLES, results_if_any
from abc_netid.streams import checked_seed
from abc_netid.workflows.candidates import with_paths
from abc_netid.workflows.fit import finished_run, run_fit
from abc_netid.workflows.problem import build_problem, plugin_sources
from abc_netid.workflows.summaries import fitted_summaries

MAX_REPLICATES = 1_000_000


class Fit:
    schema: ClassVar[type[Config]] = Config

    def __init__(self, source: ConfigSource):
        self._problem = build_problem(source)

    @staticmethod
    def limits(config: Any) -> dict[str, Any]:
        return files.limits_of({"sampler": config.sampler.filled()})

    def objection(self, folder: Path) -> str | None:
        return self._problem.definition.objection(folder)

    def finished(self, folder: Path) -> bool:
        return bool(results_if_any(folder)) and finished_run(self._problem, folder) is not None

    def run(self, folder: Path, pool: Pool) -> None:
        if not results_if_any(folder):
            (folder / files.SUMMARY).unlink(missing_ok=True)
        run_fit(self._problem, folder, pool, quiet=True)


class SurveyConfig(Config):
    """A config with no `models`: the network's own model is simulated, and nothing is fitted."""

    models: Named = Field(default_factory=dict)
    replicates: Annotated[Whole, Field(ge=2, le=MAX_REPLICATES)] = 100


@dataclass(frozen=True)
class _SurveySource(ConfigSource):
    @property
    def config(self) -> SurveyConfig:
        return self.checked(SurveyConfig)


class Survey:
    schema: ClassVar[type[Config]] = SurveyConfig

    def __init__(self, given: ConfigSource):
        source = _SurveySource(given.data, given.file, given.lines)
        config, network = source.config, source.config.network
        for key in sorted(config.model_fields_set & {"sampler", "distance", "adjust"}):
            with source.at(key):
                raise InputError("nothing is fitted with no `models`; list them, or drop this key")
        with source.at("plugins"):
            plugins = load_plugins(plugin_sources(source))
        with source.at("network"):
            if network.model is None or network.nodes is None:
                raise InputError(
                    "list the `models` to fit to it; or, for a sweep with no inference, give the "
                    "model to simulate, as in network: {model: watts_strogatz, nodes: 1000}"
                )
            model = find_model(network.model, plugins.models)
            parameters = with_paths(source, model, network.parameters or {})
            values = complete_values(model, network.nodes, parameters)
            # Settings that follow the network, such as the largest radius, follow this one.
            example = model.generate(network.nodes, 0, values)
        largest = bool(network.largest_component)
        example = example.largest_component() if largest else example
        measured = fitted_summaries(source, plugins, example)
        self._simulator = Simulator(
            network.nodes,
            (Recipe(model.name, model, values, ()),),
            tuple(each.summary for each in measured),
            tuple(len(each.observed) for each in measured),
            largest,
        )
        self._limits = self.limits(config)
        self._definition = {
            "model": model.name,
            "nodes": network.nodes,
            "parameters": {name: _recorded(value) for name, value in values.items()},
            "largest_component": largest,
            "summaries": plain({each.summary.name: each.summary.settings for each in measured}),
            "plugins": {name: sha256(text).hexdigest() for name, text in plugins.files.items()},
            "network_seed": network.seed or 0,
            "seed": 0 if config.seed is None and network.seed is not None else config.seed,
        }

    @staticmethod
    def limits(config: Any) -> dict[str, Any]:
        return {"replicates": config.replicates}

    def objection(self, folder: Path) -> str | None:
        stored = results_if_any(folder)
        for key, value in self._definition.items() if stored else ():
            if stored.get(key) != value and not (key == "seed" and value is None):
                return f"holds another survey: {key} was {stored.get(key)}, and is now {value}"
        return None

    def finished(self, folder: Path) -> bool:
        return results_if_any(folder).get("limits") == self._limits

    def run(self, folder: Path, pool: Pool) -> None:
        simulator, count = self._simulator, self._limits["replicates"]
        seed = checked_seed(results_if_any(folder).get("seed", self._definition["seed"]))
        rng = np.random.default_rng([seed, self._definition["network_seed"]])
        draws = Draws.at(np.zeros(count, np.intp), np.zeros((count, 0)), rng)
        vectors = Batcher(pool, simulator).summaries(draws)
        blocks = list(zip(simulator.summaries, simulator.blocks, strict=True))
        entries = [
            {"summary": summary.name, "entry": summary.entry_name(place)} | _spread(column)
            for summary, block in blocks
            for place, column in enumerate(vectors[:, block].T)
        ]
        arrays: dict[str, Any] = {
            f"{summary.name}.simulated": vectors[:, block] for summary, block in blocks
        }
        with writing(folder):
            folder.mkdir(exist_ok=True)
            with replacing(folder / SAMPLES) as draft:
                np.savez(draft, seeds=draws.seeds, **arrays)
            about = {"seed": seed, "limits": self._limits, "entries": entries}
            write_json(folder / files.SUMMARY, self._definition | about)


def _recorded(value: Any) -> Any:
    """A parameter that is a graph is known by its edges' digest."""
    return sha256(value.edges.tobytes()).hexdigest() if hasattr(value, "n_edges") else plain(value)


def _spread(column: np.ndarray) -> dict[str, Any]:
    """Over the graphs for which the entry is finite."""
    values = column[np.isfinite(column)]
    if len(values) < 2:
        return {"graphs": len(values)}
    median, low, high = np.quantile(values, [0.5, 0.025, 0.975]).tolist()
    moments = {"mean": float(values.mean()), "sd": float(values.std(ddof=1))}
    return moments | {"median": median, "q025": low, "q975": high, "graphs": len(values)}
