"""The config's `models` section to candidates, with defaults filled in and a fair comparison.

A model that is handed the edge count beats one that must find it through its prior. So among
several models `edges` is fixed at the observed count for all; and if any sets its own density,
the others share one prior on `edges` instead.
"""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

import numpy as np

from abc_netid.checks import is_number, plain_name
from abc_netid.config.plugins import Plugins
from abc_netid.config.source import ConfigSource
from abc_netid.errors import InputError, unknown
from abc_netid.graph import Graph
from abc_netid.inference.candidate import Candidate
from abc_netid.machine import usable_cores
from abc_netid.models import Model, Parameter
from abc_netid.models.generation import find_model
from abc_netid.models.plugin import PluginModel
from abc_netid.models.values import check_memory, checked_value
from abc_netid.priors import KINDS, Dirichlet, Prior, make_prior

_RESERVED = ("model", "weight", "distance", "prior_probability")
_LEAST_ROOM = 0.005


@dataclass
class _Listed:
    key: Any
    label: str
    model: Model
    probability: float | None
    fixed: dict[str, Any] = field(default_factory=dict)
    priors: dict[str, Prior] = field(default_factory=dict)

    @property
    def takes_edges(self) -> bool:
        own_density = self.model.density_parameters & {*self.fixed, *self.priors}
        return not own_density and any(p.name == "edges" for p in self.model.parameters)


def with_paths(source: ConfigSource, model: Model, given: Mapping[str, Any]) -> dict[str, Any]:
    """`given` under the parameters' own names, with graph files found from the config's folder."""
    parameters = {parameter.name: parameter for parameter in model.parameters}
    named = {}
    for key, value in given.items():
        name = key if key in parameters else plain_name(key)
        if value is None and str(key).endswith(")"):
            raise InputError("write a prior as {uniform: [0, 1]}, not as a call")
        if name not in parameters:
            raise InputError(unknown("parameter", key, parameters))
        is_file = parameters[name].kind == "graph" and isinstance(value, str | PathLike)
        if value is not None:
            named[name] = source.path(value) if is_file else value
    return named


def make_candidates(source: ConfigSource, plugins: Plugins, observed: Graph) -> list[Candidate]:
    listed = [_read(source, key, plugins, observed) for key in source.config.models]
    with source.at("models"):
        if len({entry.label for entry in listed}) < len(listed):
            raise InputError("a model is listed twice; give each a label of its own")
        if len(listed) > 1 and (seeing := [e.label for e in listed if e.model.sees_observed]):
            raise InputError(
                f"{seeing[0]} cannot enter model choice: it is steered by the observed signature, "
                "so it would win whatever made the network. Fit it alone, to tune it"
            )
        probabilities = _probabilities([entry.probability for entry in listed])
    _settle_edges(source, listed, observed)
    candidates = []
    for entry, probability in zip(listed, probabilities, strict=True):
        with source.at("models", entry.key):
            candidates.append(_candidate(entry, probability, observed))
    return candidates


def _read(source: ConfigSource, key: Any, plugins: Plugins, observed: Graph) -> _Listed:
    given = {
        plain_name(name) if plain_name(name) in _RESERVED else name: value
        for name, value in source.config.models[key].items()
    }
    with source.at("models", key):
        own_label = given.get("model") is not None
        model = find_model(given.pop("model", None) or key, plugins.models)
        label = str(key) if own_label else model.name
        if not label.strip() or not label.isprintable():
            raise InputError("a model's label must be one line of text")
        entry = _Listed(key, label, model, given.pop("prior_probability", None))
        if taken := [p.name for p in model.parameters if p.name in _RESERVED]:
            raise InputError(f"a parameter cannot be called {taken[0]!r}; rename the argument")
        given = with_paths(source, model, given)
    # Simplexes come last, since settings, given or default, name their parts.
    simplexes = {p.name for p in model.parameters if p.kind == "simplex"}
    _assign(source, entry, {name: given[name] for name in given if name not in simplexes})
    with source.at("models", key):
        alone = len(source.config.models) == 1
        # To a model, a prior is opaque: it must not be read as a mapping of shares.
        known = {name: ... if _names_prior(value) else value for name, value in given.items()}
        known |= entry.fixed
        given = model.defaults(observed.n_nodes, observed.n_edges, known, alone) | given
    for names in (given.keys() - simplexes, simplexes):
        left = names - {*entry.fixed, *entry.priors}
        _assign(source, entry, {name: given[name] for name in given if name in left})
    return entry


def _assign(source: ConfigSource, entry: _Listed, given: Mapping[str, Any]) -> None:
    parameters = {parameter.name: parameter for parameter in entry.model.parameters}
    for name, value in given.items():
        if parameters[name].kind in ("real", "integer") or _names_prior(value):
            value = _unquoted(value)
        with source.at("models", entry.key, name):
            if prior := _prior(entry, parameters[name], value):
                entry.priors[name] = prior
            else:
                entry.fixed[name] = checked_value(entry.model, parameters[name], value, entry.fixed)


def _unquoted(value: Any) -> Any:
    """Numbers that were written in quotes, as numbers."""
    if isinstance(value, Mapping):
        return {key: _unquoted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_unquoted(item) for item in value]
    for number in (int, float) if isinstance(value, str) else ():
        with suppress(ValueError):
            return number(value)
    return value


def _names_prior(value: Any) -> bool:
    return isinstance(value, Mapping) and any(plain_name(key) in KINDS for key in value)


def _prior(entry: _Listed, parameter: Parameter, value: Any) -> Prior | None:
    """The prior that `value` writes, or None if it is a fixed value."""
    numeric = parameter.kind in ("real", "integer")
    if numeric and isinstance(value, list | tuple):
        kind = "integers" if parameter.kind == "integer" else "uniform"
        raise InputError(f"name the prior, as in {{{kind}: {list(value)}}}")
    if not isinstance(value, Mapping):
        return None
    if not numeric and not _names_prior(value):
        return None
    if len(value) != 1:
        raise InputError(f"a prior has one kind, as in {{uniform: [0, 1]}}, not {dict(value)}")
    if parameter.kind in ("setting", "graph") and not isinstance(entry.model, PluginModel):
        raise InputError("this is a setting, and cannot have a prior")
    ((kind, numbers),) = value.items()
    simplex = parameter.kind == "simplex"
    parts = len(entry.model.parts(parameter.name, entry.fixed)) if simplex else None
    prior = make_prior(plain_name(kind), numbers, parameter.low, parameter.high, parts)
    if parameter.kind != "setting" and simplex != isinstance(prior, Dirichlet):
        raise InputError("shares take a dirichlet prior, and single numbers take any other")
    if parameter.kind == "integer" and not prior.whole:
        raise InputError("this is a whole number: use {integers: [low, high]} or {choice: [...]}")
    return prior


def _probabilities(given: list[Any]) -> list[float]:
    """Models with no `prior_probability` share equally what the others leave."""
    stated = [p for p in given if p is not None]
    if not all(is_number(p) and 0 < p <= 1 for p in stated):
        raise InputError(f"each prior_probability must be above 0 and at most 1, not {stated}")
    total, unstated = math.fsum(stated), len(given) - len(stated)
    if not unstated:
        return [float(p) if math.isclose(total, 1) else p / total for p in given]
    if total >= 1:
        raise InputError("the prior_probability values leave nothing for the other models")
    return [(1 - total) / unstated if p is None else float(p) for p in given]


def _settle_edges(source: ConfigSource, listed: list[_Listed], observed: Graph) -> None:
    nodes, edges = observed.n_nodes, observed.n_edges
    open_ = [e for e in listed if e.takes_edges and "edges" not in {*e.fixed, *e.priors}]
    value: Any = edges
    if open_ and any(e.fixed.get("edges") != edges for e in listed if e not in open_):
        least, most = zip(*(entry.model.edge_range(nodes) for entry in open_), strict=True)
        if max(least) <= edges <= min(most):
            value = {"integers": [max((edges + 1) // 2, *least), min(2 * edges, *most)]}
    for entry in open_:
        _assign(source, entry, {"edges": value})


def _candidate(entry: _Listed, probability: float, observed: Graph) -> Candidate:
    model, nodes = entry.model, observed.n_nodes
    if "edges" in {*entry.fixed, *entry.priors}:
        if not entry.takes_edges:
            setter = min(model.density_parameters & {*entry.fixed, *entry.priors})
            raise InputError(f"{setter} and edges both set the density; drop one")
        prior = entry.priors.get("edges")
        low, high = (prior.low, prior.high) if prior else (entry.fixed["edges"],) * 2
        least, most = model.edge_range(nodes)
        if low < least or high > most:
            raise InputError(
                f"{model.name} cannot reach {low if low < least else high:,} edges on {nodes:,} "
                f"nodes: it makes from {least:,} to {most:,}. Choose another model or, if the "
                "network has many small components, set largest_component: true"
            )
    order = [parameter.name for parameter in model.parameters]
    fixed = {name: entry.fixed[name] for name in order if name in entry.fixed}
    priors = {name: entry.priors[name] for name in order if name in entry.priors}
    columns = {name: _columns(entry, name) for name in priors}
    aimed = model.aimed_at(observed)
    candidate = Candidate(entry.label, aimed, nodes, fixed, priors, columns, probability)
    _check_reach(candidate)
    return candidate


def _columns(entry: _Listed, name: str) -> list[str]:
    prior = entry.priors[name]
    if not isinstance(prior, Dirichlet):
        return [name]
    if isinstance(entry.model, PluginModel):
        return [f"{name}.{part + 1}" for part in range(prior.size)]
    return [f"{name}.{part}" for part in entry.model.parts(name, entry.fixed)]


def _check_reach(candidate: Candidate) -> None:
    """Refuse a prior that the model can hardly ever honour, or whose far end will not fit."""
    model, nodes = candidate.model, candidate.nodes
    if candidate.room < _LEAST_ROOM:
        held = model.requirements(nodes, candidate.by_name(candidate.draw(1000)))
        words = min(held, key=lambda words: float(np.mean(held[words])))
        raise InputError(f"{model.name} cannot do this on {nodes:,} nodes: {words}")
    stretched = 3 * np.random.default_rng(0).standard_normal((2000, candidate.dimension))
    values = candidate.values(stretched.clip(-4.75, 4.75))  # out to one draw in a million
    edges = model.expected_edges(nodes, candidate.by_name(values[candidate.feasible(values)]))
    try:
        check_memory(nodes, float(np.max(edges, initial=0)), at_once=usable_cores())
    except InputError as error:
        raise InputError(f"the prior reaches graphs too big for memory: {error}") from None
