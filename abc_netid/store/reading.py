"""Reading a folder's files back, with a plain message for one that is lost or damaged."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import pandas as pd

from abc_netid.errors import InputError
from abc_netid.store.folder import FORMAT_VERSION

_DAMAGE = (ValueError, LookupError, TypeError, EOFError, BadZipFile, sqlite3.DatabaseError)


@contextmanager
def reading(path: Path, remedy: str = "restore it, or run again in a new folder") -> Iterator[Path]:
    try:
        yield path
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; {remedy}") from None
    except _DAMAGE:
        raise InputError(f"{path} is damaged; {remedy}") from None


def read_results(path: Path, keys: Sequence[str], remedy: str) -> dict[str, Any]:
    with reading(path, remedy):
        results = json.loads(path.read_bytes())
        version = results["format_version"]
        if version == FORMAT_VERSION and not all(key in results for key in keys):
            raise KeyError
    if version != FORMAT_VERSION:
        raise InputError(
            f"{path.parent} has format {version}, from a newer abc-netid; upgrade to open it"
        )
    return results


def read_csv(path: Path, text_columns: Sequence[str]) -> pd.DataFrame:
    """The inverse of `write_csv`."""
    text = dict.fromkeys(text_columns, str)
    table = pd.read_csv(path, dtype=text, keep_default_na=False, na_values=[""])
    for column in text:
        table[column] = table[column].map(lambda cell: cell.removeprefix("'"), na_action="ignore")
    return table.rename(columns=lambda name: name.removeprefix("'"))
