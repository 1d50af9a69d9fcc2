"""A calibration's folder, and its results as text."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from abc_netid.store.files import write_csv, write_json
from abc_netid.store.folder import REPORT, Definition
from abc_netid.store.table import aligned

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

    def write_report(self) -> Path:
        """Write `report.html` in the calibration's folder."""
        from abc_netid.report.calibration_page import calibration_page

        calibration_page(self).write(self.path / REPORT)
        return self.path / REPORT

    def __repr__(self) -> str:
        lines = self.sentences
        header = ["parameter", "in 50%", "in 95%", "95% width", "bias", "rmse", "prior sd", "ranks"]
        rows = [
            [
                f"{each['model']}.{each['parameter']}",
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
