"""The text that closes a fit."""

import math
import shutil
import textwrap
from collections.abc import Sequence

from abc_netid.store.answer import (
    Results,
    findings,
    headline,
    posterior_text,
    probability_text,
    ranked,
)


def closing_text(results: Results) -> str:
    lines = [answer_text(results), ""]
    models = results["models"]
    if len(models) > 1:
        rows = [[label, probability_text(results, label)] for label in ranked(results)]
        lines += [*aligned(["model", "probability"], rows), ""]
    for label in ranked(results):
        if parameters := models[label]["parameters"]:
            size = models[label]["effective_sample_size"]
            lines.append(f"{label} (effective size {size:,.0f}; {posterior_text(results, label)})")
            truth = ["truth"] if any("truth" in each for each in parameters.values()) else []
            keys = ["mean", "sd", "q025", "median", "q975", *truth]
            rows = [
                [name, *(number_text(each.get(key), each["sd"]) for key in keys)]
                for name, each in parameters.items()
            ]
            header = ["parameter", "mean", "sd", "2.5%", "median", "97.5%", *truth]
            lines += [*(f"  {line}" for line in aligned(header, rows)), ""]
    return "\n".join(lines).rstrip()


def answer_text(results: Results) -> str:
    width = min(shutil.get_terminal_size((100, 24)).columns, 100)
    points = (
        textwrap.fill(finding.text, width, initial_indent="- ", subsequent_indent="  ")
        for finding in findings(results)
    )
    return "\n".join([headline(results), *points])


def number_text(value: float | None, sd: float) -> str:
    """To the second significant digit of `sd`."""
    if value is None:
        return ""
    if isinstance(value, int):
        return f"{value:,}"
    decimals = 1 - math.floor(math.log10(sd)) if sd > 0 else math.inf
    if 0 < abs(value) < 10.0**-decimals:
        return f"{value:.1g}"
    return f"{value:.4g}" if decimals > 9 else f"{value:,.{max(int(decimals), 0)}f}"


def aligned(header: Sequence[str], rows: Sequence[Sequence[str]], words: int = 1) -> list[str]:
    """Lines of a table, its first `words` columns to the left and the others to the right."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    specs = [f"{'<' if place < words else '>'}{width}" for place, width in enumerate(widths)]
    return ["  ".join(map(format, row, specs)).rstrip() for row in (header, *rows)]
