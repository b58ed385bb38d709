"""Trains a spatial transformer to straighten pictures that random CPAB warps have bent."""

import argparse

import torch
from torch import Tensor, nn

import voxweld

SIDE = 32


def template() -> Tensor:
    """A ring with a cross through it: [1, 1, SIDE, SIDE]."""
    x, y = torch.meshgrid([torch.linspace(-1, 1, SIDE)] * 2, indexing="ij")
    distances = torch.stack([x, y, torch.hypot(x, y) - 0.6])
    return torch.exp(-((distances / 0.15) ** 2)).amax(0)[None, None]


class Straightener(nn.Module):
    """Looks at a picture, and warps it by the theta that it predicts."""

    def __init__(self, space: voxweld.WarpSpace) -> None:
        super().__init__()
        last = nn.Linear(32 * (SIDE // 4) ** 2, space.parameters, bias=False)
        nn.init.zeros_(last.weight)  # so that it starts as the identity
        convolutions = [nn.Conv2d(1, 16, 5, 2, 2), nn.ReLU(), nn.Conv2d(16, 32, 3, 2, 1), nn.ReLU()]
        self.locate = nn.Sequential(*convolutions, nn.Flatten(), last)
        self.warp = voxweld.nn.WarpLayer(space)

    def forward(self, pictures: Tensor) -> Tensor:
        straightened: Tensor = self.warp(pictures, self.locate(pictures))
        return straightened


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    options = parser.parse_args()
    torch.manual_seed(0)
    space = voxweld.WarpSpace([3, 3], basis="orthonormal")
    target = template().to(options.device)

    def bent(count: int) -> Tensor:
        theta = 0.7 * torch.randn(count, space.parameters, device=options.device)
        pictures: Tensor = voxweld.Warp(space, theta).resample(target)
        return pictures

    network = Straightener(space).to(options.device)
    optimizer = torch.optim.Adam(network.parameters(), lr=0.003)
    for step in range(options.steps):
        loss = (network(bent(32)) - target).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if step % 50 == 0:
            print(f"step {step}: loss {loss.item():.4f}")

    with torch.no_grad():
        unseen = bent(256)
        before, after = ((x - target).square().mean().item() for x in (unseen, network(unseen)))
    print(f"squared error on unseen pictures: {before:.4f} before, {after:.4f} after")
    print(f"share of the error removed: {1 - after / before:.3f}")


if __name__ == "__main__":
    main()
