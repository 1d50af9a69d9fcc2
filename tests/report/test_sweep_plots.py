"""`sweep.plot`, and a sweep's page and display."""

from pathlib import Path

import numpy as np
import pytest

import abc_netid as an

STORED = Path(__file__).parents[1] / "fit" / "stored"


def test_each_network_has_a_named_row_with_its_interval(finished):
    sweep = finished("sweep")
    ax, rows = sweep.plot.estimates("p"), sweep.results.query("parameter == 'p'")
    assert [label.get_text() for label in ax.get_yticklabels()] == [f"class{i}" for i in range(4)]
    strokes = [own for each in ax.collections[1:] for own in each.get_segments()]
    strokes = np.array(sorted(strokes, key=lambda own: own[0, 1]))
    assert strokes[:, :, 0] == pytest.approx(rows[["q025", "q975"]].to_numpy())
    assert strokes[:, 0, 1].tolist() == [0, 1, 2, 3]


def test_the_bars_are_the_models_probabilities(finished):
    sweep = finished("sweep")
    ax = sweep.plot.probabilities()
    for bars, (label, rows) in zip(
        ax.collections, sweep.results.groupby("model", sort=False), strict=True
    ):
        assert bars.get_label().strip() == label
        widths = [np.ptp(path.vertices[:, 0]) for path in bars.get_paths()]
        assert widths == pytest.approx(rows["probability"].tolist())


def test_stored_sweeps_of_both_kinds_plot_and_display(tmp_path):
    fits, survey = (an.load_sweep(STORED / f"format-1-{kind}") for kind in ("sweep", "survey"))
    medians = sorted(y for line in fits.plot().lines[:-1] for y in line.get_ydata())
    assert medians == pytest.approx(sorted(fits.results["median"]))
    rows = survey.results.query("summary == 'signature' and entry == 'R = 2'")
    trend = survey.plot.summary("signature", entry="R = 2").lines[0].get_ydata()
    assert list(trend) == pytest.approx(rows["mean"].tolist())
    assert [line.get_ydata().tolist()[1] for line in survey.plot().lines] == list(trend)
    for sweep in (fits, survey):
        assert "2 of 2 cells done" in sweep._repr_html_()
        assert "<svg" in sweep.write_report(tmp_path / "page.html").read_text()
    for call, message in [
        (fits.plot.summary, "holds fits"),
        (survey.plot.estimates, "fitted nothing"),
        (lambda: fits.plot.estimates("q"), "unknown parameter"),
        (lambda: fits.plot.estimates(by="p"), "unknown swept key"),
    ]:
        with pytest.raises(an.InputError, match=message):
            call()
