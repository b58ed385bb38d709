"""What the machine has."""

import platform

import torch

from ... import __version__, devices


def is_cuda_available() -> bool:
    return torch.cuda.is_available()


def cuda_version() -> int:
    """PyTorch's, as 1000 * major + 10 * minor; -1 if it has none."""
    if torch.version.cuda is None:
        return -1
    major, minor = torch.version.cuda.split(".")[:2]
    return 1000 * int(major) + 10 * int(minor)


cudart_version = cuda_version


def get_gpu_memory_info() -> tuple[int, int]:
    """Free and total bytes."""
    return torch.cuda.mem_get_info() if is_cuda_available() else (0, 0)


def print_diagnostics() -> None:
    print(f"MinkowskiEngine 0.5.4, served by Voxweld {__version__}")
    print(f"{platform.platform()}, Python {platform.python_version()}, PyTorch {torch.__version__}")
    for device in devices():
        print(f"{device.name}: {device.description}")
    print("`voxweld doctor` checks the driver and the compiler.")
