"""The transformer's pictures, through matplotlib."""

from typing import Any

import numpy as np

from ..._convert import to_host
from ..._framework import Array
from .._cpab import new_figure


def _curves(figure: Any, title: str, label: str, x: Any, curves: Any, **style: Any) -> Any:
    """`curves` is [count, len(x)]. The more there are, the fainter."""
    axes = new_figure(figure).add_subplot(title=title, xlabel="x", ylabel=label)
    axes.plot(x, curves.T, alpha=max(0.01, len(curves) ** -0.5), **style)
    axes.grid(alpha=0.3)
    return axes


class Plots:
    """The part of Cpab that draws."""

    def visualize_velocity(
        self: Any, theta: Array, n_points: int | None = None, fig: Any = None
    ) -> Any:
        x = np.linspace(0, 1, n_points or self.params.nc + 1)
        velocities = self.calc_velocity(x, to_host(theta))
        return _curves(fig, "Velocity field", "v(x)", x, velocities, color="C0", marker=".")

    def visualize_deformgrid(
        self: Any,
        theta: Array,
        method: str | None = None,
        time: float = 1.0,
        n_points: int = 100,
        fig: Any = None,
    ) -> Any:
        x = np.linspace(0, 1, n_points)
        moved = self.transform_grid(x, to_host(theta), method, time)
        axes = _curves(fig, "Warps", "where x goes", x, moved, color="C0")
        axes.plot([0, 1], [0, 1], color="black", linestyle="dashed")
        return axes

    def visualize_tesselation(self: Any, n_points: int = 50, fig: Any = None) -> Any:
        x = np.linspace(0, 1, n_points)
        cells = self.space.cells_of(x[:, None])
        axes = new_figure(fig).add_subplot(title="Tessellation", xlabel="x", ylabel="cell")
        return axes.scatter(x, cells, c=cells)

    def visualize_gradient(
        self: Any,
        theta: Array,
        method: str | None = None,
        time: float = 1.0,
        n_points: int = 100,
        fig: Any = None,
    ) -> Any:
        x = np.linspace(0, 1, n_points)
        slopes = self.gradient_grid(x, to_host(theta), method, time).swapaxes(1, 2)
        return _curves(fig, "Gradient", "derivative by theta", x, slopes.reshape(-1, n_points))

    def visualize_deformdata(
        self: Any,
        data: Array,
        theta: Array,
        method: str | None = None,
        outsize: int = 100,
        target: Array = None,
        fig: Any = None,
    ) -> Any:
        """A panel for each channel. It returns the last."""
        data = to_host(data)
        sets = {"data": data, "warped": self.transform_data(data, to_host(theta), outsize, method)}
        if target is not None:
            sets["target"] = to_host(target)
        panels = new_figure(fig).subplots(data.shape[2], sharex=True, squeeze=False)[:, 0]
        for channel, axes in enumerate(panels):
            for number, (name, series) in enumerate(sets.items()):
                x = np.linspace(0, 1, series.shape[1])
                style = {"color": f"C{number}", "alpha": max(0.01, len(series) ** -0.5)}
                axes.plot(x, series[..., channel].T, **style)[0].set_label(name)
            axes.set_ylabel(f"channel {channel}")
        panels[0].legend()
        return panels[-1]
