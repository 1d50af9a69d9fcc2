"""A calibration's `report.html`."""

from abc_netid.report.page import Code, Page, Section
from abc_netid.store.calibration import Calibration


def calibration_page(calibration: Calibration) -> Page:
    return Page("abc-netid calibrate", "", [], [Section("Results", [Code(repr(calibration))])])
