"""Trains a small sparse U-Net on generated rooms, and scores it on rooms that it has not seen.

The network sees shape alone: every voxel's feature is a one.
"""

import argparse
import itertools
from collections.abc import Iterator

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

import voxweld
from voxweld import nn

CLASSES = ("floor", "wall", "table", "cupboard", "ball")
VOXEL = 0.08  # metres
POINTS_PER_SQUARE_METRE = 500

Points = NDArray[np.float64]


def box(random: np.random.Generator, corner: ArrayLike, size: ArrayLike) -> Points:
    """Its top and its four sides. One of no height is a sheet."""
    sides, faces = np.array(size, float), []
    for axis, far in [(0, 0), (0, 1), (1, 0), (1, 1), (2, 1)]:
        area = np.delete(sides, axis).prod()
        face = random.random((int(area * POINTS_PER_SQUARE_METRE), 3)) * sides
        face[:, axis] = far * sides[axis]
        faces.append(face + np.array(corner))
    return np.concatenate(faces)


def furniture(random: np.random.Generator, kind: str) -> Points:
    """Within a square metre, with its corner at the origin."""
    width, depth = random.uniform(0.5, 0.9, 2)
    if kind == "cupboard":
        return box(random, (0, 0, 0), (width, depth, random.uniform(0.6, 1.4)))
    if kind == "table":
        height = random.uniform(0.5, 0.8)
        corners = itertools.product((0, width), (0, depth), [0])
        legs = [box(random, corner, (0.04, 0.04, height)) for corner in corners]
        return np.concatenate([box(random, (0, 0, height), (width, depth, 0)), *legs])
    directions = random.normal(size=(int(np.pi * width**2 * POINTS_PER_SQUARE_METRE), 3))
    return np.array(width / 2 * (1 + directions / np.linalg.norm(directions, axis=1)[:, None]))


def rooms(seed: int) -> Iterator[tuple[Points, NDArray[np.int64]]]:
    """Points and their labels, without end."""
    random = np.random.default_rng(seed)
    while True:
        size = (*random.uniform(3.0, 3.6, 2), 1.6)
        walls = box(random, (0, 0, 0), size)
        parts = [(box(random, (0, 0, 0), (*size[:2], 0)), 0), (walls[walls[:, 2] < size[2]], 1)]
        for place in itertools.product((0.3, 1.7), (0.3, 1.7), [0]):
            label = int(random.integers(2, len(CLASSES)))
            parts.append((furniture(random, CLASSES[label]) + np.array(place), label))
        x, y, z = np.concatenate([points for points, _ in parts]).T
        turned = (x + 1j * y) * np.exp(1j * random.uniform(0, 2 * np.pi))
        points = np.stack([turned.real, turned.imag, z], 1) + random.uniform(-1, 1, 3)
        labels = np.concatenate([np.full(len(part), label) for part, label in parts])
        yield points + random.normal(0, 0.005, points.shape), labels


def block(
    inputs: int, outputs: int, size: int = 3, stride: int = 1, up: bool = False
) -> torch.nn.Module:
    return torch.nn.Sequential(
        nn.Convolution(inputs, outputs, size, stride, transposed=up),
        nn.BatchNorm(outputs),
        nn.Pointwise(torch.nn.ReLU()),
    )


class Level(torch.nn.Module):
    """A level of a U-Net, with all the coarser ones inside it."""

    def __init__(self, width: int, *coarser: int) -> None:
        super().__init__()
        self.before = block(width, width)
        self.inner = None
        if coarser:
            down, up = block(width, coarser[0], 2, 2), block(coarser[0], width, 2, 2, up=True)
            self.inner = torch.nn.Sequential(down, Level(*coarser), up)
        self.after = block(2 * width if coarser else width, width)

    def forward(self, x: voxweld.SparseTensor) -> voxweld.SparseTensor:
        x = self.before(x)
        y: voxweld.SparseTensor = self.after(x.concatenate(self.inner(x)) if self.inner else x)
        return y


def predict(network: torch.nn.Module, points: Points, device: str) -> Tensor:
    """Scores for each point."""
    ones = torch.ones(len(points), 1, device=device)
    voxels = voxweld.SparseTensor.from_points(ones, points, VOXEL)
    scores: Tensor = network(voxels).at_points(voxels)
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    options = parser.parse_args()
    torch.manual_seed(0)
    head = nn.Convolution(16, len(CLASSES), 1, bias=True)
    network = torch.nn.Sequential(block(1, 16), Level(16, 24, 32, 48), head).to(options.device)
    optimizer = torch.optim.AdamW(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=options.steps)

    for step, (points, labels) in enumerate(itertools.islice(rooms(seed=0), options.steps)):
        scores = predict(network, points, options.device)
        loss = torch.nn.functional.cross_entropy(scores, torch.from_numpy(labels).to(scores.device))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        if step % 50 == 0:
            print(f"step {step}: loss {loss.item():.3f}")

    network.eval()
    confusion = np.zeros((len(CLASSES), len(CLASSES)))
    with torch.no_grad():
        for points, labels in itertools.islice(rooms(seed=1), 20):
            guesses = predict(network, points, options.device).argmax(1).cpu().numpy()
            np.add.at(confusion, (labels, guesses), 1)
    overlaps = confusion.diagonal() / (confusion.sum(0) + confusion.sum(1) - confusion.diagonal())
    print(", ".join(f"{name} {value:.2f}" for name, value in zip(CLASSES, overlaps, strict=True)))
    print(f"mean IoU on unseen rooms: {overlaps.mean():.3f}")


if __name__ == "__main__":
    main()
