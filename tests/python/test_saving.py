"""Checkpoints, saved volumes, `voxweld mesh`, and outputs that survive."""

import json
import signal
import struct
import subprocess

import numpy as np
import pytest

import voxweld
from recordings import COMMAND, LENS, fuse, fuse_arguments, report, results, run, write_frames


@pytest.fixture(scope="module")
def hall(tmp_path_factory):
    """A recording whose loop closes at about frame 280, with an unbroken run's output in `out`."""
    folder = tmp_path_factory.mktemp("hall")
    scene = {"scene": "hall", "loop_frames": 280, "depth_bias": 0.01}
    voxweld.Simulation(310, width=160, height=120, **scene).write(folder)
    fuse(folder, folder / "out", "--save", folder / "out/hall.vwvol")
    assert report(folder / "out")["corrections"] > 0
    return folder


def stop_after(frames, request, *arguments):
    command = [COMMAND, *map(str, arguments), "--print-poses"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        for _ in range(frames):
            assert process.stdout.readline()
        process.send_signal(request)
        message = process.communicate()[1].decode()
        return process.returncode, message


def test_ctrl_c_and_a_kill_are_resumed_to_the_same_bytes(hall, tmp_path):
    checkpoint = tmp_path / "new folder/state.vwvol"
    arguments = fuse_arguments(hall, tmp_path, "--checkpoint", checkpoint)
    status, message = stop_after(20, signal.SIGINT, *arguments)
    assert status == 1 and "interrupted; stopping after" in message and "--resume" in message
    assert len(np.loadtxt(tmp_path / "trajectory.txt")) == report(tmp_path)["frames"] >= 20
    earlier = results(tmp_path)

    arguments += ["--resume", checkpoint, "--checkpoint-every=25"]
    assert stop_after(60, signal.SIGKILL, *arguments)[0] == -signal.SIGKILL
    assert results(tmp_path) == earlier
    run(*arguments, "--checkpoint-every=1000", "--save", tmp_path / "hall.vwvol")
    assert results(tmp_path) == results(hall / "out")
    assert (tmp_path / "hall.vwvol").read_bytes() == (hall / "out/hall.vwvol").read_bytes()
    for key in ("frames", "loops", "keyframes", "ate_m", "complete"):
        assert report(tmp_path)[key] == report(hall / "out")[key]


def test_the_memory_cap_is_resumed_under_a_higher_one(hall, tmp_path):
    flags = ["--frames=:120", "--checkpoint", tmp_path / "state"]
    fuse(hall, tmp_path / "whole", "--frames=:120")
    assert "--max-memory" in fuse(hall, tmp_path, *flags, "--max-memory=4", status=1).stderr
    assert 0 < report(tmp_path)["frames"] < 120 and report(tmp_path)["triangles"] > 1000
    fuse(hall, tmp_path, *flags, "--resume", tmp_path / "state")
    assert results(tmp_path) == results(tmp_path / "whole")


def test_a_checkpoint_takes_only_its_own_recording_and_settings(hall, tmp_path):
    fuse(hall, tmp_path, "--frames=:5", "--checkpoint", tmp_path / "state")
    resume = ["--resume", tmp_path / "state"]
    assert "max_depth" in fuse(hall, tmp_path, *resume, "--max-depth=4", status=2).stderr
    assert "--frames" in fuse(hall, tmp_path, *resume, "--frames=::2", status=1).stderr
    voxweld.Simulation(9, width=160, height=120).write(tmp_path / "room")
    assert "--continue" in fuse(tmp_path / "room", tmp_path, *resume, status=1).stderr
    assert "--distortion" in fuse(hall, tmp_path, *resume, "--distortion=.1,0,0,0", status=2).stderr
    assert "of its own" in fuse(hall, tmp_path, "--save=a", "--checkpoint=a", status=2).stderr
    finished = ["--resume", hall / "out/hall.vwvol"]
    assert "no checkpoint" in fuse(hall, tmp_path, *finished, status=1).stderr


def test_a_saved_volume_is_continued_in_place(hall, tmp_path):
    volume = tmp_path / "hall.vwvol"
    fuse(hall, tmp_path / "first", "--frames=:60", "--save", volume)
    run("fuse", hall, "-o", tmp_path, "--frames=40:100", "--continue", volume, "--save", volume)
    assert report(tmp_path)["frames_lost"] < 5 and report(tmp_path)["settings"]["voxel"] == 0.04
    assert report(tmp_path)["vertices"] > 1.3 * report(tmp_path / "first")["vertices"]
    first, second = (np.loadtxt(at / "trajectory.txt") for at in (tmp_path / "first", tmp_path))
    np.testing.assert_allclose(second[second[:, 0] == first[-1, 0]][0], first[-1], atol=0.02)

    kept = volume.read_bytes()
    flags = ["--continue", volume, "--save", volume]
    assert "none shows a place" in fuse(hall, tmp_path, "--frames=165:170", *flags, status=1).stderr
    assert "cannot change" in fuse(hall, tmp_path, *flags, "--voxel=0.02", status=2).stderr
    assert volume.read_bytes() == kept


def test_a_full_disk_leaves_every_earlier_output(tmp_path):
    recording, output = write_frames(tmp_path / "in", "depth/{}.png"), tmp_path / "out"
    flags = [LENS, "--save", output / "volume", "--checkpoint", output / "state"]
    fuse(recording, output, *flags, "--frames=:6")
    earlier = {path: path.read_bytes() for path in output.iterdir()}

    message = fuse(recording, output, *flags, wrapper=["prlimit", "--fsize=20000"], status=1).stderr
    assert all(
        f"cannot write {output / name}" in message for name in ("volume", "state", "mesh.ply")
    )
    assert {path: path.read_bytes() for path in output.iterdir()} == earlier


def test_python_resumes_and_continues(device, tmp_path):
    room = voxweld.Simulation(12, width=160, height=120)
    options = {"depth_scale": room.depth_scale, "voxel_size": 0.04, "device": device}
    whole = voxweld.Fusion(room.camera, room.camera, **options)
    for frame in list(room)[:6]:
        whole.push(frame.depth, frame.color)
    whole.checkpoint(tmp_path / "state", "after six")
    resumed = voxweld.Fusion.resume(tmp_path / "state", device=device)
    assert (resumed.notes, resumed.frames, resumed.camera) == ("after six", 6, room.camera)
    for frame in list(room)[6:]:
        assert whole.push(frame.depth, frame.color) and resumed.push(frame.depth, frame.color)
    resumed.volume.write(tmp_path / "volume")
    loaded = voxweld.Volume.read(tmp_path / "volume", device=device)
    np.testing.assert_array_equal(loaded.mesh().vertices, whole.mesh().vertices)
    scan = voxweld.fuse(room, continue_from=tmp_path / "volume", device=device)
    np.testing.assert_allclose(scan.trajectory.poses, whole.trajectory.poses, atol=0.02)


def read_glb(path):
    """Returns the primitive's mode, and its arrays by name."""
    data = path.read_bytes()
    magic, version, size, json_size, json_tag = struct.unpack_from("<4sIII4s", data)
    assert (magic, version, size, json_tag, json_size % 4) == (b"glTF", 2, len(data), b"JSON", 0)
    about, binary = json.loads(data[20 : 20 + json_size]), data[28 + json_size :]
    assert struct.unpack_from("<I4s", data, 20 + json_size) == (len(binary), b"BIN\0")
    assert about["buffers"] == [{"byteLength": len(binary)}]
    primitive, arrays = about["meshes"][0]["primitives"][0], {}
    for name, index in {**primitive["attributes"], "indices": primitive.get("indices")}.items():
        if index is not None:
            accessor = about["accessors"][index]
            view = about["bufferViews"][accessor["bufferView"]]
            dtype = {5123: "<u2", 5125: "<u4", 5126: "<f4"}[accessor["componentType"]]
            array = np.frombuffer(binary[view["byteOffset"] :][: view["byteLength"]], dtype)
            arrays[name] = array.reshape(accessor["count"], -1)
    bounds = about["accessors"][primitive["attributes"]["POSITION"]]
    assert bounds["min"] == arrays["POSITION"].min(0).tolist()
    assert bounds["max"] == arrays["POSITION"].max(0).tolist()
    return primitive["mode"], arrays


def test_mesh_gives_the_runs_own_mesh_in_each_format(hall, tmp_path):
    volume, mesh = hall / "out/hall.vwvol", voxweld.Mesh.read(hall / "out/mesh.ply")
    run("mesh", volume, "-o", tmp_path / "a.ply", "--device=cpu")
    assert (tmp_path / "a.ply").read_bytes() == results(hall / "out")[0]
    assert json.loads(run("info", volume, "--json").stdout)["voxel"] == 0.04

    run("mesh", tmp_path / "a.ply", "-o", tmp_path / "a.GLB")
    mode, arrays = read_glb(tmp_path / "a.GLB")
    assert mode == 4
    np.testing.assert_array_equal(arrays["POSITION"], mesh.vertices)
    np.testing.assert_array_equal(arrays["indices"].reshape(-1, 3), mesh.triangles)
    np.testing.assert_allclose(arrays["NORMAL"], mesh.normals, atol=1e-5)
    linear = arrays["COLOR_0"][:, :3] / 65535
    srgb = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    np.testing.assert_array_equal(np.round(255 * srgb), mesh.colors)

    mesh.write(tmp_path / "a.obj")
    lines = [line.split() for line in (tmp_path / "a.obj").read_text().splitlines()]
    v, vn, f = ([line[1:] for line in lines if line[0] == key] for key in ("v", "vn", "f"))
    np.testing.assert_array_equal(np.array(v, "f4")[:, :3], mesh.vertices)
    np.testing.assert_array_equal(np.round(255 * np.array(v, "f4")[:, 3:]), mesh.colors)
    np.testing.assert_allclose(np.array(vn, "f4"), mesh.normals, atol=1e-5)
    assert f == [[f"{i}//{i}" for i in corners] for corners in (mesh.triangles + 1).tolist()]

    run("mesh", tmp_path / "a.ply", "-o", tmp_path / "cloud.glb", "--cloud", "--min-piece=100")
    mode, arrays = read_glb(tmp_path / "cloud.glb")
    assert mode == 0 and "indices" not in arrays
    assert 0.9 < len(arrays["POSITION"]) / len(mesh.vertices) < 1
    assert ".glb" in run("mesh", volume, "-o", tmp_path / "a.stl", status=2).stderr
    assert "not a saved volume" in run("mesh", hall / "rgb.txt", "-o", "a.ply", status=1).stderr


@pytest.mark.parametrize("seed", range(5))
def test_small_pieces_go_and_the_rest_keep_their_order(seed):
    random = np.random.default_rng(seed)
    triangles = random.integers(0, 300, (60, 3)).astype("i4")
    pieces = np.arange(300)
    for _ in triangles:
        for corners in triangles:
            pieces[corners] = pieces[corners].min()
    kept = triangles[np.bincount(pieces[triangles[:, 0]])[pieces[triangles[:, 0]]] >= 3]
    mesh = voxweld.Mesh(
        random.random((300, 3), "f4"), triangles, None, random.integers(0, 255, (300, 3))
    )
    cleaned = mesh.without_small_pieces(3)
    assert 0 < len(kept) < len(triangles) and cleaned.normals is None
    np.testing.assert_array_equal(cleaned.vertices[cleaned.triangles], mesh.vertices[kept])
    np.testing.assert_array_equal(cleaned.colors, mesh.colors[np.unique(kept)])
