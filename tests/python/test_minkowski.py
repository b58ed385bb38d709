"""The drop-in for MinkowskiEngine, on generated clouds."""

import numpy as np
import pytest

import voxweld
from support import assert_close, cloud, convolved, host

torch = pytest.importorskip("torch")

from voxweld.compat import MinkowskiEngine as ME  # noqa: E402

POINTS = cloud(0, batches=3)
POINTS = POINTS[POINTS[:, 0] != 1]  # so that a batch item is empty


def tensor(device, points=POINTS, channels=2, **options):
    features = torch.randn(len(points), channels, generator=torch.Generator().manual_seed(0))
    return ME.SparseTensor(features.double(), torch.tensor(points), device=device, **options)


def test_state_dicts_have_the_originals_keys_and_shapes():
    norm = {f"bn.{name}": [4] for name in ("weight", "bias", "running_mean", "running_var")}
    norm["bn.num_batches_tracked"] = []
    block = {"conv1.kernel": [27, 2, 4], "conv2.kernel": [27, 4, 4]}
    block |= {f"norm{i}.{name}": shape for i in (1, 2) for name, shape in norm.items()}
    for module, expected in [
        (
            ME.MinkowskiConvolution(2, 4, 3, bias=True, dimension=2),
            {"kernel": [9, 2, 4], "bias": [1, 4]},
        ),
        (ME.MinkowskiConvolution(2, 4, 1, dimension=3), {"kernel": [2, 4]}),
        (ME.MinkowskiConvolutionTranspose(2, 4, 1, 2, dimension=3), {"kernel": [1, 2, 4]}),
        (ME.MinkowskiChannelwiseConvolution(4, 2, dimension=3), {"kernel": [8, 4]}),
        (ME.MinkowskiSyncBatchNorm(4), norm),
        (ME.MinkowskiInstanceNorm(4), {"weight": [1, 4], "bias": [1, 4]}),
        (ME.MinkowskiLinear(2, 4), {"linear.weight": [4, 2], "linear.bias": [4]}),
        (ME.MinkowskiPReLU(), {"module.weight": [1]}),
        (ME.modules.resnet_block.BasicBlock(2, 4, dimension=3), block),
    ]:
        assert {name: list(value.shape) for name, value in module.state_dict().items()} == expected


def test_kernels_start_as_the_originals_do():
    torch.manual_seed(0)
    for kind, fan in ((ME.MinkowskiConvolution, 16), (ME.MinkowskiConvolutionTranspose, 64)):
        kernel = kind(16, 64, 3, dimension=3).kernel
        assert kernel.abs().max().item() == pytest.approx((27 * fan) ** -0.5, rel=0.01)
    ME.utils.kaiming_normal_(kernel, mode="fan_out", nonlinearity="relu")
    assert kernel.std().item() == pytest.approx((2 / 27 / 64) ** 0.5, rel=0.03)


def test_a_convolution_its_function_and_its_kernel_map_agree(device):
    x, layer = tensor(device), ME.MinkowskiConvolution(2, 3, 3, 2, dimension=3).to(device).double()
    y, manager = layer(x), x.coordinate_manager
    assert y.tensor_stride == [2, 2, 2]
    assert_close(y.F, convolved(POINTS, host(x.F), host(y.C), host(layer.kernel)), 1e-12)

    by_pairs = torch.zeros_like(y.F)
    for offset, (inputs, outputs) in manager.kernel_map(1, 2, stride=2, kernel_size=3).items():
        by_pairs[outputs] += x.F[inputs] @ layer.kernel[offset]
    assert_close(by_pairs, y.F, 1e-12)

    key = ME.CoordinateMapKey(4)
    arguments = (x.F.requires_grad_(), layer.kernel, layer.kernel_generator, None)
    arguments += (x.coordinate_map_key, key, manager)
    assert torch.equal(ME.MinkowskiConvolutionFunction.apply(*arguments), y.F)
    assert key == y.coordinate_map_key
    assert ME.utils.gradcheck.gradcheck(ME.MinkowskiConvolutionFunction(), arguments)


def test_a_cross_and_the_same_offsets_given_by_hand(device):
    offsets = torch.tensor([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]], dtype=torch.int32)
    x, results = tensor(device, cloud(1, dimension=2)), []
    for region in (
        {"region_type": ME.RegionType(1)},
        {"region_type": ME.RegionType.CUSTOM, "region_offsets": offsets},
    ):
        torch.manual_seed(0)
        generator = ME.KernelGenerator(3, **region, dimension=2)
        results.append(
            ME.MinkowskiConvolution(2, 2, kernel_generator=generator, dimension=2).to(device)(x).F
        )
    assert torch.equal(*results)


def test_batch_items(device):
    x = tensor(device)
    coordinates, features = x.decomposed_coordinates_and_features
    for index in range(3):
        np.testing.assert_array_equal(host(coordinates[index]), POINTS[POINTS[:, 0] == index, 1:])
        assert torch.equal(features[index], x.F[x.C[:, 0] == index])
    pooled = ME.MinkowskiGlobalMaxPooling()(x)
    assert pooled.C.tolist() == [[0, 0, 0, 0], [2, 0, 0, 0]]
    spread = torch.stack([features[0].amax(0), features[2].amax(0)])[x.C[:, 0] // 2]
    assert torch.equal(
        ME.MinkowskiBroadcastConcatenation()(x, pooled).F, torch.cat([x.F, spread], 1)
    )
    assert torch.equal(ME.MinkowskiBroadcastMultiplication()(x, pooled).F, x.F * spread)


def test_a_field_is_quantised_sliced_and_splatted(device):
    points = torch.tensor([[0, 0.25], [0, 0.75], [0, 3.5], [1, 0.5]], device=device)
    field = ME.TensorField(torch.tensor([[1.0], [3], [5], [7]], device=device), points)
    assert ME.MinkowskiGlobalMaxPooling()(field).F.tolist() == [[5], [7]]
    x = field.sparse()
    assert (x.C.tolist(), x.F.tolist()) == ([[0, 0], [0, 3], [1, 0]], [[2], [5], [7]])
    coarse = ME.MinkowskiSumPooling(4, 4, dimension=1)(x)
    assert coarse.cat_slice(field).F.tolist() == [[7, 1], [7, 3], [7, 5], [7, 7]]
    splatted = field.splat()
    assert splatted.F[:, 0].tolist() == [1.5, 2.5, 2.5, 2.5, 3.5, 3.5]
    assert splatted.interpolate(field).F[:, 0].tolist() == [1.75, 2.25, 2.5, 3.5]
    assert [part.tolist() for part in field.decomposed_features] == [[[1], [3], [5]], [[7]]]


def test_arithmetic_pruning_and_union(device):
    ME.set_sparse_tensor_operation_mode(ME.SparseTensorOperationMode.SHARE_COORDINATE_MANAGER)
    try:
        a = ME.SparseTensor(
            torch.tensor([[2.0], [3]]), torch.tensor([[0, 0], [0, 1]]), device=device
        )
        b = ME.SparseTensor(
            torch.tensor([[4.0], [5]]), torch.tensor([[0, 1], [0, 2]]), device=device
        )
    finally:
        ME.set_sparse_tensor_operation_mode(
            ME.SparseTensorOperationMode.SEPARATE_COORDINATE_MANAGER
        )
        ME.clear_global_coordinate_manager()
    assert (a - b).F[:, 0].tolist() == [2, -1, -5]
    assert (a * b).F[:, 0].tolist() == [2, 12, 0]
    united = ME.MinkowskiUnion()(a, b)
    assert ME.MinkowskiPruning()(united, united.F[:, 0] > 3).C.tolist() == [[0, 1], [0, 2]]
    assert ME.var(a, 3 * a).F[:, 0].tolist() == [4, 9]
    assert ME.MinkowskiFunctional.relu(-a).F.sum() == 0


def test_dense_and_pytorchs_sparse(device):
    dense = (
        torch.randn(2, 4, 5, 3, device=device) * (torch.arange(4, device=device) % 2)[:, None, None]
    )
    x = ME.to_sparse(dense, "BXXC")
    assert len(x) == 2 * 2 * 5
    assert torch.equal(x.dense()[0], dense.movedim(-1, 1))
    shifted, corner, _ = x.dense(min_coordinate=torch.IntTensor([1, 0]))
    assert torch.equal(shifted, dense[:, 1:].movedim(-1, 1))
    assert torch.equal(x.sparse()[0].to_dense(), dense[:, 1:])
    assert corner.tolist() == x.sparse()[1].tolist() == [[1, 0]]


def test_products_with_a_sparse_matrix(device):
    rows, columns = torch.tensor([[0, 2, 2, 0], [1, 0, 1, 1]], device=device)
    values, matrix = torch.rand(4, device=device), torch.rand(2, 3, device=device)
    weights = torch.zeros(3, 2, device=device).index_put((rows, columns), values, accumulate=True)
    assert_close(ME.spmm(rows, columns, values, (3, 2), matrix), weights @ matrix, 1e-6)
    expected = torch.stack([matrix[1], 0 * matrix[0], matrix.mean(0)])
    assert_close(
        ME.MinkowskiSPMMAverageFunction.apply(rows, columns, (3, 2), matrix), expected, 1e-6
    )


def test_quantising_and_collating():
    points, labels = np.array([[0.1, -0.1], [1.2, 0], [0.3, -0.4]]), np.array([1, 2, 3])
    voxels, features, kept = ME.utils.sparse_quantize(points, points, labels, quantization_size=0.5)
    assert (voxels.tolist(), kept.tolist()) == ([[0, -1], [2, 0]], [-100, 2])
    coordinates, features, kept = ME.utils.SparseCollation(5)([(voxels, features, kept)] * 3)
    assert coordinates.tolist() == [[0, 0, -1], [0, 2, 0], [1, 0, -1], [1, 2, 0]]
    assert features.tolist() == 2 * points[:2].tolist()
    assert ME.utils.fnv_hash_vec(np.array([list(b"foobar")]))[0] == 0x340D8765A4DDA9C2  # FNV-1's
    assert ME.utils.ravel_hash_vec(voxels).tolist() == [0, 5]


@pytest.mark.parametrize("backend", ["CUDA", "PYTORCH"])
def test_the_manager_of_version_0_4(backend, device):
    chosen = getattr(ME.MemoryManagerBackend, backend)
    manager = ME.CoordsManager(D=3, num_threads=3, memory_manager_backend=chosen)
    x = ME.SparseTensor(
        torch.ones(len(POINTS), 1),
        coords=torch.tensor(POINTS),
        coords_manager=manager,
        device=device,
    )
    assert x.coords_man is manager
    assert manager.size(x.coords_key) == len(POINTS)
    if device == "cpu":
        assert "3 threads" in repr(manager)
    else:
        assert (x.sites._resource.context.allocator is None) == (backend == "CUDA")


def test_mistakes_are_named():
    with pytest.raises(voxweld.ArgumentError, match="dimension"):
        ME.MinkowskiConvolution(2, 2, 3)
    with pytest.raises(voxweld.ArgumentError, match="3 axes, but the layer 2"):
        ME.MinkowskiConvolution(2, 2, 3, dimension=2)(tensor("cpu"))
    with pytest.raises(voxweld.ArgumentError, match="batch index first"):
        tensor("cpu", POINTS[:, 1:], coordinate_manager=ME.CoordinateManager(D=3))
