"""Blocks for residual networks."""

from . import resnet_block, senet_block

__all__ = ["resnet_block", "senet_block"]
