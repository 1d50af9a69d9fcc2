"""Waiting times: an event of hazard h happens when an exponential draw falls below h."""

import math

from abc_netid.compiled import inlined
from abc_netid.streams import Stream, uniform

CERTAIN = 40.0  # a hazard that no draw reaches


@inlined
def exponential(stream: Stream) -> float:
    return -math.log(1.0 - uniform(stream))
