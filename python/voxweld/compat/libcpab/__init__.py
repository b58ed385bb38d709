"""libcpab's API, on Voxweld: the original's, and that of the fork on PyPI."""

from .alignment import CpabAligner
from .cpab import Cpab
from .sequential import CpabSequential

__all__ = ["Cpab", "CpabAligner", "CpabSequential"]
