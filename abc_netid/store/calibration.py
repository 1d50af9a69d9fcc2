"""A calibration's folder, and its results as text."""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from abc_netid.config.text import read_yaml
from abc_netid.errors import InputError
from abc_netid.store.files import write_csv, write_json
from abc_netid.store.folder import CONFIG, REPORT, Definition
from abc_netid.store.reading import read_csv, read_results, reading
from abc_netid.store.table import aligned

if TYPE_CHECKING:
    from abc_netid.report.calibration_plots import CalibrationPlots

RESULTS = "calibration.json"
TRUTHS = "truths.csv"

_BARS = "▁▂▃▄▅▆▇█"


@dataclass(frozen=True, repr=False)
class Calibration:
    """`results` is calibration.json; `truths` has a row for each true network and parameter."""

    path: Path
    results: dict[str, Any]
    truths: pd.DataFrame

    def summary(self) -> pd.DataFrame:
        """Coverage and error, a row for each model and parameter."""
        return pd.DataFrame(self.results["parameters"])

    @property
    def confusion(self) -> pd.DataFrame | None:
        """For several models: the true one by row, the one named by column."""
        counts = self.results["confusion"]
        return counts and pd.DataFrame(counts).T.rename_axis(index="true", columns="named")

    @property
    def sentences(self) -> list[str]:
        results, parameters = self.results, self.results["parameters"]
        count = results["truths"]
        narrow = [
            f"{each['model']}'s {each['parameter']}" for each in parameters if each["undercovers"]
        ]
        sentences = []
        if narrow:
            sentences.append(f"The 95% intervals are too narrow for {', '.join(narrow)}.")
        elif parameters:
            sentences.append(
                "No 95% interval holds the truth significantly less often than it should."
            )
        if counts := results["confusion"]:
            right = sum(row[label] for label, row in counts.items())
            sentences.append(f"The true model was named for {right} of {count} networks.")
        sentences.append(
            f"Of {count} fits, {results['converged']} converged and {results['misfits']} were "
            "wrongly called a misfit."
        )
        return sentences

    @cached_property
    def config(self) -> dict[str, Any]:
        return read_yaml(self.path / CONFIG)[0]

    @property
    def plot(self) -> "CalibrationPlots":
        """The page's figures: `plot.ranks()`, `.coverage()`, `.errors()` and `.confusion()`."""
        from abc_netid.report.calibration_plots import CalibrationPlots

        return CalibrationPlots(self)

    def write_report(self, path: str | PathLike | None = None) -> Path:
        """Write the calibration's page, by default as `report.html` in its folder."""
        from abc_netid.report.calibration_page import calibration_page

        return calibration_page(self).write(Path(path or self.path / REPORT))

    def _repr_html_(self) -> str:
        from abc_netid.report.calibration_page import notebook_page

        return notebook_page(self).fragment()

    def __repr__(self) -> str:
        lines = self.sentences
        header = [
            "parameter",
            "n",
            "in 50%",
            "in 95%",
            "95% width",
            "bias",
            "rmse",
            "prior sd",
            "ranks",
        ]
        rows = [
            [
                f"{each['model']}.{each['parameter']}",
                str(each["truths"]),
                *(f"{each[key]:.1%}" for key in ("coverage_50", "coverage_95")),
                *(f"{each[key]:.3g}" for key in ("width_95", "bias", "rmse", "prior_sd")),
                "".join(_BARS[(len(_BARS) - 1) * n // max(each["ranks"])] for n in each["ranks"]),
            ]
            for each in self.results["parameters"]
        ]
        if rows:
            adjusted = self.truths.drop_duplicates("network")["adjusted"].sum()
            lines += [f"{adjusted} posteriors are regression-adjusted.", "", *aligned(header, rows)]
        if counts := self.results["confusion"]:
            rows = [[true, *map(str, row.values())] for true, row in counts.items()]
            lines += ["", *aligned(["true \\ named", *counts], rows)]
        return "\n".join(lines)


def write_calibration(
    folder: Path, definition: Definition, results: dict[str, Any], truths: pd.DataFrame
) -> Calibration:
    definition.write(folder)
    write_csv(folder / TRUTHS, truths)
    write_json(folder / RESULTS, results)
    return Calibration(folder.resolve(), results, truths)


def load_calibration(path: str | PathLike) -> Calibration:
    """Open the calibration's folder at `path`. This runs no code from it."""
    path = Path(path)
    if not (path / RESULTS).is_file():
        raise InputError(f"{path} holds no finished calibration")
    results = read_results(path / RESULTS, ("parameters", "confusion", "truths"), "calibrate again")
    with reading(path / TRUTHS) as file:
        truths = read_csv(file, ["model", "named", "parameter"])
        if truths["network"].nunique() != results["truths"]:
            raise ValueError
    return Calibration(path.resolve(), results, truths)
