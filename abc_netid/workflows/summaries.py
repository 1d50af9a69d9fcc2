"""The config's `summaries` section to summaries that suit the observed network."""

import inspect
import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from abc_netid.checks import plain_name
from abc_netid.config.plugins import Plugins
from abc_netid.config.source import ConfigSource
from abc_netid.errors import InputError, unknown
from abc_netid.graph import Graph
from abc_netid.simulation.simulator import failure_of, failure_text
from abc_netid.summaries import BUILT_IN, Summary
from abc_netid.summaries.base import Vector
from abc_netid.summaries.plugin import PluginSummary


@dataclass(frozen=True)
class Measured:
    summary: Summary
    observed: Vector
    weight: float = 1.0


def fitted_summaries(source: ConfigSource, plugins: Plugins, network: Graph) -> list[Measured]:
    """The listed summaries, the built-in ones first, since they are quick to reject on."""
    measured = {}
    for key, given in source.config.summaries.items():
        with source.at("summaries", key):
            settings = {name: value for name, value in given.items() if value is not None}
            weight = settings.pop("weight", 1.0)
            if not isinstance(weight, Real) or not 0 < float(weight) < math.inf:
                raise InputError(f"weight must be a number above 0, not {weight!r}")
            summary = _make(key, settings, plugins, network)
            measured[summary.name] = Measured(summary, _observe(summary, network), float(weight))
    return [measured[name] for name in dict.fromkeys([*BUILT_IN, *measured]) if name in measured]


def other_summaries(fitted: list[Measured], network: Graph) -> list[Measured]:
    """The built-in summaries that a fit does not use, which its check tests too."""
    used = {measured.summary.name for measured in fitted}
    others = [kind.for_network(network) for name, kind in BUILT_IN.items() if name not in used]
    return [Measured(summary, _observe(summary, network)) for summary in others]


def _make(key: Any, settings: dict[str, Any], plugins: Plugins, network: Graph) -> Summary:
    plugin = key if isinstance(key, PluginSummary) else plugins.summaries.get(key)
    if plugin is not None:
        return plugin.with_settings(settings)
    kind = BUILT_IN.get(plain_name(key))
    if kind is None:
        raise InputError(unknown("summary", key, [*BUILT_IN, *plugins.summaries]))
    known = list(inspect.signature(kind.for_network).parameters)[1:]
    for name in settings:
        if plain_name(name) not in known:
            raise InputError(unknown("key", name, [*known, "weight"]))
    return kind.for_network(network, **{plain_name(name): v for name, v in settings.items()})


def _observe(summary: Summary, network: Graph) -> Vector:
    try:
        vector = summary(network, 0)
    except Exception as error:
        if not isinstance(summary, PluginSummary):
            raise
        details = failure_text(failure_of(error))
        raise InputError(f"{summary.name} failed on the observed network:\n{details}") from None
    if not len(vector) or not np.isfinite(vector).all():
        raise InputError(f"{summary.name} must give finite numbers for the observed network")
    return vector
