"""A short simulated recording, and ways to write it as other tools do."""

import functools
import json
import os
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image

import voxweld
from support import ROOT

COMMAND = os.environ.get("VOXWELD_COMMAND", str(ROOT / "build" / "voxweld"))
WIDTH, HEIGHT = 160, 120
INTRINSICS = (131.25, 131.25, 79.5, 59.5)
K = np.array([[131.25, 0, 79.5], [0, 131.25, 59.5], [0, 0, 1]])
LENS = "--intrinsics=" + ",".join(map(str, INTRINSICS))


@functools.cache
def frames(count=12, loop_frames=200):
    """With depth in millimetres."""
    room = voxweld.Simulation(count, width=WIDTH, height=HEIGHT, loop_frames=loop_frames)
    return [voxweld.Frame(f.number, f.time, (f.depth + 2) // 5, f.color, f.pose) for f in room]


def write(path, content):
    """By the name's ending, for an array."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict):
        path.write_text(json.dumps(content))
    elif isinstance(content, str | bytes):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    elif path.suffix == ".npy":
        np.save(path, content)
    elif path.suffix == ".txt":
        np.savetxt(path, content)
    else:
        Image.fromarray(content).save(path, quality=95, subsampling=0)
    return path


def write_frames(folder, depth=None, color=None, pose=None, numbers=None):
    """Names are formats, such as "depth/{:04}.png"."""
    for number, frame in zip(numbers or range(len(frames())), frames(), strict=False):
        for name, content in ((depth, frame.depth), (color, frame.color), (pose, frame.pose)):
            if name:
                write(folder / name.format(number), content)
    return folder


def rows(table, separator=" "):
    return "".join(separator.join(repr(float(x)) for x in row) + "\n" for row in table)


def tum_row(time, pose):
    """By the eigenvector of Bar-Itzhack's matrix."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = pose[:3, :3]
    lower = [
        [xx - yy - zz, 0, 0, 0],
        [xy + yx, yy - xx - zz, 0, 0],
        [xz + zx, yz + zy, zz - xx - yy, 0],
        [zy - yz, xz - zx, yx - xy, xx + yy + zz],
    ]
    return [time, *pose[:3, 3], *np.linalg.eigh(lower)[1][:, -1]]


def log_text(poses):
    return "".join(f"{i}\t{i}\t{i + 1}\n{rows(pose)}" for i, pose in enumerate(poses))


def run(*arguments, status=0, wrapper=(), **options):
    result = subprocess.run(
        [*wrapper, COMMAND, *map(str, arguments)], capture_output=True, timeout=300, **options
    )
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    assert result.returncode == status and "Sanitizer" not in result.stderr, result.stderr
    return result


def fuse_arguments(source, output, *flags):
    return ["fuse", source, "-o", output, "--voxel=0.04", "--device=cpu", *flags]


def fuse(source, output, *flags, **options):
    return run(*fuse_arguments(source, output, *flags), **options)


def report(output):
    return json.loads((output / "report.json").read_text())


def results(output):
    return [(output / name).read_bytes() for name in ("mesh.ply", "trajectory.txt")]


def info(source, *flags):
    return json.loads(run("info", source, "--json", *flags).stdout)
