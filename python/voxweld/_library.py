"""What the declarations in _api.py are made from."""

import ctypes
from collections.abc import Callable
from typing import Any, TypeVar

from . import _native
from .errors import ArgumentError

_library = ctypes.CDLL(_native.__file__)  # whose calls let go of the GIL

Status = _native.check
Described = ctypes.c_char_p  # a const vw_tensor *, given as bytes

_Struct = TypeVar("_Struct", bound="Struct")


def declare(name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    function = _library[name]
    function.restype = result
    function.argtypes = parameters
    return function


class Struct(ctypes.Structure):
    __slots__ = ()  # so that a misspelt field is an error

    def set(self: _Struct, **fields: Any) -> _Struct:
        """Sets those that are not None. Unlike ctypes, it lets no integer wrap round."""
        for name, value in fields.items():
            if value is None:
                continue
            is_array = isinstance(getattr(self, name), ctypes.Array)
            try:
                setattr(self, name, tuple(value) if is_array else value)
            except (TypeError, IndexError, RuntimeError) as error:
                raise ArgumentError(f"{name} cannot be {value!r}: {error}") from None
            stored = getattr(self, name)
            pairs = zip(stored, value, strict=False) if is_array else [(stored, value)]
            if any(type(kept) is int and kept != given for kept, given in pairs):
                raise ArgumentError(f"{name} is {value}, which is out of range")
        return self


class Options(Struct):
    """Starts from its defaults, as its vw_*_defaults() function would give them."""

    __slots__ = ()

    def __init__(self, **fields: Any) -> None:
        getattr(_library, type(self).__name__ + "_init")(
            ctypes.byref(self), ctypes.c_size_t(ctypes.sizeof(self))
        )
        if fields:
            self.set(**fields)
