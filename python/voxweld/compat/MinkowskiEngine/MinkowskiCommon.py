"""Helpers for arguments that have a value for each axis."""

from typing import Any, TypeAlias

import torch

from ..._convert import per_axis

StrideType: TypeAlias = Any  # an integer, or one for each axis in a sequence or an array


class MinkowskiModuleBase(torch.nn.Module):
    """A layer on sparse tensors."""


def convert_to_int_list(arg: StrideType, dimension: int) -> list[int]:
    return list(per_axis("the argument", arg, dimension))


def convert_to_int_tensor(arg: StrideType, dimension: int) -> torch.Tensor:
    return torch.tensor(convert_to_int_list(arg, dimension), dtype=torch.int32)
