"""The transformer's pictures, through matplotlib."""

import importlib
from typing import Any

import numpy as np

from ..._convert import Doubles
from ...errors import ArgumentError
from ...warp import Warp
from ...warp_space import WarpSpace
from .._cpab import new_figure


def _lattice(dimension: int, side: int, margin: float = 0) -> Doubles:
    """[side ** n, n], with the first coordinate varying fastest."""
    line = np.linspace(-margin, 1 + margin, side)
    return np.stack(np.meshgrid(*[line] * dimension, indexing="ij")[::-1], -1).reshape(
        -1, dimension
    )


def vector_field(warp: Warp, side: int, figure: Any) -> Any:
    n = warp.space.dimension
    points = _lattice(n, side)
    velocities = warp.velocity(points)[0]
    axes = new_figure(figure).add_subplot(
        title="Velocity field", projection="3d" if n == 3 else None
    )
    if n == 3:
        longest = np.linalg.norm(velocities, axis=1).max() or 1
        return axes.quiver(*points.T, *velocities.T, length=2 / side / longest)
    axes.set_aspect("equal" if n == 2 else "auto")
    zeros = [np.zeros(len(points))] * (2 - n)
    scale = None if velocities.any() else 1  # matplotlib's own would be zero
    return axes.quiver(*points.T, *zeros, *velocities.T, *zeros, scale=scale)


def deformed_grid(warp: Warp, lines: int, side: int, figure: Any) -> list[Any]:
    if warp.space.dimension != 2:
        raise ArgumentError("a deformed grid can be drawn in two dimensions only")
    upright = np.stack(
        np.meshgrid(np.linspace(0, 1, lines), np.linspace(0, 1, side), indexing="ij"), -1
    )
    points = np.concatenate([upright, upright[..., ::-1]])
    moved = warp(points.reshape(-1, 2)).reshape(points.shape)
    axes = new_figure(figure).add_subplot(title="Deformed grid", aspect="equal")
    return [axes.plot(*line.T, color="black", linewidth=1) for line in moved]


def tessellation(space: WarpSpace, side: int, margin: float, figure: Any) -> Any:
    """In three dimensions it is an animation of the slices."""
    n = space.dimension
    points = _lattice(n, side, margin)
    cells = space.cells_of(points).reshape([side] * n)
    figure = new_figure(figure)
    axes = figure.add_subplot(title=f"Tessellation {list(space.boxes)}")
    if n == 1:
        return axes.scatter(points[:, 0], np.zeros(side), c=cells)
    extent = (-margin, 1 + margin) * 2
    image = axes.imshow(
        cells[0] if n == 3 else cells, origin="lower", extent=extent, vmax=cells.max()
    )
    if n == 2:
        return image
    animation = importlib.import_module("matplotlib.animation")
    return animation.FuncAnimation(figure, image.set_data, frames=list(cells))
