"""torch.compile. Inductor needs a C++ compiler and a minute, so it is among the slow tests."""

import gc

import pytest

import voxweld
from support import assert_close, cloud

torch = pytest.importorskip("torch", "2.4")

from test_torch import SPARSE, gradients_of, input_of, leaves, small_network, sparse_function  # noqa: E402
from voxweld.compat import MinkowskiEngine as ME  # noqa: E402

BACKENDS = ["aot_eager", pytest.param("inductor", marks=pytest.mark.slow)]


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()


@pytest.mark.parametrize("name", SPARSE)
def test_each_sparse_operation_enters_the_graph(name, device):
    called = []

    def record(graph, inputs):
        called.extend(str(node.target) for node in graph.graph.nodes)
        return torch._dynamo.lookup_backend("aot_eager")(graph, inputs)

    run, inputs = sparse_function(name, device)
    results = [function(*inputs) for function in (run, torch.compile(run, backend=record))]
    assert torch.equal(*results)
    gradients = [torch.autograd.grad(result.square().sum(), inputs) for result in results]
    for eager, compiled in zip(*gradients, strict=True):
        assert_close(compiled, eager, 1e-12)
    assert name == "quantise" or any(target.startswith("voxweld.") for target in called)


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_network_gives_the_same_on_changing_clouds(backend, device):
    network = small_network().to(device)
    compiled = torch.compile(network, backend=backend)
    for seed in range(3):
        points = cloud(seed, 200 + 50 * seed, 10)
        y, gradients = gradients_of(network, input_of(points, device))
        network.zero_grad()
        output = compiled(input_of(points, device)).features
        gc.collect()  # the graph alone now keeps the maps
        output.square().mean().backward()
        assert_close(output, y, 1e-5)
        assert_close(torch.cat([p.grad.flatten() for p in network.parameters()]), gradients, 1e-4)


@pytest.mark.parametrize("backend", BACKENDS)
def test_the_drop_in_gives_the_same(backend, device):
    torch.manual_seed(0)
    block = ME.modules.resnet_block.BasicBlock(4, 4, dimension=3).to(device)
    pool = ME.MinkowskiGlobalAvgPooling()

    def run(features, coordinates):
        x = ME.SparseTensor(features, coordinates)
        return pool(ME.cat(block(x), x)).F

    for seed in range(2):
        coordinates = torch.tensor(cloud(seed), device=device)
        inputs = coordinates.float().cos(), coordinates
        assert_close(torch.compile(run, backend=backend)(*inputs), run(*inputs), 1e-5)


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_warp_is_one_graph(backend, device):
    layer = voxweld.nn.WarpLayer(voxweld.WarpSpace([2, 2], basis="orthonormal"))
    inputs = leaves(device, (2, 1, 6, 5), (2, layer.space.parameters))
    compiled = torch.compile(layer, backend=backend, fullgraph=True)
    results = [function(*inputs) for function in (layer, compiled)]
    assert torch.equal(*results)
    for eager, traced in zip(*(torch.autograd.grad(y.sum(), inputs) for y in results), strict=True):
        assert torch.equal(eager, traced)


def test_warps_and_windows_are_made_inside_a_compiled_function():
    def run(points, time):
        space = voxweld.WarpSpace([2, 2])
        warp = voxweld.Warp(space, 0.1 * space.sample(1, seed=0), time=time)
        moved = (warp(points) + warp.velocity(points))[0]
        return (
            voxweld.SparseTensor(moved, [[0, 0], [0, 1]]).pool("sum", voxweld.Window(2, 2)).features
        )

    compiled, points = (
        torch.compile(run, backend="aot_eager"),
        torch.tensor([[0.2, 0.3], [0.6, 0.9]]),
    )
    for time in (1.0, -0.5):
        assert_close(compiled(points, time), run(points, time), 1e-6)


@pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning", "ignore::DeprecationWarning")
def test_other_tracers_see_the_operation():
    from torch.fx.experimental.proxy_tensor import make_fx

    layer = voxweld.nn.WarpLayer(voxweld.WarpSpace([2, 2]))
    inputs = torch.rand(1, 1, 4, 4), 0.1 * torch.randn(1, layer.space.parameters)
    with torch.no_grad():
        exported = torch.export.export(layer, inputs).module()
        for traced in (make_fx(layer)(*inputs), exported, torch.jit.trace(layer, inputs)):
            other = [2 * x for x in inputs]
            assert torch.equal(traced(*other), layer(*other))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_forward_mode_is_an_error_and_not_zeros():
    from torch.autograd import forward_ad

    space = voxweld.WarpSpace([2, 2])
    warp, points = voxweld.Warp(space, torch.ones(1, space.parameters)), torch.rand(3, 2)
    with pytest.raises(voxweld.Error, match="forward-mode"):
        torch.func.jacfwd(warp)(points)
    with torch.no_grad(), forward_ad.dual_level(), pytest.raises(voxweld.Error, match="forward"):
        warp(forward_ad.make_dual(points, points))


def warp_step(layer, data, theta):
    warped = layer(data, theta)
    return warped, *torch.autograd.grad(warped.square().sum(), (data, theta))


def test_a_warp_is_captured_on_the_stream_that_it_ran_on(gpu):
    layer = voxweld.nn.WarpLayer(voxweld.WarpSpace([2, 2]))
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    with torch.cuda.stream(stream):
        inputs = leaves("cuda", (2, 1, 6, 5), (2, layer.space.parameters))
        warp_step(layer, *inputs)
        with torch.cuda.graph(graph, stream=stream):
            captured = warp_step(layer, *inputs)
        inputs[1].data.mul_(0.5)
        graph.replay()
        assert all(map(torch.equal, captured, warp_step(layer, *inputs)))


@pytest.mark.slow
def test_a_warp_survives_the_compilers_cuda_graphs(gpu):
    layer = voxweld.nn.WarpLayer(voxweld.WarpSpace([2, 2]))
    inputs = leaves("cuda", (2, 1, 6, 5), (2, layer.space.parameters))
    compiled = torch.compile(layer, mode="reduce-overhead")
    for _ in range(3):
        assert all(map(torch.equal, warp_step(compiled, *inputs), warp_step(layer, *inputs)))
