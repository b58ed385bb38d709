"""Arrays of each framework, in and out."""

import gc

import numpy as np
import pytest

import voxweld
from support import assert_close, cloud, convolved, flowed_on_a_line, host

POINTS = cloud(1)
FEATURES = np.random.default_rng(1).integers(0, 9, (len(POINTS), 4)).astype(np.float32)
KERNEL = np.random.default_rng(2).normal(size=(27, 4, 5)).astype(np.float32)
EXPECTED = convolved(POINTS, FEATURES, POINTS, KERNEL)


@pytest.fixture(params=["numpy", "torch", "cupy", "jax"])
def put(request, device):
    """Takes a NumPy array to a framework and a device."""
    name = request.param
    if (name, device) in (("numpy", "cuda"), ("cupy", "cpu")):
        pytest.skip("it is not for that device")
    module = pytest.importorskip(name)
    if name == "torch":
        return lambda array: module.from_numpy(array).to(device)
    if name == "jax":
        return lambda array: module.device_put(array, module.devices(device)[0])
    return module.asarray


def assert_like(result, given):
    assert type(result) is type(given)
    assert result.__dlpack_device__() == given.__dlpack_device__()


def test_sparse_results_follow_the_features(put):
    x = voxweld.SparseTensor(put(FEATURES), put(POINTS))
    for kernel in (put(KERNEL), KERNEL, KERNEL.astype(np.float64), KERNEL.tolist()):
        y = x.convolve(kernel)
        assert_like(y.features, x.features)
        assert_close(y.features, EXPECTED, 1e-5)
    assert_like(y.coordinates, x.features)
    np.testing.assert_array_equal(host(y.coordinates), POINTS)
    assert_close(
        (x + x.concatenate().prune(put(POINTS[:, 0] == 0))).features.sum(0),
        FEATURES.sum(0) + FEATURES[POINTS[:, 0] == 0].sum(0),
        1e-6,
    )


def test_warp_results_follow_the_points(put):
    theta = np.array([[0.2, -0.1, 0.3]], np.float32)
    points = np.linspace(0, 1, 9, dtype=np.float32)[:, None]
    expected = flowed_on_a_line([0, *theta[0], 0], points)
    for given in (put(theta), theta):
        moved = voxweld.Warp(voxweld.WarpSpace([4]), given)(put(points))
        assert_like(moved, put(points))
        assert_close(moved[0], expected, 1e-5)


def test_fusion_takes_and_gives_each_kind(put, device):
    room = voxweld.Simulation(width=160, height=120)
    frame, pictures = room[0], []
    for convert in (put, np.asarray):
        fusion = voxweld.Fusion(
            room.camera, room.camera, depth_scale=room.depth_scale, device=device
        )
        depth = convert(frame.depth.astype(np.int32))
        assert fusion.push(depth, convert(frame.color))
        pictures.append(fusion.raycast())
        assert_like(pictures[-1].depth, depth)
    assert pictures[1].depth.any()
    for ours, plain in zip(*pictures, strict=True):
        np.testing.assert_array_equal(host(ours), plain)


def test_an_array_is_read_where_it_is(put):
    from voxweld._frameworks import framework_of

    array = put(FEATURES)[:, :3]
    arrays = framework_of(array)
    kept = voxweld.SparseTensor(array, POINTS)
    prepared = arrays.rows(kept.features, "float32")
    tensor = voxweld._api.vw_tensor.from_buffer_copy(arrays.describe(prepared))
    addresses = {
        "data_ptr": lambda: array.data_ptr(),
        "unsafe_buffer_pointer": lambda: array.unsafe_buffer_pointer(),
        "ctypes": lambda: array.ctypes.data,
        "data": lambda: array.data.ptr,
    }
    assert tensor.data == next(get() for name, get in addresses.items() if hasattr(array, name))


def unaligned(array):
    return np.frombuffer(b"x" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


def in_a_record(array):
    records = np.zeros(array.shape, [("flag", "u1"), ("value", array.dtype)])
    records["value"] = array
    return records["value"]


LAYOUTS = {
    "columns first": np.asfortranarray,
    "reversed": lambda a: a[::-1, ::-1].copy()[::-1, ::-1],
    "every other": lambda a: np.repeat(a, 2, -1)[..., ::2],
    "big-endian": lambda a: a.astype(a.dtype.newbyteorder(">")),
    "read-only": lambda a: np.broadcast_to(a, a.shape),
    "unaligned": unaligned,
    "in a record": in_a_record,
    "lists": np.ndarray.tolist,
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_no_layout_is_misread(layout):
    x = voxweld.SparseTensor(layout(FEATURES), layout(POINTS))
    assert_close(x.convolve(layout(KERNEL)).features, EXPECTED, 1e-5)
    space = voxweld.WarpSpace([2, 3])
    theta, image = 0.1 * space.sample(2, seed=1), np.random.default_rng(0).random((2, 3, 5, 7))
    warped = voxweld.Warp(space, layout(theta)).resample(layout(image))
    np.testing.assert_array_equal(warped, voxweld.Warp(space, theta).resample(image))


@pytest.mark.parametrize("dtype", ["u1", "i1", "i2", "u2", "u4", "i8", "u8", "f2", "f8", "g"])
def test_ordinary_dtypes_are_converted(dtype):
    x = voxweld.SparseTensor(FEATURES.astype(dtype), (POINTS + [0, 3, 3, 3]).astype(dtype))
    assert_close(x.convolve(KERNEL).features, EXPECTED, 1e-3 if dtype == "f2" else 1e-5)


def test_what_is_no_real_number_is_refused():
    for features in (FEATURES.astype(complex), FEATURES.astype(str), FEATURES.astype(object)):
        with pytest.raises(voxweld.ArgumentError, match="must be real"):
            voxweld.SparseTensor(features, POINTS).convolve(KERNEL)
    with pytest.raises(voxweld.ArgumentError):
        voxweld.SparseTensor([[1.0]], np.array([[0, 2**32 + 1]], np.uint64))


def test_any_other_producer_will_do():
    class Foreign:
        def __dlpack__(self, **options):
            return FEATURES.__dlpack__(**options)

        def __dlpack_device__(self):
            return FEATURES.__dlpack_device__()

    assert_close(voxweld.SparseTensor(Foreign(), POINTS).convolve(KERNEL).features, EXPECTED, 1e-5)


def test_a_lazily_negated_tensor_is_not_misread():
    torch = pytest.importorskip("torch")
    space = voxweld.WarpSpace([2])
    points = torch.tensor([[0.25], [0.5]])
    for count in (1, 2):
        lazy = torch.complex(points, -points)[:count].conj().imag
        assert lazy.is_neg()
        assert_close(voxweld.Warp(space, torch.zeros(1, 1))(lazy)[0], points[:count], 1e-6)


def test_jax_gets_our_memory_and_gives_it_back():
    jax = pytest.importorskip("jax")
    on_host = jax.device_put(FEATURES, jax.local_devices(backend="cpu")[0])  # a GPU gets a copy
    x = voxweld.SparseTensor(on_host, POINTS)
    x.convolve(KERNEL)
    gc.collect()
    before = voxweld.memory_stats().in_use
    y = x.convolve(KERNEL).features
    assert voxweld.memory_stats().in_use >= before + y.nbytes
    del y
    gc.collect()
    assert voxweld.memory_stats().in_use == before
    with pytest.raises(voxweld.ArgumentError, match="outside jit"):
        jax.jit(lambda features: x.replace(features).convolve(KERNEL).features)(x.features)


def test_jax_without_64_bits_keeps_large_coordinates_apart():
    jax = pytest.importorskip("jax")
    coordinates = jax.numpy.array([[0, 2**24], [0, 2**24 + 1]], "uint32")
    assert len(voxweld.SparseTensor(jax.numpy.ones((2, 1)), coordinates)) == 2


def test_frameworks_mix_on_a_gpu(gpu):
    torch, cupy = pytest.importorskip("torch"), pytest.importorskip("cupy")
    kinds = [lambda array: torch.from_numpy(array).cuda(), cupy.asarray]
    for own, other in (kinds, kinds[::-1]):
        y = voxweld.SparseTensor(own(FEATURES), other(POINTS)).convolve(other(KERNEL))
        assert_like(y.features, own(FEATURES))
        assert_close(y.features, EXPECTED, 1e-5)


def test_cupys_current_stream_is_honoured(gpu):
    cupy = pytest.importorskip("cupy")
    x = voxweld.SparseTensor(cupy.zeros(FEATURES.shape, "f4"), POINTS)
    source, kernel, busy = cupy.asarray(FEATURES), cupy.asarray(KERNEL), cupy.ones((4096, 4096))
    x.convolve(kernel)
    for _ in range(2):
        x.features[:] = 0
        cupy.cuda.Device().synchronize()
        with cupy.cuda.Stream(non_blocking=True):
            for _ in range(20):
                busy @ busy
            x.features[:] = source
            assert_close(x.convolve(kernel).features.get(), EXPECTED, 1e-5)
