"""Telling when we may do a module's work without calling it, since nothing could notice."""

from collections.abc import Callable
from typing import Any, TypeVar

from torch import nn
from torch.nn.modules import module as hooks

from .._tracing import Compiler

_Forward = TypeVar("_Forward", bound=Callable[..., Any])

_known_forwards: set[object] = {nn.BatchNorm1d.forward, nn.ReLU.forward, nn.Sequential.forward}

_GLOBAL_HOOKS = (
    hooks._global_forward_hooks,
    hooks._global_forward_pre_hooks,
    hooks._global_backward_hooks,
    hooks._global_backward_pre_hooks,
)


def fusible(forward: _Forward) -> _Forward:
    """Marks a forward() whose work conv_norm_act() knows. A subclass's own is not marked."""
    _known_forwards.add(forward)
    return forward


def is_watched() -> bool:
    """Whether the calls of all modules are."""
    return Compiler.is_tracing() or any(_GLOBAL_HOOKS)


def is_plain(module: Any) -> bool:
    """Whether calling it would run a known forward(), and nothing else."""
    if getattr(type(module), "forward", None) not in _known_forwards:
        return False
    state = module.__dict__
    return not (
        state["_forward_hooks"]
        or state["_forward_pre_hooks"]
        or state["_backward_hooks"]
        or state["_backward_pre_hooks"]
        or "forward" in state
    )
