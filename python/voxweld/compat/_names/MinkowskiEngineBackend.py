from voxweld.compat import _serve

_serve("MinkowskiEngineBackend", "MinkowskiEngineBackend")
