"""What this process may use of the machine."""

import os

_SURELY_FITS = 2**27  # asking for the machine's memory is slow, so small jobs do not


def usable_cores() -> int:
    """The cores of this process's affinity mask, which is how a batch system grants them."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def usable_memory() -> int:
    """Bytes of memory, within any cgroup or resource limit."""
    from distributed.system import memory_limit

    return memory_limit()


def lacks_memory(needed: float) -> bool:
    return needed > _SURELY_FITS and needed > usable_memory()
