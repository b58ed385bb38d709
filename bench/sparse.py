"""Sparse convolution's speed beside spconv in the same run, and beside other peers' figures."""

import argparse
import importlib.util
import statistics
from pathlib import Path
from typing import Any

from common import Row, Times, columns, milliseconds, run_voxweld

# FlexGEMM's best kernel for each row, in ms on an H100 80GB HBM3, float16: forward, input gradient
# and weight gradient, by voxels and channels.
FLEXGEMM = {
    89_635: {
        32: (0.036, 0.038, 0.060),
        64: (0.070, 0.075, 0.096),
        128: (0.171, 0.174, 0.174),
        256: (0.583, 0.596, 0.549),
    },
    90_688: {
        32: (0.022, 0.024, 0.037),
        64: (0.043, 0.045, 0.066),
        128: (0.100, 0.095, 0.114),
        256: (0.239, 0.258, 0.267),
    },
    993_473: {
        32: (0.313, 0.407, 0.457),
        64: (0.637, 0.668, 0.716),
        128: (1.681, 1.733, 1.338),
        256: (5.820, 6.250, 4.966),
    },
    1_024_987: {
        32: (0.199, 0.199, 0.238),
        64: (0.333, 0.330, 0.375),
        128: (0.762, 0.754, 0.646),
        256: (2.237, 2.320, 1.925),
    },
}

# MinkowskiEngine 0.5.4 in ms on one core, float32: kernel map, forward and backward. On that core
# sgemm reached MINKOWSKI_GFLOPS.
MINKOWSKI = {
    "indoor": {32: (32, 63, 137), 64: (32, 136, 221), 128: (32, 487, 741)},
    "LiDAR": {32: (116, 92, 146), 64: (116, 126, 207), 128: (116, 482, 792)},
}
MINKOWSKI_GFLOPS = 89

# The CPU's workloads, as in bench/sparse.c: file, floats to a point, and voxel size.
CLOUDS = {"indoor": ("3dmatch_cloud_bin_0.ply", 3, 0.02), "LiDAR": ("kitti_000000.bin", 4, 0.05)}


def find_openblas() -> list[Path]:
    """The one in NumPy's wheel, if there is one."""
    numpy = importlib.util.find_spec("numpy")
    if not numpy or not numpy.origin:
        return []
    return list(Path(numpy.origin).parents[1].glob("numpy.libs/libscipy_openblas64_*"))


def run_spconv(clouds: Path, row: Row, threads: int) -> Times:
    """Returns its kernel map, forward and backward on the row's workload."""
    import numpy
    import spconv.pytorch as spconv
    import torch

    torch.set_num_threads(threads)
    spconv.ops.get_current_stream = lambda: 0  # its backward pass asks for one even on the CPU
    name, columns, voxel = CLOUDS[row["scene"]]
    data = (clouds / name).read_bytes().rpartition(b"end_header\n")[2]
    points = numpy.frombuffer(data, "<f4").reshape(-1, columns)[:, :3].astype(numpy.float64)
    voxels = numpy.floor(points / voxel).astype(numpy.int32)
    voxels = voxels[numpy.sort(numpy.unique(voxels, axis=0, return_index=True)[1])]
    voxels -= voxels.min(0)
    indices = torch.from_numpy(numpy.pad(voxels, ((0, 0), (1, 0))))
    shape = (voxels.max(0) + 1).tolist()
    features = torch.randn(len(voxels), row["channels"])
    weights = torch.randn(row["channels"], 3, 3, 3, row["channels"])
    native = spconv.ConvAlgo.Native

    def find_pairs() -> Any:
        size, ones, zeros = [3] * 3, [1] * 3, [0] * 3
        return spconv.ops.get_indice_pairs(
            indices, 1, shape, native, size, ones, ones, ones, zeros, subm=True
        )

    _, pairs, counts = find_pairs()
    forward = (features, weights, pairs, counts, len(voxels))
    backward = (features, weights, features, pairs, counts)
    return (
        milliseconds(find_pairs),
        milliseconds(lambda: spconv.ops.indice_conv(*forward, subm=True, algo=native)),
        milliseconds(lambda: spconv.ops.indice_conv_backward(*backward, subm=True, algo=native)),
    )


def print_ratios(label: str, theirs: list[Times], ours: list[Times], scale: float = 1) -> None:
    """Prints the geometric mean of each column's ratios."""
    rows = [
        [scale * a / b for a, b in zip(*pair, strict=True)]
        for pair in zip(theirs, ours, strict=True)
    ]
    print(f"  {label:<46}{columns(map(statistics.geometric_mean, zip(*rows, strict=True)), 2)}")


def label(row: Row) -> str:
    return f"  {row['scene']:<7}{row['voxels']:>10,} voxels, C = {row['channels']:<4}"


def report_gpu(rows: list[Row]) -> None:
    print(f"Sparse convolution on {rows[0]['device']}, float16, in ms: forward, input gradient and")
    print(
        "weight gradient; the same with cold caches; FlexGEMM on an H100; the map, and for training"
    )
    theirs: list[Times] = [FLEXGEMM[row["voxels"]][row["channels"]] for row in rows]
    for row, peer in zip(rows, theirs, strict=True):
        groups = row["passes"], row["cold_passes"], peer, (row["map"], row["training_map"])
        print(label(row) + " |".join(columns(group, 3) for group in groups))
    print_ratios("times as fast as FlexGEMM", theirs, [row["passes"] for row in rows])
    print_ratios("with cold caches", theirs, [row["cold_passes"] for row in rows])


def cpu_times(row: Row) -> Times:
    forward, input_gradient, weight_gradient = row["passes"]
    return row["map"], forward, input_gradient + weight_gradient


def report_cpu(rows: list[Row], clouds: Path, threads: int) -> list[Times]:
    print(f"Sparse convolution on {rows[0]['device']}, float32, in ms: map, forward and backward")
    ours = [cpu_times(row) for row in rows]
    has_peer = all(importlib.util.find_spec(name) for name in ("spconv", "torch"))
    theirs = [run_spconv(clouds, row, threads) for row in rows] if has_peer else []
    for i, row in enumerate(rows):
        print(
            label(row)
            + columns(ours[i], 1)
            + (" | spconv" + columns(theirs[i], 1) if theirs else "")
        )
    if theirs:
        print_ratios("times as fast as spconv", theirs, ours)
    if "sgemm" in rows[0]:
        gflops = max(row["sgemm"] for row in rows)
        figures: list[Times] = [MINKOWSKI[row["scene"]][row["channels"]] for row in rows]
        print_ratios(
            f"as MinkowskiEngine, at {gflops:.0f} GFLOP/s sgemm",
            figures,
            ours,
            MINKOWSKI_GFLOPS / gflops,
        )
        print("Useful FLOP/s over sgemm's: forward, input gradient and weight gradient")
        for row in rows:
            print(label(row) + columns(row["shares"], 2))
    return ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clouds", type=Path, help="a folder with the 3DMatch and KITTI clouds")
    parser.add_argument("--program", type=Path, default=Path("build/bench/bench_sparse"))
    parser.add_argument("--threads", type=int, nargs="*", default=[1, 2])
    arguments = parser.parse_args()
    if not arguments.clouds.is_dir():
        print("Sparse convolution: no clouds; see docs/performance.md")
        return
    command = arguments.program, arguments.clouds
    if rows := run_voxweld("Sparse convolution: not on cuda", *command, "cuda", "float16"):
        report_gpu(rows)
    first: list[Times] = []
    for threads in arguments.threads:
        on_cpu = ["cpu", str(threads), *map(str, find_openblas() if threads == 1 else [])]
        if rows := run_voxweld("Sparse convolution: not on cpu", *command, *on_cpu):
            ours = report_cpu(rows, arguments.clouds, threads)
            if first:
                print_ratios(f"times as fast as with {arguments.threads[0]}", first, ours)
            first = first or ours


if __name__ == "__main__":
    main()
