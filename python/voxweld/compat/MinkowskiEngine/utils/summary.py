"""A table of a network's layers."""

from typing import Any

from torch import nn


def minkowski_summary_string(model: nn.Module, summary_input: Any) -> tuple[str, tuple[int, int]]:
    """Runs the model. Gives the table, and how many parameters it has and how many are trained."""
    lines = [f"{'Layer':<44}{'Output':>20}{'Parameters':>14}"]

    def note(layer: nn.Module, _: Any, output: Any) -> None:
        own = sum(parameter.numel() for parameter in layer.parameters(recurse=False))
        shape = list(output.shape) if hasattr(output, "shape") else ""
        lines.append(f"{type(layer).__name__:<44}{shape!s:>20}{own:>14,}")

    hooks = [layer.register_forward_hook(note) for layer in model.modules()]
    try:
        model(summary_input)
    finally:
        for hook in hooks:
            hook.remove()
    total = sum(parameter.numel() for parameter in model.parameters())
    trained = sum(parameter.numel() for parameter in model.parameters() if parameter.requires_grad)
    lines.append(f"{total:,} parameters, of which {trained:,} are trained")
    return "\n".join(lines), (total, trained)


def summary(model: nn.Module, summary_input: Any) -> tuple[int, int]:
    table, counts = minkowski_summary_string(model, summary_input)
    print(table)
    return counts
