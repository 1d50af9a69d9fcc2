"""A sweep's folder: a folder for each cell, `sweep.json` that lists them, and the table of all."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from abc_netid.errors import InputError
from abc_netid.store.answer import ESTIMATES, headline
from abc_netid.store.files import write_json
from abc_netid.store.folder import FORMAT_VERSION, REPORT, SUMMARY

if TYPE_CHECKING:
    import pandas

MANIFEST = "sweep.json"
RESULTS = "results.csv"
ERRORS = "errors"
SAMPLES = "samples.npz"

_FIT_COLUMNS = ["model", "parameter", *ESTIMATES, "truth", "adjusted"]
_FIT_COLUMNS += ["probability", "probability_error", "probability_bound"]
_FIT_COLUMNS += ["verdict", "p_value", "converged", "answer", "simulations"]
_SURVEY_COLUMNS = ["summary", "entry", *ESTIMATES, "graphs"]


@dataclass(frozen=True)
class Cell:
    name: str  # of its folder
    values: dict[str, Any]  # by dotted key, as plain data
    fingerprint: str | None  # of its whole config, to know it again when a key joins the grid
    limits: dict[str, Any] | None  # how far it is to go; results for lower limits are not final


@dataclass(frozen=True)
class Sweep:
    """`results` is the tidy table. With `fits`, each cell is a run folder, for `load_run`."""

    path: Path
    fits: bool
    cells: list[Cell]
    retired: list[Cell]  # no longer in the grid, and kept in case they return

    @property
    def keys(self) -> list[str]:
        return list(self.cells[0].values)

    def write_manifest(self) -> None:
        manifest = {"format_version": FORMAT_VERSION} | asdict(self)
        del manifest["path"]
        write_json(self.path / MANIFEST, manifest)

    def error_file(self, cell: Cell) -> Path:
        return self.path / ERRORS / f"{cell.name}.txt"

    def status(self, cell: Cell) -> str:
        """failed, done or unfinished."""
        if self.error_file(cell).is_file():
            return "failed"
        drawn = not self.fits or (self.path / cell.name / REPORT).is_file()
        results = results_if_any(self.path / cell.name) if drawn else {}
        return "done" if results and results.get("limits") == cell.limits else "unfinished"

    @property
    def failed(self) -> dict[str, str]:
        """Each failed cell's message, by its name."""
        return {
            cell.name: self.error_file(cell).read_text(encoding="utf-8").strip()
            for cell in self.cells
            if self.status(cell) == "failed"
        }

    @cached_property
    def results(self) -> pandas.DataFrame:
        """A row for each cell, model and parameter; with no inference, for each summary's entry."""
        import pandas

        rows, failed = [], self.failed
        for cell in self.cells:
            status = self.status(cell)
            about = {key: value_text(value) for key, value in cell.values.items()}
            about |= {"cell": cell.name, "status": status, "error": failed.get(cell.name)}
            rows += [about | row for row in (self._rows(cell) if status == "done" else [{}])]
        own = _FIT_COLUMNS if self.fits else _SURVEY_COLUMNS
        table = pandas.DataFrame(rows, columns=["cell", *self.keys, *own, "status", "error"])
        fractions = [*ESTIMATES, "probability", "probability_error", "probability_bound"]
        types = dict.fromkeys(fractions, "float") | {"simulations": "Int64", "graphs": "Int64"}
        return table.astype({column: types[column] for column in own if column in types})

    def _rows(self, cell: Cell) -> list[dict[str, Any]]:
        results = results_if_any(self.path / cell.name)
        return list(_fit_rows(results)) if self.fits else results["entries"]

    def __repr__(self) -> str:
        return f"Sweep({str(self.path)!r})"


def results_if_any(folder: Path) -> dict[str, Any]:
    """A cell's summary.json; nothing if that is absent or damaged, so that the cell runs again."""
    try:
        return dict(json.loads((folder / SUMMARY).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def value_text(value: Any) -> Any:
    """A swept value as one cell of a table."""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def _fit_rows(results: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    check = results["fit_check"]
    about = {key: results[key] for key in ("converged", "simulations")}
    about |= {"verdict": check["verdict"], "p_value": check["p_value"]}
    about |= {"answer": headline(dict(results)).lower()}
    for label, model in results["models"].items():
        for name, estimates in (model["parameters"] or {None: {}}).items():
            yield model | about | estimates | {"model": label, "parameter": name}


def load_sweep(path: str | PathLike) -> Sweep:
    """Open the sweep in the folder `path`, finished or not."""
    path = Path(path)
    try:
        manifest = json.loads((path / MANIFEST).read_bytes())
        if (version := manifest["format_version"]) != FORMAT_VERSION:
            raise InputError(f"{path} has format {version}, from a newer abc-netid; upgrade")
        cells, retired = ([Cell(**cell) for cell in manifest[key]] for key in ("cells", "retired"))
        if not cells or any(
            Path(cell.name).parts != (cell.name.lstrip("."),) for cell in cells + retired
        ):
            raise ValueError
        return Sweep(path, manifest["fits"], cells, retired)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path} is not a sweep's folder ({MANIFEST}: {error.strerror})") from None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path / MANIFEST} is damaged; sweep into another folder") from None
