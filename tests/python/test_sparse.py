"""voxweld.SparseTensor in NumPy, against plain references."""

import copy
import gc
import pickle

import numpy as np
import pytest

import voxweld
from support import assert_close, cloud, convolved
from voxweld import SparseTensor, Window


def tensor(seed, manager=None, **shape):
    points = cloud(seed, **shape)
    return SparseTensor(
        np.random.default_rng(seed).normal(size=(len(points), 3)), points, manager=manager
    )


def by_site(x):
    return dict(zip(map(tuple, x.coordinates.tolist()), x.features, strict=True))


@pytest.mark.parametrize("seed", range(8))
def test_convolution(seed):
    random = np.random.default_rng(seed)
    dimension, size, stride = (int(random.integers(1, end)) for end in (5, 4, 3))
    x = tensor(seed, dimension=dimension)
    kernel, bias = random.normal(size=(size**dimension, 3, 2)), random.normal(size=2)
    y = x.convolve(kernel, Window(size, stride), bias)
    steps = [1] + [stride] * dimension
    assert set(by_site(y)) == set(map(tuple, (x.coordinates // steps * steps).tolist()))
    expected = convolved(x.coordinates, x.features, y.coordinates, kernel, size) + bias
    assert_close(y.features, expected, 1e-12)


def test_a_window_may_be_any_offsets():
    x = SparseTensor([[1.0], [10.0], [100.0]], [[0, 0], [0, 2], [0, 5]])
    y = x.convolve(np.array([[[1.0]], [[2.0]]]), Window(region=np.array([[2], [-3]])))
    assert y.features[:, 0].tolist() == [10, 0, 20]


@pytest.mark.parametrize(
    ("reduce", "function"), [("sum", np.sum), ("mean", np.mean), ("max", np.max)]
)
def test_points_are_voxelised_and_found_again(reduce, function):
    points = np.random.default_rng(0).normal(size=(200, 3))
    x = SparseTensor.from_points(points, points, 0.7, reduce)
    voxels = np.floor(points / 0.7)
    expected = [function(points[(voxels == voxel).all(1)], 0) for voxel in voxels]
    assert_close(x.at_points(x), np.array(expected), 1e-12)
    coarse = x.pool("sum", Window(2, 2, pooling=True))
    sites = coarse.replace(coarse.coordinates[:, 1:]).at_points(x)
    np.testing.assert_array_equal(sites, voxels // 2 * 2)


def test_integer_features_keep_their_values():
    big = 2**60 + 1
    x = SparseTensor(np.array([[big], [5], [7]]), [[0, 1], [0, 1], [0, 2]])
    assert x.features.tolist() == [[big], [7]]
    assert x.prune([True, False]).features.tolist() == [[big]]
    assert x.insertion.pool_labels([3, 4, 4], -1).tolist() == [-1, 4]


def test_arithmetic_between_different_sites():
    manager = voxweld.CoordinateManager()
    a, b = tensor(1, manager), tensor(2, manager)
    left, right = by_site(a), by_site(b)
    for result, sign in ((a + b, 1), (a - b, -1), (a.union(b), 1)):
        assert by_site(result).keys() == left.keys() | right.keys()
        for site, row in by_site(result).items():
            assert_close(row, left.get(site, 0) + sign * right.get(site, 0), 1e-12)
    assert_close((np.ones(3) + 2 * -a).features, 1 - 2 * a.features, 0)
    with pytest.raises(voxweld.ArgumentError, match="different managers"):
        a + tensor(2)
    with pytest.raises(voxweld.ArgumentError, match="different sites"):
        a.concatenate(b)


def test_operations_on_batch_items():
    x = tensor(3, batches=3)
    batch = x.coordinates[:, 0]
    items = [x.features[batch == index] for index in range(3)]
    means, deviations = (np.array([f(item, 0) for item in items]) for f in (np.mean, np.std))
    assert_close(x.global_pool().features, means, 1e-12)
    assert_close(
        x.broadcast(x.global_pool(), "multiply").features, x.features * means[batch], 1e-12
    )
    assert_close(x.instance_norm().features, (x.features - means[batch]) / deviations[batch], 1e-7)
    for index, rows in x.sites.batch_rows().items():
        np.testing.assert_array_equal(rows, np.flatnonzero(batch == index))


def test_dense_and_back():
    dense = np.random.default_rng(0).normal(size=(2, 3, 4, 5)) * (np.arange(5) % 2 == 0)
    x = SparseTensor.from_dense(dense)
    assert len(x) == 2 * 4 * 3
    np.testing.assert_array_equal(x.to_dense(), dense)
    np.testing.assert_array_equal(x.to_dense([2, 5, 5], corner=[-1, 0])[:, :, 1:], dense)
    assert_close(x.sample([[1, 0.5, 2]]), dense[1, :, :2, 2].mean(1)[None], 1e-12)
    assert x.sites.lookup([[0, 0, 2], [0, 0, 1]]).tolist() == [1, -1]
    assert SparseTensor.from_dense(dense > 0).to_dense([2, 4, 5]).sum() == (dense > 0).sum()


def test_an_empty_tensor_gives_empty_results():
    x = SparseTensor(np.zeros((0, 3)), np.zeros((0, 4), int))
    y = x.convolve(np.ones((8, 3, 5)), Window(2, 2)).instance_norm().global_pool("max")
    assert (y.shape, y.coordinates.shape) == ((0, 5), (0, 4))


def test_a_tensor_pickles_and_copies():
    x = tensor(4).pool("max", Window(2, 2))
    for original in (x, x.global_pool()):
        for twin in (pickle.loads(pickle.dumps(original)), copy.deepcopy(original)):
            assert twin.tensor_stride == original.tensor_stride
            np.testing.assert_array_equal(twin.coordinates, original.coordinates)
            np.testing.assert_array_equal(twin.features, original.features)


def test_memory_is_freed_with_no_help_from_the_collector():
    gc.collect()
    gc.disable()
    try:
        before = voxweld.memory_stats().in_use
        x = tensor(5)
        kernel = np.ones((8, 3, 3))
        y = x.convolve(kernel, Window(2, 2)).convolve(kernel, Window(2, 2, transposed=True))
        assert y.sites == x.sites
        x.sample(np.zeros((9, 4)))
        held = voxweld.memory_stats().in_use
        x.sample(np.zeros((9, 4)))
        assert voxweld.memory_stats().in_use == held > before
        del x, y
        assert voxweld.memory_stats().in_use == before
    finally:
        gc.enable()


def test_mistakes_are_named():
    x = tensor(6)
    with pytest.raises(voxweld.ArgumentError, match=r"must be \[27, 3, 2\]"):
        x.convolve(np.ones((8, 3, 2)))
    with pytest.raises(voxweld.ArgumentError, match="rows"):
        x.replace(x.features[1:]).global_pool()
    with pytest.raises(voxweld.ArgumentError, match="one of sum, mean"):
        x.global_pool("average")
    with pytest.raises(voxweld.ArgumentError, match="3 of them"):
        x.pool("sum", Window([2, 2]))


def test_each_of_two_tensors_in_a_manager_returns_to_its_own_sites():
    manager, kernel = voxweld.CoordinateManager(), np.ones((8, 3, 3))
    for x in (tensor(1, manager), tensor(2, manager)):
        y = x.convolve(kernel, Window(2, 2)).convolve(kernel, Window(2, 2, transposed=True))
        assert y.sites == x.sites


def test_the_dtype_does_not_depend_on_whether_points_meet():
    colors, points = np.full((2, 1), 200, np.uint8), [[0.0], [1.0]]
    for voxel_size in (0.5, 4):
        x = SparseTensor.from_points(colors, points, voxel_size)
        assert (x + x).features[0] == 400
        assert (1 - x).features[0] == -199
        with pytest.raises(voxweld.ArgumentError, match="reduce"):
            SparseTensor.from_points(colors, points, voxel_size, "avg")


def test_copies_keep_the_way_back_to_the_points():
    x = SparseTensor([[1.0], [2.0], [3.0]], [[0, 7], [0, 4], [0, 7]])
    twin, insertion = pickle.loads(pickle.dumps(x)), copy.copy(x.insertion)
    del x
    assert twin.at_points(twin).tolist() == [[1], [2], [1]]
    assert insertion.first_rows().tolist() == [0, 1]


def test_pooling_takes_a_cell_and_integers_of_no_rows():
    x = SparseTensor([[1.0], [2.0]], [[0, 2], [0, 3]])
    assert x.pool("sum", Window(3, 3)).features.tolist() == [[1], [2]]
    nothing = x.sites.point_map(np.zeros((0, 2)))
    assert nothing.pool(np.zeros((0, 1), int), "first").tolist() == [[0], [0]]
    with pytest.raises(voxweld.ArgumentError, match="Window"):
        x.pool("max", 2)
