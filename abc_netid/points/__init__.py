"""I3D for discrete data: lattice points, categories and sequences, and networks seen as points."""

from abc_netid.points.convert import as_points
from abc_netid.points.counting import Points
from abc_netid.points.dimension import (
    compare_dimensions,
    dimension_at,
    point_signature,
    validate_dimension,
)

__all__ = [
    "Points",
    "as_points",
    "compare_dimensions",
    "dimension_at",
    "point_signature",
    "validate_dimension",
]
