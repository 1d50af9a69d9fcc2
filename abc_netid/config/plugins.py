"""Loading plug-ins, from files or from functions that a notebook hands over."""

import hashlib
import linecache
import sys
import traceback
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib.util import decode_source
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

from abc_netid import models, summaries
from abc_netid.config.function_source import standalone_source
from abc_netid.errors import InputError
from abc_netid.models.plugin import PluginModel
from abc_netid.summaries.plugin import PluginSummary


@dataclass
class Plugins:
    models: dict[str, PluginModel] = field(default_factory=dict)
    summaries: dict[str, PluginSummary] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)  # what the run folder keeps, by name

    def add(self, plugin: PluginModel | PluginSummary) -> None:
        is_model = isinstance(plugin, PluginModel)
        known: dict[str, Any] = self.models if is_model else self.summaries
        built_in = models.BUILT_IN if is_model else summaries.BUILT_IN
        if plugin.name in built_in or known.get(plugin.name, plugin) is not plugin:
            raise InputError(f"the name {plugin.name!r} is taken; rename the plug-in's function")
        known[plugin.name] = plugin

    def keep(self, name: str, content: bytes) -> None:
        path = Path(name)
        while self.files.get(path.name, content) != content:
            path = path.with_stem(path.stem + "_")
        self.files[path.name] = content


def load_plugins(sources: Iterable[Any] | None) -> Plugins:
    """The models and summaries in `sources`: paths of Python files, or decorated functions."""
    plugins = Plugins()
    for source in dict.fromkeys(sources or ()):
        if isinstance(source, PluginModel | PluginSummary):
            plugins.add(source)
            plugins.keep(f"{source.name}.py", standalone_source(source).encode())
        elif isinstance(source, str | PathLike):
            _load_file(Path(source), plugins)
        else:
            raise InputError(
                f"a plug-in is a file, or a function marked @an.model or @an.summary: {source!r}"
            )
    return plugins


def _load_file(path: Path, plugins: Plugins) -> None:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read the plug-in {path}: {error.strerror}") from None
    module = _module(path, content)
    found = [
        value for value in vars(module).values() if isinstance(value, PluginModel | PluginSummary)
    ]
    if not found:
        raise InputError(f"{path} has no function marked @an.model or @an.summary")
    for plugin in found:
        plugins.add(plugin)
    plugins.keep(path.name, content)


def _module(path: Path, content: bytes) -> ModuleType:
    """Run the very bytes that the run folder will keep, once however many runs use them."""
    name = f"abc_netid_plugin_{hashlib.sha256(content).hexdigest()[:16]}"
    if name in sys.modules:
        return sys.modules[name]
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    try:
        linecache.checkcache(str(path))
        exec(compile(decode_source(content), str(path), "exec"), vars(module))
    except Exception as error:
        del sys.modules[name]
        frames = error.__traceback__.tb_next if error.__traceback__ else None
        details = "".join(traceback.format_exception(type(error), error, frames))
        raise InputError(f"the plug-in {path} failed to load:\n{details.rstrip()}") from None
    return module
