"""What a failed call raises. Each has the C library's message."""


class Error(RuntimeError):
    """The base of Voxweld's exceptions."""


class ArgumentError(Error, ValueError):
    """An argument cannot be used."""


class OutOfMemoryError(Error, MemoryError):
    """Host or device memory ran out, or a limit was reached. Later calls work as before."""


class FileError(Error, OSError):
    """A file could not be opened, read or written."""


class FormatError(Error, ValueError):
    """A file is damaged, or does not hold what it should."""


class UnavailableError(Error):
    """The device, its driver or its compiler is missing."""


class DeviceError(Error):
    """The GPU or its driver reported a fault."""
