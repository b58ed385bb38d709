"""Where programs written for MinkowskiEngine 0.5.4 met a difference."""

import copy
import pickle

import pytest

torch = pytest.importorskip("torch")

from voxweld.compat import MinkowskiEngine as ME  # noqa: E402

SITES = torch.tensor([[0, 0, 0], [0, 1, 0], [0, 2, 3], [1, 0, 1], [1, 3, 3]], dtype=torch.int32)


def tensor():
    return ME.SparseTensor(torch.arange(10.0).reshape(5, 2), SITES)


def field(rows=slice(None), **options):
    points = SITES + torch.tensor([0, 0.25, 0.5])
    return ME.TensorField(torch.arange(10.0).reshape(5, 2)[rows], points[rows], **options)


def test_quantised_labels_are_int64_in_pytorch_and_int32_in_numpy():
    labels = torch.ones(5, dtype=torch.int32)
    results = ME.utils.sparse_quantize(SITES, labels=labels, return_index=True)
    assert [x.dtype for x in results] == [torch.int32, torch.int64, torch.int64]
    results = ME.utils.sparse_quantize(SITES.numpy(), labels=labels.numpy(), return_index=True)
    assert [x.dtype.name for x in results] == ["int32"] * 3


@pytest.mark.parametrize("dtype", [torch.int64, torch.bool])
def test_dense_keeps_the_dtype_of_labels_and_masks(dtype):
    dense = ME.SparseTensor(torch.ones(5, 1, dtype=dtype), SITES).dense()[0]
    assert dense.dtype == dtype and dense.sum() == 5


@pytest.mark.parametrize("join", [lambda x, y: x + y, ME.cat, ME.MinkowskiUnion()])
def test_joining_tensors_of_two_managers_is_an_assertion_error(join):
    with pytest.raises(AssertionError, match="different coordinate managers"):
        join(tensor(), tensor())


def test_adding_a_layers_output_to_its_input_in_place_has_the_right_gradient():
    layer = ME.MinkowskiConvolution(2, 2, kernel_size=3, dimension=2)
    (expected,) = torch.autograd.grad(layer(tensor()).F.sum(), layer.kernel)
    x = same = tensor()
    x += layer(x)
    x.F.sum().backward()
    assert x is same and torch.equal(layer.kernel.grad, expected)


def test_slice_takes_the_points_of_a_field_from_another_manager():
    backwards = field([4, 3, 2, 1, 0])
    assert torch.equal(field().sparse().slice(backwards).F, backwards.F)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copied_field_can_be_joined_to_its_source(duplicate):
    points = field()
    assert ME.cat(points, duplicate(points)).shape == (5, 4)


def test_joined_and_interpolated_fields_are_quantised_by_averaging():
    modes = ME.SparseTensorQuantizationMode
    points = field(quantization_mode=modes.MAX_POOL)
    for result in (ME.cat(points, points), points.splat().interpolate(points)):
        assert result.quantization_mode is modes.UNWEIGHTED_AVERAGE


def test_a_fields_batch_index_is_rounded_to_the_nearest():
    points = ME.TensorField(torch.ones(2, 1), torch.tensor([[-0.01, 0.5], [0.99, 0.5]]))
    assert points.sparse().C.tolist() == [[0, 0], [1, 0]]


def test_pooling_a_field_adds_no_key_at_stride_one():
    points = field()
    ME.MinkowskiGlobalMaxPooling()(points)
    assert points.coordinate_manager.get_coordinate_map_keys(1) == []


def test_a_tensor_from_a_dense_one_has_index_maps():
    x = ME.to_sparse(torch.rand(1, 2, 2, 2) + 1)
    assert torch.equal(x.slice(x).F, x.F)
    assert x.unique_index.tolist() == x.inverse_mapping.tolist() == [0, 1, 2, 3]


def test_broadcasting_takes_any_tensor_with_a_row_for_each_batch_item():
    x = tensor()
    gates = ME.SparseTensor(torch.tensor([[0.0, 0], [1, 1]]), SITES[[0, 3]])
    assert torch.equal(ME.MinkowskiBroadcastMultiplication()(x, gates).F, x.F * SITES[:, :1])
    assert ME.MinkowskiBroadcast()(x, gates).F[:, 0].tolist() == [0, 0, 0, 1, 1]
    with pytest.raises(ValueError, match="5 rows for 2 batch items"):
        ME.MinkowskiBroadcast()(x, x)


def test_a_pooled_tensor_can_be_rebuilt_from_its_coordinates_and_stride():
    pooled = ME.MinkowskiGlobalAvgPooling()(tensor())
    rebuilt = ME.SparseTensor(pooled.F, pooled.C, tensor_stride=pooled.tensor_stride)
    assert rebuilt.coordinate_map_key == pooled.coordinate_map_key
    assert torch.equal(rebuilt.F, pooled.F) and torch.equal(rebuilt.C, pooled.C)


def test_a_layer_sets_the_empty_key_that_it_is_given():
    for layer in (
        ME.MinkowskiConvolution(2, 2, 3, 2, dimension=2),
        ME.MinkowskiMaxPooling(2, 2, dimension=2),
        ME.MinkowskiGlobalMaxPooling(),
    ):
        key = ME.CoordinateMapKey(3)
        assert layer(tensor(), key).coordinate_map_key == key


def test_a_tensors_key_can_be_assigned():
    x = tensor()
    moved = x.C * torch.tensor([1, 2, 2], dtype=torch.int32)
    x.coordinate_map_key, _ = x.coordinate_manager.insert_and_map(moved, 2)
    assert torch.equal(x.C, moved) and x.tensor_stride == [2, 2]


def test_the_private_ways_to_a_key_are_there():
    from voxweld.compat.MinkowskiEngine.MinkowskiSparseTensor import _get_coordinate_map_key

    x = tensor()
    assert not _get_coordinate_map_key(x).is_key_set()
    assert _get_coordinate_map_key(x, x) == x._manager._get_coordinate_map_key(1)
    assert x._manager.size(_get_coordinate_map_key(x, SITES[:2])) == 2


def test_reset_parameters_takes_its_fan_from_its_argument():
    layer = ME.MinkowskiConvolutionTranspose(1, 100, kernel_size=2, dimension=2)
    layer.reset_parameters()
    assert 0.05 < layer.kernel.abs().max() <= 0.5
    layer.reset_parameters(True)
    assert layer.kernel.abs().max() <= 0.05


def test_instance_norm_accepts_a_dimension():
    assert ME.MinkowskiInstanceNorm(2, dimension=2)(input=tensor()).shape == (5, 2)


def test_a_cross_ignores_axis_types():
    cross = ME.RegionType.HYPER_CROSS
    generator = ME.KernelGenerator(3, region_type=cross, axis_types=[cross] * 2, dimension=2)
    assert generator.kernel_volume == 5


def test_functional_activations_and_losses_can_be_pickled():
    for name in ("relu", "logsigmoid", "threshold", "mse_loss"):
        function = getattr(ME.MinkowskiFunctional, name)
        assert pickle.loads(pickle.dumps(function)) is function
