"""Where programs written for MinkowskiEngine 0.5.4 met a difference."""

import copy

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
