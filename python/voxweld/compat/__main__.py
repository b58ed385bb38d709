"""Runs a script or a module with the stand-ins installed."""

import os
import runpy
import sys

from . import NAMES_FOLDER, install

USAGE = """usage: python -m voxweld.compat SCRIPT [ARGUMENT...]
       python -m voxweld.compat -m MODULE [ARGUMENT...]

Runs it with MinkowskiEngine, libcpab and difw served by Voxweld, in its child processes too."""


def main(arguments: list[str]) -> int:
    if arguments[:1] in (["-h"], ["--help"]):
        print(USAGE)
        return 0
    is_module = arguments[:1] == ["-m"]
    sys.argv = arguments[is_module:]
    if not sys.argv or sys.argv[0].startswith("-"):
        print(USAGE, file=sys.stderr)
        return 2
    if not is_module and not os.path.exists(sys.argv[0]):
        print(f"voxweld.compat: there is no file {sys.argv[0]}", file=sys.stderr)
        return 1

    if not is_module and not getattr(sys.flags, "safe_path", False):
        sys.path[0] = os.path.dirname(os.path.realpath(sys.argv[0]))  # as `python SCRIPT` has it
    install()
    inherited = os.environ.get("PYTHONPATH")
    os.environ["PYTHONPATH"] = NAMES_FOLDER + (os.pathsep + inherited if inherited else "")
    if is_module:
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(sys.argv[0], run_name="__main__")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
