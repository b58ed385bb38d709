"""Bringing features and parameters to a dtype and a layout that the library takes."""

from ._framework import HALVES, REALS, Array, Framework, computing_dtype
from ._frameworks import framework_of
from .errors import ArgumentError


def prepare(features: Array, is_product: bool = False) -> tuple[Framework, Array, str, str]:
    """Their framework; the features; the dtype that they now have; and that of the result.

    The last two differ for 16 bits on the CPU, which computes in float32.
    """
    arrays = framework_of(features)
    features = arrays.adopt(features)
    if features.ndim != 2:
        raise ArgumentError(
            f"the features are {list(features.shape)}; they must be [rows, channels]"
        )
    result = dtype = (is_product and arrays.autocast_dtype(features)) or arrays.dtype(features)
    if dtype not in REALS:
        dtype = computing_dtype("features", dtype, halves=arrays.device(features) != "cpu")
        result = result if result in HALVES else dtype
    return arrays, arrays.rows(features, dtype), dtype, result


def parameter(arrays: Framework, value: Array | None, features: Array, dtype: str) -> Array | None:
    """Beside 16-bit features it may be float32, as under autocast."""
    if value is None:
        return None
    if getattr(value, "requires_grad", False) and framework_of(value) is not arrays:
        raise ArgumentError("a parameter that has a gradient needs features in PyTorch")
    value = arrays.adopt(value, arrays.device(features))
    if dtype in HALVES and arrays.dtype(value) != dtype:
        dtype = "float32"
    return arrays.convert(value, dtype, True)


def finish(arrays: Framework, output: Array, dtype: str, result: str) -> Array:
    return output if result == dtype else arrays.convert(output, result)
