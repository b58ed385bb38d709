"""Helpers that libcpab's demos use, and so programs that grew from them."""

import importlib
import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from ...._convert import to_host
from ...._framework import Array


def get_dir(file: str | os.PathLike[str]) -> str:
    return str(Path(file).resolve().parent)


def show_images(
    images: Sequence[Array],
    cols: int | Literal["auto"] = "auto",
    title: str | None = None,
    scaling: bool = False,
) -> None:
    """Shows them in a table. As in libcpab, `cols` counts its rows."""
    pyplot = importlib.import_module("matplotlib.pyplot")
    count = max(1, len(images))
    down = round(math.sqrt(count)) if cols == "auto" else int(cols)
    size = [side * (count if scaling else 1) for side in pyplot.rcParams["figure.figsize"]]
    figure = pyplot.figure(figsize=size, layout="constrained")
    if title:
        figure.suptitle(title)
    for place, image in enumerate(images, 1):
        panel = figure.add_subplot(down, math.ceil(count / down), place)
        panel.imshow(to_host(image), cmap="gray")
        panel.set_axis_off()
    pyplot.show()
