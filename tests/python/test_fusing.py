"""conv_norm_act() and the drop-in's blocks, against the same layers called in turn."""

import copy

import pytest

import voxweld
from support import assert_close, cloud
from voxweld import SparseTensor

torch = pytest.importorskip("torch")
prune = pytest.importorskip("torch.nn.utils.prune")
ME = pytest.importorskip("voxweld.compat.MinkowskiEngine")
nn = voxweld.nn

POINTS = cloud(1, count=300, side=8)
FUSED = "VoxweldConvNormBackward"


class Unit(torch.nn.Module):
    def __init__(self, convolution=None, norm=None, activation=torch.nn.ReLU):
        super().__init__()
        self.convolution = convolution or nn.Convolution(8, 8)
        self.norm = norm or nn.BatchNorm(8, eps=0.01, momentum=0.3)
        self.activation = activation and nn.Pointwise(activation())

    def forward(self, x, has_residual=False):
        residual = x if has_residual else None
        return nn.conv_norm_act(x, self.convolution, self.norm, self.activation, residual)


def stirred(module, device, dtype=torch.float64):
    torch.manual_seed(0)
    for name, values in module.state_dict().items():
        if values.is_floating_point():
            values.uniform_(0.5 if "var" in name else -0.5, 1)
    return module.to(device, dtype)


def layer_by_layer(module):
    """A hook makes each layer run by itself."""
    twin = copy.deepcopy(module)
    for layer in twin.modules():
        layer.register_forward_hook(lambda *_: None)
    return twin


def tensor_on(device, dtype=torch.float64, kind=SparseTensor, channels=8):
    features = torch.randn(len(POINTS), channels, generator=torch.Generator().manual_seed(1))
    return kind(features.to(device, dtype).requires_grad_(), torch.tensor(POINTS, device=device))


def outcome(module, x, *arguments):
    """The node that made the output; and the output, the gradients and the running values."""
    y = module(x, *arguments).features
    values = {"output": y, **dict(module.named_buffers())}
    if y.requires_grad:
        leaves = {"input": x.features, **dict(module.named_parameters())}
        leaves = {name: leaf for name, leaf in leaves.items() if leaf.requires_grad}
        weights = torch.arange(y.numel(), device=y.device).view(y.shape).sin().to(y.dtype)
        gradients = torch.autograd.grad(y, list(leaves.values()), weights)
        values.update(zip(leaves, gradients, strict=True))
    return type(y.grad_fn).__name__, values


def compare(module, x, *arguments, tolerance=1e-10):
    _, expected = outcome(layer_by_layer(module), x, *arguments)
    node, values = outcome(module, x, *arguments)
    assert values.keys() == expected.keys()
    for name, value in values.items():
        assert value.dtype == expected[name].dtype
        assert_close(value.double(), expected[name].double(), tolerance)
    return node


@pytest.mark.parametrize("mode", ["training", "frozen", "inference"])
@pytest.mark.parametrize("activation", [torch.nn.ReLU, None])
@pytest.mark.parametrize("has_residual", [False, True])
def test_one_operation_gives_what_the_layers_give(device, mode, activation, has_residual):
    unit = stirred(Unit(activation=activation), device).train(mode == "training")
    with torch.set_grad_enabled(mode != "inference"):
        node = compare(unit, tensor_on(device), has_residual)
    assert node == ("NoneType" if mode == "inference" else FUSED)


def test_inference_calls_no_layer_of_pytorch(device, monkeypatch):
    unit = stirred(Unit(), device).eval()
    monkeypatch.delattr(torch.nn.functional, "batch_norm")
    with torch.inference_mode():
        assert unit(tensor_on(device)).features.min() == 0
        assert unit.norm(tensor_on(device)).features.min() < 0


def test_a_norm_alone_infers_what_pytorch_does(device):
    norm, x = stirred(nn.BatchNorm(8), device).eval(), tensor_on(device)
    with torch.no_grad():
        for features in (x.features, x.features.T.contiguous().T, x.features[:7]):
            assert_close(norm(x.replace(features)).features, norm.bn(features), 1e-12)


CASES = {
    "strided": (lambda: Unit(nn.Convolution(8, 8, 2, 2)), True),
    "one offset": (lambda: Unit(nn.Convolution(8, 8, 1)), True),
    "no weights": (lambda: Unit(norm=nn.BatchNorm(8, affine=False)), True),
    "a bias": (lambda: Unit(nn.Convolution(8, 8, bias=True)), False),
    "a cumulative average": (lambda: Unit(norm=nn.BatchNorm(8, momentum=None)), False),
    "no running values": (lambda: Unit(norm=nn.BatchNorm(8, track_running_stats=False)), False),
    "shared statistics": (lambda: Unit(norm=nn.SyncBatchNorm(8)), False),
    "instance norm": (lambda: Unit(norm=nn.InstanceNorm(8)), False),
    "another activation": (lambda: Unit(activation=torch.nn.ELU), False),
}


@pytest.mark.parametrize("name", CASES)
def test_any_layers_will_do(device, name):
    make, is_fused = CASES[name]
    assert (compare(stirred(make(), device), tensor_on(device)) == FUSED) == is_fused


def test_frozen_parameters_get_no_gradient(device):
    unit = stirred(Unit(), device)
    unit.convolution.requires_grad_(False)
    unit.norm.bn.bias.requires_grad_(False)
    assert compare(unit, tensor_on(device), True) == FUSED


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_autocast_keeps_float32_parameters(gpu, dtype):
    unit = stirred(Unit(activation=None), "cuda", torch.float32)
    with torch.autocast("cuda", dtype):
        tolerance = 4 * torch.finfo(dtype).eps
        assert compare(unit, tensor_on("cuda", dtype), True, tolerance=tolerance) == FUSED
        assert unit(tensor_on("cuda", torch.float32)).features.dtype == dtype


@pytest.mark.parametrize("path", ["convolution", "norm", "norm.bn", "activation.module"])
def test_hooks_run(path):
    unit, calls = Unit(), []
    unit.get_submodule(path).register_forward_pre_hook(lambda *_: calls.append(path))
    unit(tensor_on("cpu", torch.float32))
    assert calls == [path]


def test_global_hooks_subclasses_and_pruning_are_heeded():
    class Doubling(nn.BatchNorm):
        def forward(self, x):
            return super().forward(x) * 2

    x, seen = tensor_on("cpu"), []
    assert compare(stirred(Unit(norm=Doubling(8)), "cpu"), x) != FUSED
    unit = stirred(Unit(), "cpu")
    with torch.nn.modules.module.register_module_forward_hook(lambda m, *_: seen.append(m)):
        unit(x)
    assert unit.norm.bn in seen
    prune.custom_from_mask(unit.convolution, "kernel", torch.zeros(27, 8, 8))
    assert unit(x).features.std(0).max() < 1e-12


def test_mistakes_get_the_layers_own_errors_and_count_no_batch(device):
    unit = stirred(Unit(), device)
    with pytest.raises(voxweld.ArgumentError, match=r"weights is \[27, 8, 8\]"):
        unit(tensor_on(device, channels=5))
    assert unit.norm.bn.num_batches_tracked == 0
    with pytest.raises(ValueError, match="more than 1 value per channel"):
        unit(tensor_on(device).prune(torch.arange(len(POINTS), device=device) == 0))


def test_a_graph_is_used_once_and_has_no_second_derivative(device):
    x = tensor_on(device)
    loss = stirred(Unit(), device)(x).features.square().sum()
    (gradient,) = torch.autograd.grad(loss, x.features, create_graph=True)
    with pytest.raises(voxweld.Error, match="no second derivative"):
        gradient.sum().backward(retain_graph=True)
    loss.backward()
    with pytest.raises(RuntimeError, match="second time"):
        loss.backward()


@pytest.mark.parametrize("is_training", [False, True])
@pytest.mark.parametrize("name", ["BasicBlock", "Bottleneck", "SEBasicBlock", "SEBottleneck"])
def test_the_drop_ins_blocks_are_fused(device, name, is_training):
    from voxweld.compat.MinkowskiEngine.modules import resnet_block, senet_block

    kind = getattr(senet_block if name.startswith("SE") else resnet_block, name)
    width = 16 * kind.expansion
    downsample = torch.nn.Sequential(
        ME.MinkowskiConvolution(8, width, 1, 2, dimension=3), ME.MinkowskiBatchNorm(width)
    )
    block = stirred(kind(8, 16, 2, downsample=downsample, dimension=3), device).train(is_training)
    node = compare(block, tensor_on(device, kind=ME.SparseTensor))
    assert (node == FUSED) != name.startswith("SE")
