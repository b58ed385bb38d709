"""PyTorch's functions on the features of a sparse tensor or a field."""

from collections.abc import Callable
from typing import Any

from torch.nn import functional


def _wrap_tensor(input: Any, F: Any) -> Any:
    return input.replace(F)


def _pointwise(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda input, *args, **kwargs: input.replace(function(input.features, *args, **kwargs))


def _loss(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda input, *args, **kwargs: function(input.features, *args, **kwargs)


alpha_dropout = _pointwise(functional.alpha_dropout)
batch_norm = _pointwise(functional.batch_norm)
celu = _pointwise(functional.celu)
dropout = _pointwise(functional.dropout)
elu = _pointwise(functional.elu)
gelu = _pointwise(functional.gelu)
glu = _pointwise(functional.glu)
gumbel_softmax = _pointwise(functional.gumbel_softmax)
hardshrink = _pointwise(functional.hardshrink)
hardsigmoid = _pointwise(functional.hardsigmoid)
hardswish = _pointwise(functional.hardswish)
hardtanh = _pointwise(functional.hardtanh)
leaky_relu = _pointwise(functional.leaky_relu)
linear = _pointwise(functional.linear)
log_softmax = _pointwise(functional.log_softmax)
logsigmoid = _pointwise(functional.logsigmoid)
normalize = _pointwise(functional.normalize)
prelu = _pointwise(functional.prelu)
relu = _pointwise(functional.relu)
relu6 = _pointwise(functional.relu6)
rrelu = _pointwise(functional.rrelu)
selu = _pointwise(functional.selu)
sigmoid = _pointwise(functional.sigmoid)
silu = _pointwise(functional.silu)
softmax = _pointwise(functional.softmax)
softmin = _pointwise(functional.softmin)
softplus = _pointwise(functional.softplus)
softshrink = _pointwise(functional.softshrink)
softsign = _pointwise(functional.softsign)
tanh = _pointwise(functional.tanh)
tanhshrink = _pointwise(functional.tanhshrink)
threshold = _pointwise(functional.threshold)

binary_cross_entropy = _loss(functional.binary_cross_entropy)
binary_cross_entropy_with_logits = _loss(functional.binary_cross_entropy_with_logits)
cross_entropy = _loss(functional.cross_entropy)
hinge_embedding_loss = _loss(functional.hinge_embedding_loss)
kl_div = _loss(functional.kl_div)
l1_loss = _loss(functional.l1_loss)
mse_loss = _loss(functional.mse_loss)
multi_margin_loss = _loss(functional.multi_margin_loss)
multilabel_margin_loss = _loss(functional.multilabel_margin_loss)
multilabel_soft_margin_loss = _loss(functional.multilabel_soft_margin_loss)
nll_loss = _loss(functional.nll_loss)
poisson_nll_loss = _loss(functional.poisson_nll_loss)
smooth_l1_loss = _loss(functional.smooth_l1_loss)
soft_margin_loss = _loss(functional.soft_margin_loss)

# Pickle finds a function by its name, and a network may hold one of these as its activation.
for _name, _function in list(globals().items()):
    if getattr(_function, "__name__", None) == "<lambda>":
        _function.__name__ = _function.__qualname__ = _name
