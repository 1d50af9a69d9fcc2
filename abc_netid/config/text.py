"""YAML text to plain data and back."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from abc_netid.errors import InputError

MAX_BYTES = 1_000_000
MAX_VALUES = 100_000  # with aliases expanded
MAX_DEPTH = 30

Keys = tuple[str, ...]


def read_yaml(path: Path) -> tuple[Any, dict[Keys, int]]:
    """A file's data, and the line of each key in it."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read the config {path}: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES:,} bytes, too large for a config")
    return parse_yaml(content, str(path))


def parse_yaml(content: bytes | str, name: str) -> tuple[Any, dict[Keys, int]]:
    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = MAX_DEPTH
    try:
        root = yaml.compose(content)
        if root is None:
            return None, {}
        lines = _key_lines(root, name)
        return yaml.constructor.construct_document(root), lines
    except YAMLError as error:
        message = _syntax_message(error, name)
        if "\xa0".encode() in (content.encode() if isinstance(content, str) else content):
            message += " (it holds no-break spaces, as pasted text may; YAML needs plain ones)"
        raise InputError(message) from None
    except (ValueError, TypeError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{name} is not valid YAML: {error}") from None


def dump_yaml(data: Any) -> str:
    yaml = YAML(typ="safe", pure=True)
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.representer.ignore_aliases = lambda _: True
    yaml.width = 100
    text = io.StringIO()
    yaml.dump(data, text)
    return text.getvalue()


def _key_lines(root: Node, name: str) -> dict[Keys, int]:
    """Walk the document as it would expand, which also stops aliases that multiply."""
    lines: dict[Keys, int] = {}
    waiting: list[tuple[Keys, Node]] = [((), root)]
    seen = 0
    while waiting:
        keys, node = waiting.pop()
        seen += 1
        if seen > MAX_VALUES or len(keys) > MAX_DEPTH:
            raise InputError(
                f"{name} expands to over {MAX_VALUES:,} values or {MAX_DEPTH} levels; "
                "check its aliases"
            )
        if isinstance(node, MappingNode):
            for key, value in node.value:
                if not isinstance(key.value, str):
                    raise InputError(
                        f"{name}, line {key.start_mark.line + 1}: a key must be a name"
                    )
                lines[(*keys, key.value)] = key.start_mark.line + 1
                waiting.append(((*keys, key.value), value))
        elif isinstance(node, SequenceNode):
            waiting.extend(((*keys, str(i)), item) for i, item in enumerate(node.value))
    return lines


def _syntax_message(error: YAMLError, name: str) -> str:
    mark = getattr(error, "problem_mark", None)
    if mark is None:
        return f"{name} is not YAML text in UTF-8: {str(error).splitlines()[0]}"
    problem = getattr(error, "problem", "")
    if "'\\t'" in problem:
        problem = "a tab; YAML indents with spaces"
    elif "max_depth" in str(error):
        problem = f"nested over {MAX_DEPTH} levels deep"
    return f"{name}, line {mark.line + 1}: {problem}"


def plain(value: Any) -> Any:
    """`value` as YAML and JSON can hold it."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if not isinstance(value, bool | int | float | str | None):
        raise InputError(f"a run can record numbers, text and lists of them, but not {value!r}")
    return value
