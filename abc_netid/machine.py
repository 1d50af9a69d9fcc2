"""What this process may use of the machine."""

import os


def usable_cores() -> int:
    """The cores of this process's affinity mask, which is how a batch system grants them."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def usable_memory() -> int:
    """Bytes of memory, within any cgroup or resource limit."""
    from distributed.system import memory_limit

    return memory_limit()
