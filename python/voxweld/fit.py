"""Registration and alignment, of data in NumPy. docs/fitting.md is the guide."""

import ctypes
import dataclasses
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _api as api
from . import _native
from ._context import Context, Resource, when_unused
from ._convert import Doubles, choose, doubles, expect, pointer, to_host, view
from .deformation import Deformation, Raster, fitting_context, points_to_c
from .errors import ArgumentError
from .mesh import Mesh, mesh_to_c
from .recording import Progress, no_progress
from .volume import Volume

_METHODS = {"gradient": api.VW_FIT_GRADIENT, "metropolis": api.VW_FIT_METROPOLIS}
_MEASURES = {
    "auto": api.VW_MEASURE_AUTO,
    "gradients": api.VW_MEASURE_GRADIENTS,
    "mutual": api.VW_MEASURE_MUTUAL,
    "squared": api.VW_MEASURE_SQUARED,
}


@dataclasses.dataclass(frozen=True)
class FitOptions:
    """What all fits share; None suits a value to the data. See include/voxweld/fit.h."""

    method: Literal["gradient", "metropolis"] = "gradient"
    boxes: int | None = None  #: of the finest tessellation, along the longest side
    iterations: int | None = None
    stiffness: float = 1  #: how far the prior outweighs the data; try steps of ten
    zero_boundary: bool | None = None
    volume_preserving: bool = False
    seed: int = 0


def _options(shared: FitOptions | None, progress: Progress, **more: Any) -> api.vw_fit_options:
    fields = dataclasses.asdict(expect("options", shared or FitOptions(), FitOptions))
    fields["method"] = choose("method", fields["method"], _METHODS)
    return api.vw_fit_options(
        progress=_native.PROGRESS, user=id(progress or no_progress), **fields, **more
    )


def register(
    fixed: ArrayLike,
    moving: ArrayLike,
    options: FitOptions | None = None,
    *,
    measure: Literal["auto", "gradients", "mutual", "squared"] = "auto",
    affine: bool = True,
    flow: bool = True,
    dimension: int | None = None,
    device: object = None,
    progress: Progress = None,
) -> Deformation:
    """Finds the deformation that takes each place in one image or volume to the same in another.

    Unless `dimension` is given, a third or fourth axis of at most four samples is the channels.
    """
    context = fitting_context(device)
    rasters = [Raster(samples, dimension) for samples in (fixed, moving)]
    chosen = choose("measure", measure, _MEASURES)
    settings = _options(options, progress, measure=chosen, affine=affine, flow=flow)
    return Deformation._made_by(
        context, api.vw_register_rasters, rasters[0].c, rasters[1].c, settings
    )


def register_points(
    fixed: ArrayLike,
    moving: ArrayLike,
    options: FitOptions | None = None,
    *,
    noise: float | None = None,
    domain: ArrayLike | None = None,
    affine: bool = True,
    flow: bool = True,
    device: object = None,
    progress: Progress = None,
) -> Deformation:
    """The same from pairs of landmarks, [N, n]. In one dimension it is monotone regression.

    `noise` is the least error to expect of one. `domain` is [2, n], its least and greatest corner.
    """
    landmarks = [points_to_c(points)[0] for points in (fixed, moving)]
    settings = _options(options, progress, noise=noise, affine=affine, flow=flow)
    if domain is not None:
        lower, upper = doubles("domain", domain, 2, landmarks[0].dimension)
        settings.set(lower=pointer(lower), upper=pointer(upper))
    return Deformation._made_by(
        fitting_context(device), api.vw_register_points, *landmarks, settings
    )


def register_mesh(
    mesh: Mesh | ArrayLike,
    volume: Volume,
    options: FitOptions | None = None,
    *,
    progress: Progress = None,
) -> Deformation:
    """Finds the deformation that lays a mesh, or points of [N, 3], on a volume's surface.

    They are two scans of a thing that has bent, in one frame. It runs on the volume's device.
    """
    expect("the volume", volume, Volume)
    if not isinstance(mesh, Mesh):
        mesh = Mesh(to_host(mesh))
    arguments = (mesh_to_c(mesh), volume._handle, _options(options, progress))
    context = fitting_context(volume.device)
    made: Deformation = volume._resource.call(
        None, Deformation._made_by, context, api.vw_register_mesh, *arguments
    )
    return made


def _series_set(series: Iterable[ArrayLike], names: Sequence[bytes] | None) -> api.vw_series_set:
    arrays = [to_host(each, np.float64) for each in series]
    channels = arrays[0].shape[1] if arrays and arrays[0].ndim == 2 else 1
    if names is not None and len(names) != len(arrays):
        raise ArgumentError(f"there are {len(arrays)} series but {len(names)} labels")
    entries = (api.vw_series * len(arrays))()
    for i, array in enumerate(arrays):
        values = doubles(f"series {i}", array[:, None] if array.ndim == 1 else array, -1, channels)
        entries[i] = api.vw_series(len(values), pointer(values), names and names[i])
    return api.vw_series_set(len(arrays), channels, entries)


class Alignment:
    """Time series aligned to the averages of their classes. It comes from align().

    A series is [length], or with several channels [length, channels].
    """

    labels: list[Hashable]  #: of each series
    averages: dict[Hashable, Doubles]  #: by label
    aligned: list[Doubles]  #: each series in its average's time
    paths: list[Doubles]  #: where each sample of a series falls among its average's
    distance_before: float  #: from the averages, RMS
    distance_after: float

    def __init__(
        self, context: Context, classes: list[Hashable], make: Callable[[Any], object], **fit: Any
    ) -> None:
        self._context, self._classes, self._fit = context, classes, fit
        self._made = ctypes.POINTER(api.vw_alignment)()
        when_unused(self, api.vw_alignment_destroy, self._made)
        Resource(context).call(None, make, self._made)
        made = self._made.contents
        self.labels, self.aligned = self._read(made.aligned)
        self.averages = dict(zip(*self._read(made.averages), strict=True))
        self.paths = self._read(made.paths)[1]
        self.distance_before, self.distance_after = made.distance_before, made.distance_after

    def __repr__(self) -> str:
        return f"Alignment({len(self.labels)} series, {len(self.averages)} averages)"

    def _read(self, found: Any) -> tuple[list[Hashable], list[Doubles]]:
        entries = found.contents.series[: found.contents.count]
        channels = (found.contents.channels,) * (found.contents.channels > 1)
        labels = [self._classes[int(entry.label or 0)] for entry in entries]
        return labels, [view(x.values, (x.length, *channels), None).copy() for x in entries]

    def classify(self, series: Iterable[ArrayLike], progress: Progress = None) -> "Alignment":
        """Aligns other series, each to the nearest of these averages, whose label it gets."""
        given, context = _series_set(series, None), self._context
        settings = _options(progress=progress, **self._fit)

        def make(made: Any) -> None:
            api.vw_align_to_nearest(context.handle, given, self._made, settings, made)

        return Alignment(context, self._classes, make, **self._fit)


def align(
    series: Iterable[ArrayLike],
    labels: Iterable[Hashable] | None = None,
    options: FitOptions | None = None,
    *,
    standardize: bool = False,
    device: object = None,
    progress: Progress = None,
) -> Alignment:
    """Aligns the series that share a label to one another, and averages them.

    Lengths may differ, and NaN is a missing value. With no labels all are one class, None.
    """
    numbers: dict[Hashable, int] = {}
    names = None
    if labels is not None:
        listed = labels.tolist() if hasattr(labels, "tolist") else labels
        names = [b"%d" % numbers.setdefault(label, len(numbers)) for label in listed]
    given, context = _series_set(series, names), fitting_context(device)
    fit: dict[str, Any] = {"shared": options, "standardize": standardize}
    settings = _options(progress=progress, **fit)

    def make(made: Any) -> None:
        api.vw_align_jointly(context.handle, given, settings, made)

    return Alignment(context, list(numbers) or [None], make, **fit)
