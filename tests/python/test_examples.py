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


def test_the_tutorial_labels_and_deforms_a_room(tmp_path):
    lines = run_python(ROOT / "examples/tutorial.py", tmp_path / "room.png").splitlines()
    right, before, after = (float(line.split()[-1]) for line in lines)
    assert right > 0.9
    assert after < before / 2
    assert (tmp_path / "room.png").stat().st_size > 50_000
