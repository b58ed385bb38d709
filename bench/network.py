"""From PyTorch: a MinkUNet34 beside plain PyTorch, a convolution's host time, and a warp."""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

import gather_scatter
import voxweld
from common import milliseconds
from voxweld.compat import MinkowskiEngine as ME
from voxweld.compat import libcpab
from voxweld.compat.MinkowskiEngine.modules.resnet_block import BasicBlock

BLOCKS = (2, 3, 4, 6, 2, 2, 2, 2)
CHANNELS = (32, 64, 128, 256, 256, 128, 96, 96)
CLASSES = 20
VOXEL = 0.02

# Whether autocast is on, and the precision of float32 products.
PRECISIONS = {"float16": (True, "highest"), "TF32": (False, "high"), "float32": (False, "highest")}

# libcpab's forward and backward in ms on an H100 80GB HBM3, for 4x4 boxes and 64 x 256^2 points.
LIBCPAB = 3.62 + 204


def normalised(api: Any, kind: Any, inputs: int, outputs: int, *geometry: int) -> list[nn.Module]:
    return [kind(inputs, outputs, *geometry, dimension=3), api.MinkowskiBatchNorm(outputs)]


def block(api: Any, inputs: int, outputs: int) -> Any:
    kind = gather_scatter.BasicBlock if api is gather_scatter else BasicBlock
    projection = normalised(api, api.MinkowskiConvolution, inputs, outputs, 1)
    downsample = nn.Sequential(*projection) if inputs != outputs else None
    return kind(inputs, outputs, downsample=downsample, dimension=3)


class UNet(nn.Module):
    """MinkUNet34C, from either of two modules with MinkowskiEngine's names.

    As in the original, the blocks are the library's, and the layers between them stand alone.
    """

    def __init__(self, api: Any) -> None:
        super().__init__()
        self.api = api

        def step(kind: Any, inputs: int, outputs: int, *geometry: int) -> nn.Module:
            layers = normalised(api, kind, inputs, outputs, *geometry)
            return nn.Sequential(*layers, api.MinkowskiReLU(inplace=True))

        self.stem = step(api.MinkowskiConvolution, 3, 32, 5)
        self.steps, self.stages = nn.ModuleList(), nn.ModuleList()
        width, skips = 32, []
        for level, (count, channels) in enumerate(zip(BLOCKS, CHANNELS, strict=True)):
            if level < 4:
                skips.append(width)
                self.steps.append(step(api.MinkowskiConvolution, width, width, 2, 2))
            else:
                self.steps.append(step(api.MinkowskiConvolutionTranspose, width, channels, 2, 2))
                width = channels + skips.pop()
            widths = [width] + [channels] * (count - 1)
            self.stages.append(nn.Sequential(*(block(api, each, channels) for each in widths)))
            width = channels
        self.head = api.MinkowskiConvolution(width, CLASSES, 1, dimension=3)

    def forward(self, features: Tensor, coordinates: Tensor) -> Any:
        x, skips = self.stem(self.api.SparseTensor(features, coordinates)), []
        for level, (step, stage) in enumerate(zip(self.steps, self.stages, strict=True)):
            if level < 4:
                skips.append(x)
            x = stage(step(x) if level < 4 else self.api.cat(step(x), skips.pop()))
        return self.head(x).F


def load_clouds(folder: Path) -> list[Any]:
    """The two 3DMatch fragments, or without them two parts of the simulated room."""
    paths = [folder / f"3dmatch_cloud_bin_{i}.ply" for i in (0, 1)]
    if all(path.exists() for path in paths):
        return [voxweld.Mesh.read(path).vertices for path in paths]
    print(f"There are no clouds in {folder}, so these are from the simulated room.")
    room = voxweld.Simulation(width=320, height=240)
    clouds = []
    for frame in (room[0], room[200]):
        fusion = voxweld.Fusion(room.camera, depth_scale=room.depth_scale, max_depth=5)
        fusion.push(frame.depth)
        clouds.append(fusion.mesh().vertices)
    return clouds


def batch_of(clouds: list[Any], voxels: int) -> Tensor:
    """Turned copies of the clouds, as in bench/sparse.c, to the nearest number of voxels."""
    items: list[Tensor] = []
    while not items or sum(map(len, items)) + len(items[-1]) / 2 < voxels:
        x, y, z = clouds[len(items) % 2].astype(np.float64).T
        turned = (x + 1j * z) * np.exp(0.61j * (len(items) // 2))
        points = np.stack([turned.real, y, turned.imag], 1)
        items.append(ME.utils.sparse_quantize(points, quantization_size=VOXEL))
    return ME.utils.batched_coordinates(items)


def waited(work: Callable[[], object], device: str, repeats: int) -> float:
    def work_and_wait() -> None:
        work()
        if device == "cuda":
            torch.cuda.synchronize()

    work_and_wait()
    return milliseconds(work_and_wait, repeats)


def time_network(network: UNet, coordinates: Tensor, autocast: bool) -> tuple[float, float, Tensor]:
    """Inference and a training step in ms, from the coordinates on; and what inference gives."""
    device = coordinates.device.type
    generator = torch.Generator().manual_seed(0)
    features = torch.randn(len(coordinates), 3, generator=generator).to(device)
    labels = torch.randint(CLASSES, (len(coordinates),), generator=generator).to(device)
    optimizer = torch.optim.SGD(network.parameters(), lr=0, momentum=0.9)

    def run() -> Any:
        with torch.autocast(device, enabled=autocast):
            return network(features, coordinates)

    def train() -> None:
        optimizer.zero_grad()
        nn.functional.cross_entropy(run().float(), labels).backward()
        optimizer.step()

    repeats = 9 if device == "cuda" else 1
    network.eval()
    with torch.no_grad():
        inference, scores = waited(run, device, repeats), run().float()
    network.train()
    return inference, waited(train, device, repeats), scores


def compare_networks(clouds: list[Any], device: str) -> None:
    print("\nMinkUNet34C, ms, with coordinates and maps; plain PyTorch is in brackets")
    ours, plain = UNet(ME).to(device), UNet(gather_scatter).to(device)
    on_gpu = device == "cuda"
    for voxels in (100_000, 1_000_000) if on_gpu else (30_000,):
        coordinates = batch_of(clouds, voxels).to(device)
        for name in PRECISIONS if on_gpu else ["float32"]:
            autocast, precision = PRECISIONS[name]
            torch.set_float32_matmul_precision(precision)
            plain.load_state_dict(ours.state_dict())
            *fast, scores = time_network(ours, coordinates, autocast)
            *slow, expected = time_network(plain, coordinates, autocast)
            difference = (scores - expected).norm() / expected.norm()
            cells = [f"{a:.1f} ({b:.1f}, {b / a:.1f}x)" for a, b in zip(fast, slow, strict=True)]
            print(
                f"{len(coordinates):9,} voxels, {name}: "
                f"inference {cells[0]}, training step {cells[1]}; they differ by {difference:.0e}"
            )


def host_microseconds(layer: nn.Module, x: Any, is_recorded: bool) -> float:
    """The layer is too small to keep a GPU busy, and the calls too few to fill its queue."""
    calls, times = 100, []
    with (
        torch.set_grad_enabled(is_recorded),
        torch.autocast(x.device.type, enabled=x.dtype.itemsize == 2),
    ):
        for _ in range(50):
            start = time.perf_counter()
            for _ in range(calls):
                layer(x)
            times.append(1e6 * (time.perf_counter() - start) / calls)
            torch.zeros(1, device=x.device).item()
    return statistics.median(times)


def time_host(device: str) -> None:
    print("\nHost time of a call, in microseconds; torch.nn.Linear's is in brackets")
    ours = ME.MinkowskiConvolution(32, 32, 3, dimension=3).to(device)
    linear = nn.Linear(32, 32, bias=False, device=device)
    for dtype in (torch.float16, torch.float32) if device == "cuda" else (torch.float32,):
        x = ME.SparseTensor(torch.ones(1, 32, dtype=dtype), torch.zeros(1, 4), device=device)
        without, recorded = (
            f"{host_microseconds(ours, x, each):.1f} ({host_microseconds(linear, x.F, each):.1f})"
            for each in (False, True)
        )
        print(f"MinkowskiConvolution with its map there, {dtype}: {without}; recorded {recorded}")


def time_warp(device: str) -> None:
    transformer = libcpab.Cpab([4, 4], device=device)
    grid = transformer.uniform_meshgrid([256, 256])
    theta = transformer.sample_transformation(64).requires_grad_()
    gradient = torch.randn(64, *grid.shape, device=device)
    both = waited(lambda: transformer.transform_grid(grid, theta).backward(gradient), device, 9)
    print(f"\nCpab([4, 4]).transform_grid and its gradient, 64 x 256^2 points: {both:.2f} ms")
    if device == "cuda":
        print(
            f"libcpab takes {LIBCPAB:.0f} ms on an H100, which is {LIBCPAB / both:.0f} times that"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clouds", type=Path, help="the folder with the 3DMatch fragments")
    clouds = load_clouds(parser.parse_args().clouds)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    name = torch.cuda.get_device_name() if device == "cuda" else "the CPU"
    print(f"On {name}, PyTorch {torch.__version__}")
    torch.manual_seed(0)
    time_host(device)
    time_warp(device)
    compare_networks(clouds, device)


if __name__ == "__main__":
    main()
