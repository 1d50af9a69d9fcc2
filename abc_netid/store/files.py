"""Text, JSON and CSV files, each written whole or not at all."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from abc_netid.formats.drafts import replacing

if TYPE_CHECKING:
    import pandas

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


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
