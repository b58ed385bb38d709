import sys

from voxweld.compat import _serve

_serve("MinkowskiEngine", "MinkowskiEngine")

# The original puts its own folder on sys.path, so its users import its modules by these names too.
for _name, _module in list(sys.modules.items()):
    if _name.startswith(("MinkowskiEngine.Minkowski", "MinkowskiEngine.sparse_matrix")):
        sys.modules.setdefault(_name.partition(".")[2], _module)
