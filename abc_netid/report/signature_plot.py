"""A signature as a figure."""

from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from abc_netid.errors import InputError
from abc_netid.i3d import Signature

_SIZE = {"figsize": (6.0, 3.8), "layout": "constrained"}
_MOST_MARKERS = 60
_FORMATS = {"png", "pdf", "svg", "eps", "jpg", "jpeg", "tif", "tiff", "webp"}


def plot_signature(signature: Signature, ax: Axes | None = None, **style: Any) -> Axes:
    """Dimension against radius, with a band of two errors each way, on `ax` or a new figure."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(**_SIZE).subplots()  # type: ignore[arg-type]
    radius, dimension, band = signature.radius, signature.dimension, 2 * signature.error
    marker = "." if len(radius) <= _MOST_MARKERS else ""
    (line,) = ax.plot(radius, dimension, **{"marker": marker, **style})
    lower, upper = (dimension - band).clip(0), dimension + band
    ax.fill_between(radius, lower, upper, color=line.get_color(), alpha=0.25, linewidth=0)
    # Not a fixed limit, so that the axes still grow when another signature is drawn on them.
    ax.update_datalim([(radius[0], 0)])
    line.sticky_edges.y.append(0)
    ax.autoscale_view()
    ax.xaxis.set_major_locator(
        MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
    )
    ax.set(xlabel="Radius $R$", ylabel="Intrinsic dimension $d$")
    return ax


def save_signature_plot(signature: Signature, path: Path) -> None:
    """Write the figure in the format that the file's suffix names."""
    if path.suffix[1:].lower() not in _FORMATS:
        raise InputError(f"{path}: end the plot's name with its format, such as .png, .pdf or .svg")
    figure = Figure(**_SIZE)  # type: ignore[arg-type]
    plot_signature(signature, figure.subplots()).set_title(signature.subject)
    try:
        figure.savefig(path, dpi=200)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}. Choose another path.") from None
