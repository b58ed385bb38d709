"""Known shapes, and what the viewer's tests ask of a picture."""

import os
import subprocess
from pathlib import Path

import numpy as np

import voxweld
from support import ROOT

BACKGROUND = (36, 39, 46)
COMMAND = Path(os.environ.get("VOXWELD_COMMAND", ROOT / "build/voxweld"))
RED, GREEN, BLUE = range(3)


def run_command(*arguments, status=0, **options):
    """Returns its messages."""
    command = [COMMAND, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert result.returncode == status, result.stderr
    return result.stderr


def read_picture(path):
    from matplotlib.image import imread

    return np.rint(255 * imread(path)).astype(np.uint8)


def drawn(picture):
    return (picture != BACKGROUND).any(axis=-1)


def colored(picture, channel):
    others = np.delete(picture.astype(int), channel, axis=-1).max(axis=-1)
    return picture[..., channel] > others + 100


def extent(mask):
    """Left, top, right and bottom edges, in pixels."""
    rows, columns = np.nonzero(mask)
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])


def focal(height):
    return height / 2 / np.tan(np.radians(22.5))


def ball(count=20000, seed=0):
    points = np.random.default_rng(seed).normal(size=(count, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def cube():
    """From -1 to 1, whose faces across x, y and z are red, green and blue."""
    square = np.array([[1, -1, -1], [1, 1, -1], [1, 1, 1], [1, -1, 1]])
    faces = [np.roll(side, axis, axis=1) for axis in range(3) for side in (square, -square[::-1])]
    triangles = np.array([[0, 1, 2], [0, 2, 3]]) + 4 * np.arange(6)[:, None, None]
    colors = np.repeat(255 * np.eye(3, dtype=np.uint8), 8, axis=0)
    return voxweld.Mesh(np.concatenate(faces).astype("f4"), triangles.reshape(-1, 3), None, colors)
