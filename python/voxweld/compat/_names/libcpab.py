from voxweld.compat import _serve

_serve("libcpab", "libcpab")
