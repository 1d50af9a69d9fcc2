"""The errors that the command line shows as a short message, with no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A user's mistake. The message names the file, line or key, and the remedy. Exit status 2."""


class RunError(RuntimeError):
    """Work that started well and could not finish. Exit status 1."""


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """A message for a name that we do not know, with the nearest one that we do."""
    names = sorted(known)
    nearest = get_close_matches(str(name).lower(), names, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return f"unknown {kind} {name!r}.{hint} Known: {', '.join(names) or 'none'}."
