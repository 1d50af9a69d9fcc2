"""Writing a file so that a reader, or a crash, sees all of it or none of it."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, with the same extension, which takes `path`'s place when done."""
    draft = path.with_name(f".draft-{os.getpid()}-{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_json(path: Path, data: Any) -> None:
    write_text(path, json.dumps(data, indent=2, allow_nan=False) + "\n")


def as_text_cell(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    risky = isinstance(cell, str) and (cell.lstrip(" ").startswith(_FORMULA_STARTS))
    return f"'{cell}" if risky else cell


def write_csv(path: Path, table: "pandas.DataFrame") -> None:
    table = table.rename(columns=as_text_cell)
    for column in table.select_dtypes(exclude=["number", "bool"]):
        table[column] = table[column].map(as_text_cell)
    with replacing(path) as draft:
        table.to_csv(draft, index=False, lineterminator="\n")
