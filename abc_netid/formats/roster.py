"""The comment lines in which we declare nodes, where a format has no place for them.

`# node: Ada` names the next node. A name that a reader could mistake, or a spreadsheet run as a
formula, is spelled as an apostrophe and its percent-encoding, there and in the edges alike.
"""

import re
from collections.abc import Mapping
from unicodedata import is_normalized
from urllib.parse import quote, unquote

HEADING = "The nodes in order:"

_HARMLESS = re.compile(r"-[1-9][0-9]*|\w(?:[\w.:/()'&+-]|,? (?=[\w(&]))*+")
_RESERVED = ("source", "target")


def spelled(name: str) -> str:
    if _HARMLESS.fullmatch(name) and is_normalized("NFC", name) and name not in _RESERVED:
        return name
    return "'" + quote(name, safe="", errors="backslashreplace")


def read_roster(comments: Mapping[int, str]) -> dict[str, str]:
    """Each declared node's name, by its spelling. Empty unless the roster's heading is there."""
    lines = iter(comments.values())
    if not any(line[2:].startswith(HEADING) for line in lines):
        return {}
    spellings = (line[8:].rstrip(" \t,;") for line in lines if line[1:8] == " node: ")
    return {text: unquote(text[1:]) if text.startswith("'") else text for text in spellings}


def write_roster(mark: str, spellings: list[str]) -> str:
    return f"{mark} {HEADING}\n" + "".join(f"{mark} node: {text}\n" for text in spellings)
