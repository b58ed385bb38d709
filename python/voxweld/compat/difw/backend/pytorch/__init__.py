"""difw's back end for PyTorch."""
