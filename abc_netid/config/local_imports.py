"""The user's own modules that a plug-in imports.

They are as much a part of the model as the plug-in's file is. So they go to the workers and into
the run folder with it, and a change to one makes another run.
"""

import ast
import site
import sys
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path


def local_imports(source: bytes, folder: Path | None) -> dict[str, Path]:
    """The single files that `source` imports, however indirectly, each after those that it needs.

    They lie in `folder`, or elsewhere on Python's path outside the installed libraries.
    """
    installed = [
        Path(p).resolve() for p in (sys.prefix, sys.base_prefix, site.getusersitepackages())
    ]
    found: dict[str, Path] = {}
    seen = set(sys.stdlib_module_names) | {"__main__"}

    def visit(text: bytes) -> None:
        for name in _imported_names(text):
            if name in seen:
                continue
            seen.add(name)
            file = (folder or Path()) / f"{name}.py"
            if folder is None or not file.is_file():
                spec = PathFinder.find_spec(name)
                file = Path(spec.origin or "").resolve() if spec else Path()
                if file.name != f"{name}.py" or any(map(file.is_relative_to, installed)):
                    continue
            visit(file.read_bytes())
            found[name] = file

    visit(source)
    return found


def _imported_names(source: bytes) -> list[str]:
    names = []
    with suppress(SyntaxError, ValueError):  # running the file will say what is wrong with it
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.append(node.module)
    return [name for name in names if "." not in name]
