import pytest

from support import ROOT, run_python

pytest.importorskip("torch")
pytestmark = pytest.mark.slow


def final_figure(script, device):
    return float(run_python(ROOT / "examples" / script, "--device", device).split()[-1])


def test_the_u_net_segments_unseen_rooms(device):
    assert final_figure("segment_rooms.py", device) > 0.9


def test_the_warp_layer_straightens_unseen_pictures(device):
    assert final_figure("learn_warps.py", device) > 0.8
