"""The config's keys and their types. Models and summaries check their own settings later."""

import math
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from abc_netid.checks import plain_name
from abc_netid.config.cluster import ClusterConfig
from abc_netid.config.numbers import Number, Seconds, Whole
from abc_netid.config.section import KeyProblem, Section
from abc_netid.inference.schedule import DEFAULT_MIN_ACCEPTANCE_RATE, Limits

MAX_PARTICLES = 1_000_000

_Word = BeforeValidator(plain_name)
Seed = Annotated[Whole, Field(ge=0, lt=2**63)]


class NetworkConfig(Section):
    path: Path | None = None
    format: str | None = None
    columns: list[Any] | str | None = None
    builtin: Annotated[str, _Word] | None = None
    model: Any = None
    parameters: dict[str, Any] | None = None
    seed: Seed | None = None
    graph: Any = None  # from Python: anything that `as_graph` takes
    nodes: Annotated[Whole, Field(ge=1)] | None = None
    largest_component: bool | None = None
    origin: dict[str, Any] | None = None  # in a run folder: where its network came from

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        given = [k for k in ("path", "builtin", "model", "graph") if getattr(self, k) is not None]
        if len(given) != 1:
            raise ValueError("give exactly one of path, builtin and model")
        belongs = {"format": "path", "columns": "path", "parameters": "model", "seed": "model"}
        for key, source in belongs.items():
            if getattr(self, key) is not None and given != [source]:
                raise KeyProblem(key, f"{key} goes with {source}, not with {given[0]}")
        if given == ["model"] and self.nodes is None:
            raise ValueError("a network made by a model needs `nodes`")
        return self


class SamplerConfig(Section):
    method: Annotated[Literal["smc", "rejection"], _Word] = "smc"
    particles: Annotated[Whole, Field(ge=2, le=MAX_PARTICLES)] = 1000
    max_generations: Annotated[Whole, Field(ge=1)] | None = None
    max_simulations: Annotated[Whole, Field(ge=1)] | None = None
    min_epsilon: Annotated[Number, Field(ge=0)] = 0.0
    min_acceptance_rate: Annotated[Number, Field(ge=0, le=1)] | None = None
    max_time: Seconds | None = None
    early_rejection: bool = True

    @model_validator(mode="after")
    def _enough_simulations(self) -> Self:
        if self.max_simulations is not None and self.max_simulations < self.particles:
            raise KeyProblem(
                "max_simulations",
                f"{self.max_simulations:,} simulations cannot finish one generation of "
                f"{self.particles:,} particles; raise it, or lower particles",
            )
        return self

    @property
    def limits(self) -> Limits:
        rate = self.min_acceptance_rate
        if rate is None:
            # Rejection with a budget means: spend it, and keep the nearest.
            budgeted = self.method == "rejection" and (self.max_simulations or self.max_time)
            rate = 0.0 if budgeted else DEFAULT_MIN_ACCEPTANCE_RATE
        budgets = self.max_generations, self.max_simulations, self.max_time
        return Limits(self.min_epsilon, rate, *(budget or math.inf for budget in budgets))

    def filled(self) -> dict[str, Any]:
        """Every setting that can change a result."""
        settings = self.model_dump(exclude={"early_rejection"})
        return settings | {"min_acceptance_rate": self.limits.min_acceptance_rate}


class CalibrateConfig(Section):
    truths: Annotated[Whole, Field(ge=2, le=100_000)] = 100


def _by_name(given: Any) -> Any:
    """`a`, `[a, b]` and `[{a: ...}, b]` are short for a mapping from names to settings."""
    items = given if isinstance(given, list | tuple) else [given]
    named: dict[Any, Any] = {}
    for item in items:
        for name, settings in (item if isinstance(item, dict) else {item: None}).items():
            if name in named:
                raise ValueError(f"{name} is listed twice; give each a label of its own")
            if not isinstance(settings, dict | None):
                raise KeyProblem(name, f"give its settings as {{name: value}}, not {settings!r}")
            named[name] = settings or {}
    if not named:
        raise ValueError("list at least one")
    return named


Named = Annotated[dict[Any, dict[str, Any]], BeforeValidator(_by_name)]


class Config(Section):
    network: NetworkConfig
    plugins: list[Any] = Field(default_factory=list)
    models: Named
    summaries: Named = Field(default="signature", validate_default=True)
    distance: Annotated[Literal["max", "euclidean", "adaptive", "learned"], _Word] = "max"
    sampler: SamplerConfig = SamplerConfig()
    adjust: Annotated[Literal["auto", "none"], _Word] = "auto"
    seed: Seed | None = None
    cluster: ClusterConfig = ClusterConfig()
    calibrate: CalibrateConfig = CalibrateConfig()
    sweep: dict[str, Any] | None = None

    @field_validator("network", mode="before")
    @classmethod
    def _short_network(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return given
        if isinstance(given, int | float):
            raise ValueError("give a file's name, in quotes if it looks like a number")
        return {"path" if isinstance(given, str | PathLike) else "graph": given}

    @field_validator("plugins", mode="before")
    @classmethod
    def _one_plugin(cls, given: Any) -> Any:
        return given if isinstance(given, list | tuple) else [given]
