"""How many web processes suit this machine, or the container or service that we run in."""

import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import psutil

CAN_SHARE_A_PORT = sys.platform == "linux"
MAX_DEFAULT_PROCESSES = 8
BYTES_PER_PROCESS = 3 * 2**29  # room for its networks, its cameras and the largest photo
CGROUPS = Path("/sys/fs/cgroup")
OWN_CGROUPS = Path("/proc/self/cgroup")


def default_processes() -> int:
    """One for each core, since Python runs one thread of a process at a time."""
    if not CAN_SHARE_A_PORT:
        return 1
    cores = min([len(os.sched_getaffinity(0)), *_core_limits()])
    memory = min([psutil.virtual_memory().total, *_memory_limits()])
    return max(1, min(cores, memory // BYTES_PER_PROCESS, MAX_DEFAULT_PROCESSES))


def _core_limits() -> Iterator[int]:
    for group in _control_groups():
        limit = _numbers(group / "cpu.max") or _numbers(group / "cpu/cpu.cfs_quota_us", group / "cpu/cpu.cfs_period_us")
        if limit:
            quota, period = limit
            yield math.ceil(quota / period)


def _memory_limits() -> Iterator[int]:
    for group in _control_groups():
        yield from _numbers(group / "memory.max") or _numbers(group / "memory/memory.limit_in_bytes")


def _control_groups() -> list[Path]:
    """Ours and those above it, whose limits hold too. Of cgroups version 1, only a container's own is found."""
    own = Path(next((word.removeprefix("0::/") for word in _words(OWN_CGROUPS) if word.startswith("0::/")), ""))
    return [CGROUPS / group for group in (own, *own.parents)]


def _numbers(*files: Path) -> list[int]:
    """Empty if there is no limit, which is written as "max" or -1."""
    words = [word for file in files for word in _words(file)]
    return [int(word) for word in words] if all(word.isdigit() for word in words) else []


def _words(file: Path) -> list[str]:
    try:
        return file.read_text().split()
    except OSError:
        return []
