from voxweld.compat import _serve

_serve("difw", "difw")
