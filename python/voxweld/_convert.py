"""Between Python's values and the C library's, for all but arrays on a device."""

import ctypes
import logging
import numbers
import os
import tempfile
import types
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _api as api
from . import _native, errors
from ._tracing import untraced
from .errors import ArgumentError

Path: TypeAlias = str | os.PathLike[str]
PerAxis: TypeAlias = int | Sequence[int]
Doubles: TypeAlias = NDArray[np.float64]

logger = logging.getLogger("voxweld")

_Value = TypeVar("_Value")

_ERRORS = {
    api.VW_ERROR_ARGUMENT: errors.ArgumentError,
    api.VW_ERROR_MEMORY: errors.OutOfMemoryError,
    api.VW_ERROR_FILE: errors.FileError,
    api.VW_ERROR_FORMAT: errors.FormatError,
    api.VW_ERROR_UNAVAILABLE: errors.UnavailableError,
    api.VW_ERROR_DEVICE: errors.DeviceError,
}
_LOG_LEVELS = {
    api.VW_LOG_DEBUG: logging.DEBUG,
    api.VW_LOG_NOTICE: logging.INFO,
    api.VW_LOG_WARNING: logging.WARNING,
}


def text(raw: bytes) -> str:
    return raw.decode(errors="backslashreplace")


def _raise_error(status: int, message: bytes) -> NoReturn:
    raise _ERRORS.get(status, errors.Error)(text(message))


_native.start(_raise_error, lambda level, line: logger.log(_LOG_LEVELS[level], "%s", text(line)))


def c_string(value: Path) -> bytes:
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise ArgumentError(f"{value!r} has a null character")
    return encoded


def choose(name: str, given: str, choices: Mapping[str, _Value]) -> _Value:
    if given not in choices:
        raise ArgumentError(f"{name} is {given!r}; it must be one of {', '.join(choices)}")
    return choices[given]


def expect(name: str, value: Any, kind: type[_Value]) -> _Value:
    if not isinstance(value, kind):
        raise ArgumentError(f"{name} must be a {kind.__name__}, not a {type(value).__name__}")
    return value


def integer(name: str, value: Any, bits: int = 32) -> int:
    """For an argument of a C function, which ctypes would let wrap round."""
    if not isinstance(value, numbers.Integral) or abs(int(value)) >= 2 ** (bits - 1):
        raise ArgumentError(f"{name} is {value!r}, which is no integer or is out of range")
    return int(value)


def per_axis(name: str, value: Any, dimension: int) -> tuple[int, ...]:
    """From one integer, or one for each axis in a sequence or an array."""
    values = value.tolist() if hasattr(value, "tolist") else value
    values = list(values) if isinstance(values, Sequence) else [values] * dimension
    if len(values) != dimension or any(item != int(item) for item in values):
        raise ArgumentError(f"{name} is {value}; it must be an integer, or {dimension} of them")
    return tuple(int(item) for item in values)


@untraced
def to_host(value: Any, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """Any framework's array, or nested sequences, in NumPy; with no copy if it is on the host."""
    if hasattr(value, "detach"):  # PyTorch
        value = value.detach().cpu().resolve_neg()
        value = value.float() if str(value.dtype) == "torch.bfloat16" else value
        value = value.numpy()
    elif hasattr(value, "__cuda_array_interface__") and hasattr(value, "get"):  # CuPy
        value = value.get()
    elif hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
        value = np.from_dlpack(value)
    elif isinstance(value, str | os.PathLike):
        raise ArgumentError(f"{value!r} was given for an array; a file must be read first")
    array: NDArray[Any] = np.asarray(value)
    if array.dtype.kind == "c":
        raise ArgumentError("the array is complex; it must be real")
    return array if dtype is None else array.astype(dtype, copy=False)


def doubles(name: str, value: ArrayLike, *shape: int) -> Doubles:
    """Densely packed, in host memory. In `shape`, -1 is any length."""
    array = np.ascontiguousarray(to_host(value, np.float64))
    if array.ndim != len(shape) or any(
        wanted not in (-1, length) for wanted, length in zip(shape, array.shape, strict=True)
    ):
        wanted = ", ".join("any" if length < 0 else str(length) for length in shape)
        raise ArgumentError(f"{name} is {list(array.shape)}; it must be [{wanted}]")
    return array


def pointer(array: NDArray[Any] | None) -> Any:
    """To a densely packed array. It keeps that alive, and so does a struct that it is put in."""
    if array is None:
        return None
    kind = np.ctypeslib.as_ctypes_type(array.dtype) * 0
    elements: Any = kind.from_address(array.ctypes.data)
    elements.owner = array
    return elements


def _array_at(address: int, dtype: Any, shape: Any, strides: Any, owner: object) -> NDArray[Any]:
    interface = {
        "version": 3,
        "data": (address, False),
        "typestr": np.dtype(dtype).str,
        "shape": shape,
        "strides": strides,
    }
    return np.asarray(types.SimpleNamespace(__array_interface__=interface, owner=owner))


def view(address: Any, shape: tuple[int, ...], owner: object) -> NDArray[Any]:
    """The host memory at a typed pointer. It keeps `owner` alive."""
    if 0 in shape:
        return np.empty(shape, address._type_)
    return _array_at(ctypes.addressof(address.contents), address._type_, shape, None, owner)


def writable_alias(array: NDArray[Any]) -> NDArray[Any]:
    return _array_at(array.ctypes.data, array.dtype, array.shape, array.strides, array)


def host_view(tensor: api.vw_tensor) -> NDArray[Any]:
    """Of a tensor in host memory. It keeps nothing alive."""
    dtype = np.dtype(text(api.vw_dtype_name(tensor.dtype)))
    strides = tuple(stride * dtype.itemsize for stride in tensor.strides[: tensor.rank])
    return _array_at(tensor.data, dtype, tuple(tensor.shape[: tensor.rank]), strides, None)


def to_file_bytes(write: Callable[[str], object]) -> bytes:
    """What a function writes at a path. An object pickles as that, and so in a versioned format."""
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "pickled")
        write(path)
        with open(path, "rb") as file:
            return file.read()


def from_file_bytes(content: bytes, read: Callable[[str], _Value]) -> _Value:
    with tempfile.NamedTemporaryFile() as file:
        file.write(content)
        file.flush()
        return read(file.name)
