"""A base class for networks."""

import abc
from typing import Any

import torch


class MinkowskiNetwork(torch.nn.Module, abc.ABC):
    def __init__(self, D: int) -> None:
        super().__init__()
        self.D = D

    @abc.abstractmethod
    def forward(self, x: Any) -> Any: ...
