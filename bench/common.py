"""What the scripts that run our benchmarks beside their peers have in common."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Times = tuple[float, ...]


def run_voxweld(excuse: str, *command: Path | str) -> list[Row]:
    """Returns a benchmark's lines of JSON. If it cannot run, prints why, and returns none."""
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(f"{excuse}: {result.stderr.strip()}")
        return []
    return [json.loads(line) for line in result.stdout.splitlines()]


def milliseconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median, after a call to warm up."""
    times = []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        work()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[1:])


def columns(values: Iterable[float], digits: int) -> str:
    return "".join(f"{value:9.{digits}f}" for value in values)
