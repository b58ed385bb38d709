"""Living with torch.compile, without importing PyTorch."""

import functools
import itertools
import os
import sys
import weakref
from collections.abc import Callable
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Compiler:
    """_torch.py fills this in."""

    is_reading: Callable[[], bool] = bool  # our Python, for a graph; bool() gives False
    is_tracing: Callable[[], bool] = bool  # in that way or in any other


def untraced(function: _Function) -> _Function:
    """Makes torch.compile end its graph at a call, and run all of that call as it is."""
    hidden: Callable[..., Any] | None = None

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        nonlocal hidden
        if "torch._dynamo" not in sys.modules:
            return function(*arguments, **keywords)
        if hidden is None:
            hidden = sys.modules["torch._dynamo"].disable(function)
        return hidden(*arguments, **keywords)

    call._torchdynamo_disable = True  # type: ignore[attr-defined]
    return cast(_Function, call)


# A graph can hold numbers but no objects of ours, so its operations find their subjects here.
subjects: "weakref.WeakValueDictionary[int, Any]" = weakref.WeakValueDictionary()
# From a random start, so that a graph from another process finds no subject, and not a wrong one.
_serials = itertools.count(2 + int.from_bytes(os.urandom(7), "little"))


def register(subject: object) -> int:
    serial = next(_serials)
    subjects[serial] = subject
    return serial
