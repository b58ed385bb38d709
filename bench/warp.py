"""Warps' speed beside difw and libcpab in the same run, and beside those peers' figures.

The packages on PyPI run on the CPU alone: difw's CUDA source does not compile, and libcpab comes
without its compiled solvers, so it falls back on plain PyTorch.
"""

import argparse
import contextlib
import importlib
import importlib.util
import io
import sys
import warnings
from pathlib import Path
from typing import Any
from unittest import mock

from common import Row, Times, columns, milliseconds, run_voxweld

# The peers' compiled code, forward and backward, by peer, dimension and boxes to a side. The first
# are for its kernels alone, in ms on an H100 80GB HBM3; the second in microseconds a point on one
# core of an AMD EPYC.
FIGURES: dict[str, dict[tuple[str, int, int], Times]] = {
    "cuda": {
        ("difw", 1, 30): (0.018, 0.58),
        ("libcpab", 1, 30): (0.029, 1.16),
        ("libcpab", 2, 4): (2.04, 200),
        ("libcpab", 2, 16): (1.98, 3271),
        ("libcpab", 3, 3): (0.97, 133),
    },
    "cpu": {
        ("difw", 1, 30): (0.117, 0.85),
        ("libcpab", 1, 30): (0.98, 60),
        ("libcpab", 2, 4): (2.04, 298),
        ("libcpab", 3, 3): (2.49, 560),
    },
}

LIBCPAB_MOST_BOXES = 64  # it takes minutes to find the basis of 16 x 16
LIBCPAB_MOST_POINTS = 1 << 18  # PyTorch keeps every step of each for the backward pass


def compiles_difw() -> bool:
    """It builds its solver on import, with fast-math flags that give wrong results under g++ 12."""
    from torch.utils import cpp_extension

    load = cpp_extension.load

    def load_plainly(name: str, sources: list[str], with_cuda: bool = False, **_: Any) -> Any:
        if with_cuda:
            raise RuntimeError("only the CPU's solver is wanted")
        # It also counts on a header that g++ 13 leaves out.
        return load(name, sources, extra_cflags=["-O3", "-include", "stdint.h"])

    with mock.patch.object(cpp_extension, "load", load_plainly):
        return bool(importlib.import_module("difw.backend.pytorch.transformer")._cpu_success)


def time_peer(space: Any, grid: Any, items: int) -> Times:
    """Returns whole calls from PyTorch, forward and backward, in microseconds a point."""
    import torch

    theta = torch.randn(items, space.params.d, requires_grad=True)
    moved = space.transform_grid(grid, theta)
    upstream = moved.detach()
    with torch.no_grad():
        forward = milliseconds(lambda: space.transform_grid(grid, theta))
    backward = milliseconds(lambda: torch.autograd.grad(moved, theta, upstream, retain_graph=True))
    return tuple(1e3 * each / (items * grid.shape[-1]) for each in (forward, backward))


def run_difw(row: Row) -> Times | None:
    import difw

    if not compiles_difw():
        print("difw's solver does not compile here", file=sys.stderr)
        return None
    space = difw.Cpab(row["boxes"], "pytorch")
    return time_peer(space, space.uniform_meshgrid(row["side"]), row["items"])


def run_libcpab(row: Row) -> Times | None:
    import libcpab

    n = row["dimension"]
    if row["boxes"] ** n > LIBCPAB_MOST_BOXES:
        return None
    space = libcpab.Cpab([row["boxes"]] * n)
    items = min(row["items"], LIBCPAB_MOST_POINTS // row["side"] ** n)
    return time_peer(space, space.uniform_meshgrid([row["side"]] * n), items)


def run_peer(row: Row) -> Times | None:
    """Returns None if the peer cannot run the row's workload here."""
    if not importlib.util.find_spec(row["peer"]):
        return None
    import torch

    torch.set_num_threads(1)
    torch.manual_seed(1)
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return run_difw(row) if row["peer"] == "difw" else run_libcpab(row)


def beside(theirs: Times | None, ours: Times) -> str:
    if not theirs:
        return " |" + " " * 36
    ratios = (a / b for a, b in zip(theirs, ours, strict=True))
    return " |" + columns(theirs, 3) + columns(ratios, 1)


def report_passes(rows: list[Row], device: str) -> None:
    unit = "ms" if device == "cuda" else "microseconds a point"
    print(f"Warps on {rows[0]['device']}, in {unit}: forward and backward; the peer's figures,")
    print("and how many times as fast we are; on a CPU, the same for the peer in this run")
    for row in rows:
        n, peer = row["dimension"], row["peer"]
        scale = 1 if device == "cuda" else 1e3 / (row["items"] * row["side"] ** n)
        ours = tuple(scale * each for each in row["passes"])
        line = f"  {n}D, {row['boxes']:2} boxes a side, {peer:<8}" + columns(ours, 3)
        line += beside(FIGURES[device].get((peer, n, row["boxes"])), ours)
        line += beside(run_peer(row) if device == "cpu" else None, ours)
        print(line.rstrip(" |"), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/bench/bench_warp"))
    parser.add_argument("--devices", nargs="+", choices=list(FIGURES), default=list(FIGURES))
    arguments = parser.parse_args()
    spaces: list[Row] = []
    for device in arguments.devices:
        if rows := run_voxweld(f"Warps: not on {device}", arguments.program, device, "1"):
            report_passes([row for row in rows if "passes" in row], device)
            spaces = [row for row in rows if "seconds" in row]
    for row in spaces:
        name = f"{row['dimension']}D, {row['boxes']} boxes a side, {row['basis']}"
        print(f"  building {name}: {row['seconds']:.3f} s")


if __name__ == "__main__":
    main()
