"""A run's `report.html`."""

from abc_netid.report.page import Code, Page, Section
from abc_netid.store.answer import findings, headline
from abc_netid.store.run import Run


def run_page(run: Run) -> Page:
    sections = [Section("Estimates", [Code(str(run))])]
    return Page("abc-netid fit", headline(run.results), findings(run.results), sections)
