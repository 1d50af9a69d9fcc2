"""Changes to a config by dotted key, from `--set` or a sweep's grid."""

from collections.abc import Iterable, Mapping
from typing import Any

from abc_netid.config.text import parse_yaml
from abc_netid.errors import InputError

PRIOR_KINDS = frozenset(
    ["uniform", "log_uniform", "integers", "normal", "log_normal", "beta", "gamma", "choice"]
) | {"dirichlet"}


def parse_assignments(assignments: Iterable[str] | None) -> dict[str, Any]:
    """`KEY=VALUE` strings to a mapping. Each value is read as YAML."""
    values = {}
    for assignment in assignments or ():
        key, equals, text = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError(f"--set takes KEY=VALUE, not {assignment!r}")
        values[key.strip()] = parse_yaml(text, f"--set {key}")[0]
    return values


def with_overrides(data: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of `data` with each dotted key set."""
    changed = dict(data)
    for dotted, value in overrides.items():
        *parents, last = dotted.split(".")
        section = changed
        for depth, key in enumerate(parents):
            section[key] = _as_section(section.get(key), parents[: depth + 1])
            section = section[key]
        # A parameter has one prior, so a new kind takes the old one's place.
        if len(parents) == 3 and parents[0] == "models" and last in PRIOR_KINDS:
            section.clear()
        section[last] = value
    return changed


def _as_section(value: Any, keys: list[str]) -> dict[str, Any]:
    """A copy of a section, its short form written out so that a key can be set inside it."""
    if isinstance(value, Mapping):
        return dict(value)
    if keys == ["network"] and value is not None:
        return {"path": value}
    if keys == ["summaries"] and value is None:
        return {"signature": {}}
    if keys in (["models"], ["summaries"]) and value is not None:
        return {name: {} for name in (value if isinstance(value, list) else [value])}
    return {}
