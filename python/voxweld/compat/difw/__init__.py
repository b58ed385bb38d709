"""difw's API, on Voxweld."""

from .cpab import Cpab

__version__ = "0.0.31"
__all__ = ["Cpab"]
