"""Generated clouds, and references in NumPy that share nothing with the library."""

import itertools
import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]


def cloud(seed, count=60, side=6, batches=2, dimension=3):
    """Distinct int32 coordinates, some of them negative, in no order."""
    random = np.random.default_rng(seed)
    points = random.integers(-side // 2, side // 2, (count, 1 + dimension))
    points[:, 0] = random.integers(0, batches, count)
    return random.permutation(np.unique(points, axis=0)).astype(np.int32)


def host(array):
    if hasattr(array, "detach"):
        return array.detach().cpu().numpy()
    return array.get() if hasattr(array, "get") else np.asarray(array)


def convolved(inputs, features, outputs, kernel, size=3):
    """By a dictionary, for a cube at a tensor stride of one."""
    rows = {tuple(site): row for row, site in enumerate(inputs.tolist())}
    steps = [i - size // 2 * (size % 2) for i in range(size)]
    result = np.zeros((len(outputs), kernel.shape[-1]))
    for index, offset in enumerate(itertools.product(steps, repeat=inputs.shape[1] - 1)):
        for row, site in enumerate(outputs + np.array([0, *offset[::-1]])):
            if tuple(site) in rows:
                result[row] += features[rows[tuple(site)]].astype(float) @ kernel[index]
    return result


def flowed_on_a_line(knots, points, time=1.0, steps=4000):
    """By Runge and Kutta, through velocities at evenly spaced knots from 0 to 1."""
    places, x, h = np.linspace(0, 1, len(knots)), np.array(points, float), time / steps
    for _ in range(steps):
        a = np.interp(x, places, knots)
        b = np.interp(x + h / 2 * a, places, knots)
        c = np.interp(x + h / 2 * b, places, knots)
        x = x + h / 6 * (a + 2 * b + 2 * c + np.interp(x + h * c, places, knots))
    return x


def assert_close(actual, expected, tolerance):
    """Relative to the largest value that is expected."""
    actual, expected = host(actual), host(expected)
    assert actual.shape == expected.shape
    scale = np.abs(expected).max(initial=0) or 1
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * scale, equal_nan=False)


class Case:
    """A folder of reference values."""

    def __init__(self, folder):
        self.folder = folder
        self.about = json.loads((folder / "case.json").read_text())

    def __contains__(self, name):
        return (self.folder / f"{name}.npy").exists()

    def __getitem__(self, name):
        return np.load(self.folder / f"{name}.npy")


def case_names(kind, prefix=""):
    """Without the data there is one, which the `data` fixture skips."""
    data = os.environ.get("VOXWELD_TEST_DATA")
    found = Path(data, kind, "cases").glob(f"{prefix}*/case.json") if data else []
    return sorted(path.parent.name for path in found) or ["absent"]


def output_of(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def run_python(*arguments, **options):
    """Returns what it printed."""
    command = [sys.executable, *map(str, arguments)]
    return output_of(*command, **options)


def run_code(code, **options):
    return run_python("-c", textwrap.dedent(code), **options)
