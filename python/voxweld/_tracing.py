"""Living with torch.compile, without importing PyTorch."""

import functools
import itertools
import sys
import weakref
from collections.abc import Callable
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Compiler:
    """_torch.py fills this in."""

    is_tracing: Callable[[], bool] = bool  # which gives False


def untraced(function: _Function) -> _Function:
    """Makes torch.compile end its graph at a call, and run all of that call as it is."""
    hidden: list[Callable[..., Any]] = []

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        if "torch._dynamo" not in sys.modules:
            return function(*arguments, **keywords)
        if not hidden:
            hidden.append(sys.modules["torch._dynamo"].disable(function))
        return hidden[0](*arguments, **keywords)

    call._torchdynamo_disable = True  # type: ignore[attr-defined]
    return cast(_Function, call)


# A graph can hold numbers but no objects of ours, so its operations find their subjects here.
subjects: "weakref.WeakValueDictionary[int, Any]" = weakref.WeakValueDictionary()
_serials = itertools.count(2)  # the compiler would treat 0 and 1 as constants


def register(subject: object) -> int:
    serial = next(_serials)
    subjects[serial] = subject
    return serial
