"""The part of libcpab's inner package that its demos import."""
