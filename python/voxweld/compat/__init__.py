"""Stand-ins for MinkowskiEngine, libcpab and difw. docs/migrating.md lists their differences.

Import them from this package, or under their own names after install().
"""

import importlib
import pkgutil
import sys
import warnings
from pathlib import Path

__all__ = ["install"]

# It has a module for each name. Being on sys.path, it is passed on to spawned workers.
NAMES_FOLDER = str(Path(__file__).parent / "_names")


def install() -> None:
    """Makes `MinkowskiEngine`, `libcpab` and `difw` import ours, even beside the originals."""
    if NAMES_FOLDER in sys.path:
        sys.path.remove(NAMES_FOLDER)
    sys.path.insert(0, NAMES_FOLDER)
    for name in (module.name for module in pkgutil.iter_modules([NAMES_FOLDER])):
        if name in sys.modules and not sys.modules[name].__name__.startswith(__name__):
            warnings.warn(f"{name} was imported before, and what has it keeps it", stacklevel=2)
            for loaded in [key for key in sys.modules if key.partition(".")[0] == name]:
                del sys.modules[loaded]


def _serve(name: str, ours: str) -> None:
    """Files a package of ours and its modules under another name, so that none loads twice."""
    package = importlib.import_module(f"{__name__}.{ours}")
    sys.modules[name] = package
    for module in pkgutil.iter_modules(getattr(package, "__path__", [])):
        _serve(f"{name}.{module.name}", f"{ours}.{module.name}")
