"""Contexts, and the C objects that live in them: locking, streams, freeing and fork."""

import collections
import ctypes
import functools
import os
import sys
import weakref
from collections.abc import Callable
from threading import Lock, get_ident
from typing import Any, TypeAlias

from . import _api as api
from . import _native
from ._convert import c_string, text
from .errors import Error, UnavailableError

# allocate(bytes, stream) and free(address)
Allocator: TypeAlias = tuple[Callable[[int, int], int], Callable[[int], object]]

# A CUstream as a number, where zero is CUDA's default stream. None is the context's own.
Stream: TypeAlias = int | None

_open_contexts: "weakref.WeakSet[Context]" = weakref.WeakSet()
_watches: dict[int, object] = {}
_shared_contexts: dict[tuple[object, ...], "Context"] = {}


def when_unused(owner: object, function: Callable[..., object], *arguments: object) -> None:
    """Calls the function once `owner` is gone, but not at exit, when the driver may be too.

    If Ctrl-C interrupts it, it is called again.
    """

    def finalize(watch: object, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if not is_finalizing():
            function(*arguments)
            _watches.pop(id(watch), None)

    watch = weakref.ref(owner, functools.partial(_native.call_through_interrupts, finalize))
    _watches[id(watch)] = watch


def _close(handle: ctypes.c_void_p, is_usable: list[bool]) -> None:
    if is_usable[0]:
        api.vw_context_close(handle)


class Context:
    """A vw_context that any thread may use, each in its turn."""

    def __init__(self, device: str | None, threads: int, allocator: Allocator | None = None):
        options = api.vw_context_options(threads=threads, device=device and c_string(device))
        if allocator:
            memory = api.vw_memory_options(
                backend=api.VW_MEMORY_CALLBACKS,
                allocate=_native.ALLOCATE,
                free=_native.FREE,
                user=id(allocator),
            )
            options.memory = ctypes.addressof(memory)
        self.handle = ctypes.c_void_p()
        self.allocator = allocator
        self.lock = Lock()
        self.holder: int | None = None  # the thread that is in a call
        self.stream: Stream = None
        self.garbage: collections.deque[Callable[[], object]] = collections.deque()
        self._is_usable = [True]  # in a list, so that the finalizer sees it change
        when_unused(self, _close, self.handle, self._is_usable)
        api.vw_context_open(options, self.handle)
        self.device = text(api.vw_context_name(self.handle))
        self.gpu = None if self.device == "cpu" else int(self.device.partition(":")[2])
        self._streams: dict[Stream, int] = {None: api.vw_context_stream(self.handle)}
        _open_contexts.add(self)

    @staticmethod
    def shared(
        device: str | None, threads: int, allocator: Allocator | None = None, purpose: str = ""
    ) -> "Context":
        """One that stays open, since each new one loads its kernels anew."""
        key = (device, threads, allocator, purpose)
        if key not in _shared_contexts:
            _shared_contexts.setdefault(key, Context(device, threads, allocator))
        return _shared_contexts[key]

    @staticmethod
    def all_open() -> list["Context"]:
        return [context for context in _open_contexts if context._is_usable[0]]

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """For a function whose first parameter is the context."""
        return Resource(self, self.stream).call(self.stream, function, self.handle, *arguments)

    def wrapped(self, stream: Stream) -> int:
        """The vw_stream. This and the next two need the lock."""
        if stream not in self._streams:
            made = ctypes.c_void_p()
            api.vw_stream_wrap(self.handle, stream, made)
            self._streams[stream] = made.value or 0
        return self._streams[stream]

    def switch(self, stream: Stream) -> None:
        api.vw_context_set_stream(self.handle, self.wrapped(stream))
        self.stream = stream

    def order(self, later: Stream, earlier: Stream) -> None:
        """Makes one stream wait for the work that is queued on another."""
        event = ctypes.c_void_p()
        self.switch(earlier)
        api.vw_event_create(self.handle, event)
        try:
            api.vw_event_record(event)
            api.vw_stream_wait_event(self.wrapped(later), event)
        finally:
            api.vw_event_destroy(event)

    def discard(self, destroy: Callable[[], object]) -> None:
        """For finalizers, which can run inside any call and so must not wait for the lock."""
        if self._is_usable[0]:
            self.garbage.append(destroy)
            self.collect()

    def collect(self) -> None:
        """Destroying twice is harmless, so an interrupted one stays in the queue."""
        while self.garbage and not self.lock.locked():
            with self.lock:
                if self.garbage:
                    self.garbage[0]()
                    self.garbage.popleft()


class _Refusal:
    """Takes the place of a lock that a forked child must never pass."""

    def __enter__(self) -> None:
        raise UnavailableError(
            "this object is on a GPU, or was in use, when the process forked; "
            "make it in the child, or start the child with 'spawn'"
        )

    def __exit__(self, *exception: object) -> None:
        pass


_held_for_fork: list[Context] = []


def _before_fork() -> None:
    """Waits for the operations on the CPU, which are short, so that a child can go on with them."""
    for (device, *_, purpose), context in list(_shared_contexts.items()):
        if device == "cpu" and not purpose and context.holder != get_ident():
            context.lock.acquire()
            _held_for_fork.append(context)


def _after_fork() -> None:
    while _held_for_fork:
        _held_for_fork.pop().lock.release()


def _after_fork_in_child() -> None:
    _after_fork()
    for context in Context.all_open():
        if context.gpu is not None or context.lock.locked():
            context._is_usable[0] = False
            context.garbage.clear()
            context.holder = None
            context.lock = _Refusal()  # type: ignore[assignment]
    for key, context in list(_shared_contexts.items()):
        if not context._is_usable[0]:
            del _shared_contexts[key]


os.register_at_fork(
    before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork_in_child
)


class Resource:
    """A C object in a context, and the streams that it has been used on.

    Its owner calls free_with() once. Nothing here refers back to the owner, so the object is freed
    at once, and not at the next collection of cycles.
    """

    __slots__ = ("_earlier_streams", "context", "handle", "stream")

    def __init__(self, context: Context, stream: Stream = None) -> None:
        self.context = context
        self.handle: Any = ctypes.c_void_p()
        self.stream = stream
        self._earlier_streams: set[Stream] = set()

    def call(self, stream: Stream, function: Callable[..., Any], *arguments: Any) -> Any:
        """Calls with `stream` current, after the work that this object has queued on any other."""
        context, thread = self.context, get_ident()
        if context.holder == thread:
            raise Error("a progress callback or a log handler cannot use the device that calls it")
        with context.lock:
            try:
                context.holder = thread
                if stream != self.stream:
                    context.order(stream, self.stream)
                    self._earlier_streams.add(self.stream)
                    self.stream = stream
                if stream != context.stream:
                    context.switch(stream)
                result = function(*arguments)
            finally:
                context.holder = None
        if context.garbage:
            context.collect()
        return result

    def release(self, destroy: Callable[[Any], object], handle: Any) -> None:
        """Frees the object, or a part of it, as soon as the context is free."""

        def when_free() -> None:
            # PyTorch reuses memory on the stream that it was allocated on, with no wait.
            for stream in self._earlier_streams - {self.stream}:
                self.context.order(stream, self.stream)
            if self.stream != self.context.stream:
                self.context.switch(self.stream)
            destroy(handle)

        self.context.discard(when_free)

    def free_with(self, owner: object, destroy: Callable[[Any], object]) -> None:
        when_unused(owner, self.release, destroy, self.handle)
