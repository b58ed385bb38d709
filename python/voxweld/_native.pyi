from collections.abc import Callable
from typing import Any, NoReturn

# Addresses of C functions. An exception in what they call is raised by check().
PROGRESS: int  # a vw_progress_fn that obeys Ctrl-C; its user is a Callable[[int, int], object]
ALLOCATE: int  # a vw_allocate_fn; its user is (allocate(bytes, stream), free(address))
FREE: int  # a vw_free_fn, with the same user

def start(
    raise_error: Callable[[int, bytes], NoReturn], write_log: Callable[[int, bytes], None], /
) -> None:
    """Says what check() calls, with a vw_status or a vw_log_level, and with the text."""

def check(status: int, /) -> None:
    """Passes on the log's new lines, and raises if a call has failed."""

def call_through_interrupts(function: Callable[[Any], object], argument: object, /) -> None:
    """For a finalizer, whose exceptions Python drops. After Ctrl-C it calls again, and passes that
    on to the code that was running."""

def describe(capsule: object, /) -> bytes:
    """The vw_tensor of a DLPack capsule. It is valid for as long as the array lives."""

def describe_each(
    exchange: object, to_dlpack: Callable[[Any], object], /, *arrays: object
) -> tuple[bytes | None, ...]:
    """The same for arrays: through their type's `__dlpack_c_exchange_api__` if that is not None,
    and otherwise through a function that gives their capsules. None stays None."""

def export(tensor: bytes, lender: object, versioned: bool, /) -> object:
    """A DLPack capsule of a vw_tensor. It keeps `lender` alive until the consumer is done."""
