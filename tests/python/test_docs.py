"""The Python in the docs runs, each page's blocks in order."""

import re

import pytest

from support import ROOT, run_python


@pytest.mark.parametrize(
    "page", ["README.md", "docs/python.md", "docs/migrating.md", "docs/view.md"]
)
def test_page(page, tmp_path):
    pytest.importorskip("torch")
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    assert blocks
    run_python("-c", "\n".join(blocks), cwd=tmp_path)
