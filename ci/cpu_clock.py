"""The CPU time of a running fuzzer, so that a budget means the same on a loaded machine."""

import os
from pathlib import Path

# For `--time`, in a run that is ended from outside.
UNTIL_STOPPED = "24h"
# In /proc/PID/stat, after the name: user and system time, its own and its finished children's.
TIME_FIELDS = slice(11, 15)


def cpu_seconds(process: int) -> float:
    """With all that it has started."""
    folder = Path("/proc", str(process))
    try:
        fields = (folder / "stat").read_text().rpartition(")")[2].split()
        children = [pid for file in folder.glob("task/*/children") for pid in file.read_text().split()]
    except (FileNotFoundError, ProcessLookupError):
        return 0.0  # It has ended, and counts with its parent.
    own = sum(map(int, fields[TIME_FIELDS])) / os.sysconf("SC_CLK_TCK")
    return own + sum(cpu_seconds(int(child)) for child in children)
