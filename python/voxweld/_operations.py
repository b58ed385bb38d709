"""The operations on arrays, each as a forward and a backward call of the library.

Both run inside Resource.call(), on tensors that are already described:

    forward(subject, resource, settings, *inputs, output)
    backward(subject, resource, settings, *inputs, output_gradient, *input_gradients)

The subject is a map, a coordinate set or a warp space, and the settings are numbers. An input that
is optional, or a gradient that is not wanted, is None.
"""

import ctypes
import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from . import _api as api
from ._context import Resource
from ._library import Described

Settings: TypeAlias = Sequence[float]
Tensor: TypeAlias = bytes | None


@dataclasses.dataclass(frozen=True)
class Operation:
    name: str
    inputs: tuple[str, ...]
    forward: Callable[..., None]
    backward: Callable[..., None] | None = None
    #: Otherwise there is one input, and its gradient follows from the output's alone.
    needs_inputs: bool = True
    is_warp: bool = False


PLAIN_CONVOLUTIONS = (api.vw_conv_options(), api.vw_conv_options(tf32=True))


def _convolve(
    map: Any, _: Resource, settings: Settings, x: Tensor, kernel: Tensor, bias: Tensor, y: Tensor
) -> None:
    options = PLAIN_CONVOLUTIONS[settings[0] != 0]
    if bias:
        options = api.vw_conv_options.from_buffer_copy(options)
        options.bias = bias
    api.vw_sparse_conv(map._handle, x, kernel, options, y)


def _convolve_backward(map: Any, _: Resource, settings: Settings, *tensors: Tensor) -> None:
    x, kernel, _bias, dy, *gradients = tensors
    wanted = api.vw_conv_gradients()
    wanted.input, wanted.weights, wanted.bias = gradients
    options = PLAIN_CONVOLUTIONS[settings[0] != 0]
    api.vw_sparse_conv_backward(map._handle, x, kernel, options, None, dy, wanted)


def _channelwise(map: Any, _: Resource, settings: Settings, *tensors: Tensor) -> None:
    api.vw_sparse_channelwise(map._handle, *tensors)


def _channelwise_backward(map: Any, _: Resource, settings: Settings, *tensors: Tensor) -> None:
    x, kernel, _bias, *gradients = tensors
    api.vw_sparse_channelwise_backward(map._handle, x, kernel, *gradients)


def _pool(map: Any, _: Resource, settings: Settings, x: Tensor, y: Tensor) -> None:
    api.vw_sparse_pool(map._handle, int(settings[0]), x, y, None)


def _pool_backward(map: Any, _: Resource, settings: Settings, *tensors: Tensor) -> None:
    _x, dy, dx = tensors
    api.vw_sparse_pool_backward(map._handle, int(settings[0]), dy, None, dx)


def _max_pool_backward(
    map: Any, resource: Resource, settings: Settings, x: bytes, dy: bytes, dx: bytes
) -> None:
    """Finds the winners again, so that inference need not record them."""
    context, like = resource.context.handle, api.vw_tensor.from_buffer_copy(dy)
    y, winners = api.vw_tensor(), api.vw_tensor()
    try:
        api.vw_tensor_create(context, like.dtype, like.rank, like.shape, None, y)
        api.vw_tensor_create(context, api.VW_INT32, like.rank, like.shape, None, winners)
        api.vw_sparse_pool(map._handle, api.VW_POOL_MAX, x, bytes(y), bytes(winners))
        api.vw_sparse_pool_backward(map._handle, api.VW_POOL_MAX, dy, bytes(winners), dx)
    finally:
        api.vw_free(context, y.data)
        api.vw_free(context, winners.data)


def _broadcast(map: Any, _: Resource, settings: Settings, *tensors: Tensor) -> None:
    api.vw_sparse_broadcast(map._handle, int(settings[0]), *tensors)


def _broadcast_backward(map: Any, _: Resource, settings: Settings, *tensors: Tensor) -> None:
    api.vw_sparse_broadcast_backward(map._handle, int(settings[0]), *tensors)


def _norm_options(settings: Settings, weight: Tensor, bias: Tensor) -> api.vw_norm_options:
    options = api.vw_norm_options()
    options.epsilon, options.weight, options.bias = settings[0], weight, bias
    return options


def _instance_norm(map: Any, _: Resource, settings: Settings, *tensors: Tensor) -> None:
    x, weight, bias, y = tensors
    api.vw_sparse_instance_norm(map._handle, x, _norm_options(settings, weight, bias), y)


def _instance_norm_backward(map: Any, _: Resource, settings: Settings, *tensors: Tensor) -> None:
    x, weight, bias, *gradients = tensors
    options = _norm_options(settings, weight, bias)
    api.vw_sparse_instance_norm_backward(map._handle, x, options, *gradients)


def _dense_call(function: Callable[..., None]) -> Callable[..., None]:
    """Each of the two functions is the other's backward call. Settings: keep_stride, corner."""

    def call(sites: Any, _: Resource, settings: Settings, *tensors: Tensor) -> None:
        source, target = tensors[-2:]
        corner = [int(value) for value in settings[1:]]
        options = api.vw_dense_options(keep_stride=bool(settings[0]), corner=corner)
        function(sites._handle, source, options, target)

    return call


_to_dense = _dense_call(api.vw_sparse_to_dense)
_from_dense = _dense_call(api.vw_sparse_from_dense)

_WEIGHTED = ("features", "kernel", "bias")
CONVOLVE = Operation("convolve", _WEIGHTED, _convolve, _convolve_backward)
CHANNELWISE = Operation("channelwise", _WEIGHTED, _channelwise, _channelwise_backward)
POOL = Operation("pool", ("features",), _pool, _pool_backward, needs_inputs=False)
MAX_POOL = Operation("max_pool", ("features",), _pool, _max_pool_backward)
BROADCAST = Operation("broadcast", ("features", "values"), _broadcast, _broadcast_backward)
INSTANCE_NORM = Operation(
    "instance_norm", ("features", "weight", "bias"), _instance_norm, _instance_norm_backward
)
TO_DENSE = Operation("to_dense", ("features",), _to_dense, _from_dense, needs_inputs=False)
FROM_DENSE = Operation("from_dense", ("dense",), _from_dense, _to_dense, needs_inputs=False)


def _warp(space: Resource, settings: Settings, theta: Tensor) -> api.vw_warp:
    """Settings: time, solver, steps; and for resampling, nearest and zero_outside."""
    warp = api.vw_warp()
    warp.space, warp.theta = space.handle, theta
    warp.time, warp.solver, warp.steps = settings[0], int(settings[1]), int(settings[2])
    return warp


def _on_points(name: str, forward: Callable[..., None], backward: Any = None) -> Operation:
    """From functions of a warp and then the tensors."""

    def adapt(function: Callable[..., None]) -> Callable[..., None]:
        def call(_: Any, space: Resource, settings: Settings, theta: Tensor, *rest: Tensor) -> None:
            function(_warp(space, settings, theta), *rest)

        return call

    inputs = ("theta", "points")
    return Operation(name, inputs, adapt(forward), backward and adapt(backward), is_warp=True)


def _chain_of(gradient: Tensor) -> "ctypes.Array[Described]":
    return (Described * 1)(gradient)


def _move_backward(warp: api.vw_warp, x: Tensor, dy: Tensor, dtheta: Tensor, dx: Tensor) -> None:
    api.vw_warp_points_backward(warp, x, dy, _chain_of(dtheta), dx)


def _resample_options(settings: Settings, points: Tensor) -> api.vw_resample_options:
    options = api.vw_resample_options()
    options.nearest, options.zero_outside, options.points = settings[3], settings[4], points
    return options


def _resample(_: Any, space: Resource, settings: Settings, *tensors: Tensor) -> None:
    data, theta, points, output = tensors
    options = _resample_options(settings, points)
    api.vw_warp_resample(_warp(space, settings, theta), data, options, output)


def _resample_backward(_: Any, space: Resource, settings: Settings, *tensors: Tensor) -> None:
    data, theta, points, dy, ddata, dtheta, dpoints = tensors
    warp, options = _warp(space, settings, theta), _resample_options(settings, points)
    api.vw_warp_resample_backward(warp, data, options, dy, ddata, _chain_of(dtheta), dpoints)


MOVE = _on_points("warp_points", api.vw_warp_points, _move_backward)
VELOCITY = _on_points("warp_velocity", api.vw_warp_velocity, api.vw_warp_velocity_backward)
LOG_DETERMINANT = _on_points(
    "warp_log_determinant",
    lambda warp, points, output: api.vw_warp_jacobian(warp, points, None, output),
    api.vw_warp_log_determinant_backward,
)
JACOBIAN = _on_points(
    "warp_jacobian", lambda warp, points, output: api.vw_warp_jacobian(warp, points, output, None)
)
THETA_JACOBIAN = _on_points("warp_theta_jacobian", api.vw_warp_theta_jacobian)
TRAJECTORY = _on_points("warp_trajectory", api.vw_warp_trajectory)
RESAMPLE = Operation(
    "warp_resample", ("data", "theta", "points"), _resample, _resample_backward, is_warp=True
)

ALL = [value for value in list(globals().values()) if isinstance(value, Operation)]
