"""What users have pickled with a release still loads, and gives what it gave.

Running this file stores the present version's objects beside the others.
"""

from pathlib import Path

import numpy as np
import pytest

import voxweld
from support import assert_close, cloud

torch = pytest.importorskip("torch")

FOLDER = Path(__file__).parent / "stored"


def made():
    from voxweld import nn
    from voxweld.compat import MinkowskiEngine as ME
    from voxweld.compat import difw, libcpab

    points = torch.tensor(cloud(0, 30))
    own = [nn.Convolution(4, 2, bias=True), nn.SyncBatchNorm(2), nn.Pointwise(torch.nn.Tanh())]
    own += [nn.Pooling("max", 2, 2), nn.ChannelwiseConvolution(2), nn.InstanceNorm(2)]
    theirs = [ME.MinkowskiConvolution(4, 2, 3, dimension=3), ME.MinkowskiBatchNorm(2)]
    theirs += [ME.MinkowskiAvgPooling(2, 2, dimension=3), ME.MinkowskiGlobalMaxPooling()]
    warp = nn.WarpLayer(voxweld.WarpSpace([2, 2], basis="orthonormal"), 1)
    torch.nn.init.normal_(warp.theta)
    return {
        "own": (torch.nn.Sequential(*own), voxweld.SparseTensor(points.float(), points)),
        "theirs": (torch.nn.Sequential(*theirs), ME.SparseTensor(points.float(), points)),
        "warp": (warp, torch.rand(1, 1, 4, 4)),
        "libcpab": libcpab.Cpab([3]),
        "difw": difw.Cpab(3, basis="svd"),
        "deformation": voxweld.Deformation.random((9, 9), boxes=2, seed=0),
    }


def results(objects):
    layers = [layer(x) for layer, x in (objects[name] for name in ("own", "theirs", "warp"))]
    theta, grid = np.array([[0.5, -1]]), np.array([[0.2, 0.7]])
    return [
        *(getattr(y, "features", y).detach() for y in layers),
        *(torch.tensor(objects[name].transform_grid(grid, theta)) for name in ("libcpab", "difw")),
        torch.tensor(objects["deformation"].move_points([[3, 4]])),
    ]


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.pt")), ids=lambda path: path.stem)
def test_a_release(path):
    if int(np.__version__.partition(".")[0]) < 2:
        pytest.skip("NumPy 1 cannot read NumPy 2's pickles")
    objects, expected = torch.load(path, weights_only=False)
    for result, value in zip(results(objects), expected, strict=True):
        assert_close(result, value, 1e-5)


if __name__ == "__main__":
    objects = made()
    torch.save((objects, results(objects)), FOLDER / f"{voxweld.__version__}.pt")
