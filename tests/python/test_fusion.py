import gc
import pickle

import numpy as np
import pytest

import voxweld
from support import assert_close


@pytest.fixture(scope="module")
def room():
    return voxweld.Simulation(8, width=160, height=120)


def start(room, device="cpu", **options):
    options.setdefault("depth_scale", room.depth_scale)
    return voxweld.Fusion(room.camera, room.camera, voxel_size=0.02, device=device, **options)


def test_a_room_is_tracked_and_meshed(room, device):
    calls = []
    options = {"voxel_size": 0.02, "first_pose": room[0].pose, "device": device}
    scan = voxweld.fuse(room, progress=lambda *call: calls.append(call), **options)
    assert calls == [(done, 8) for done in range(1, 9)]
    assert len(scan.trajectory) == 8
    assert scan.trajectory.error(scan.reference) < 0.005
    assert np.median(room.distance(scan.mesh.vertices[::20])) < 0.005
    assert scan.mesh.triangles.max() == len(scan.mesh.colors) - 1

    seen, measured = scan.fusion.raycast().depth, room[-1].depth / room.depth_scale
    both = (seen > 0) & (measured > 0)
    assert both.mean() > 0.3
    assert np.median(np.abs(seen - measured)[both]) < 0.01


def test_a_recording_gives_back_what_was_written(room, tmp_path):
    room.write(tmp_path)
    recording = pickle.loads(pickle.dumps(voxweld.Recording(tmp_path, frames=slice(1, None, 3))))
    assert (len(recording), recording.camera) == (3, room.camera)
    for frame, again in zip(list(recording), recording, strict=True):
        np.testing.assert_array_equal(frame.depth, room[frame.number].depth)
        np.testing.assert_array_equal(frame.color, again.color)
        assert_close(frame.pose, room[frame.number].pose, 1e-5)
    scan = voxweld.fuse(tmp_path, use_poses=True, voxel_size=0.04, device="cpu")
    assert scan.trajectory.error(scan.reference) < 1e-9


def test_real_frames_are_tracked(data, device):
    recording = voxweld.Recording(data / "rgbd/7scenes_redkitchen", frames=slice(20))
    scan = voxweld.fuse(recording, device=device)
    assert scan.fusion.frames_lost == 0
    assert scan.trajectory.error(scan.reference) < 0.01


def test_any_form_of_a_frame_gives_the_same_mesh(room):
    depth, color = room[0].depth, room[0].color

    def mesh_of(*images):
        fusion = start(room)
        assert fusion.push(*images, pose=np.eye(4)[:3].tolist())
        return fusion.mesh()

    expected = mesh_of(depth, color)
    with_alpha = np.dstack([color, color[..., :1]])
    for images in [
        (np.where(depth, depth, 65535).astype(np.int64), with_alpha),
        (np.asfortranarray(depth.astype(float))[..., None], color / 255),
        (depth.astype(">u2"), color[..., ::-1].astype(np.int32)[..., ::-1]),
    ]:
        mesh = mesh_of(*images)
        np.testing.assert_array_equal(mesh.vertices, expected.vertices)
        np.testing.assert_array_equal(mesh.colors, expected.colors)


def test_a_camera_from_its_matrix():
    matrix = np.array([[500, 0, 320], [0, 510, 240], [0, 0, 1]])
    assert voxweld.Camera.from_matrix(640, 480, matrix) == voxweld.Camera(
        640, 480, 500, 510, 320, 240
    )
    with pytest.raises(voxweld.ArgumentError, match="transposed"):
        voxweld.Camera.from_matrix(640, 480, matrix.T)


def test_bad_frames_are_refused_and_change_nothing(room):
    fusion, frame = start(room), room[0]
    with pytest.raises(voxweld.ArgumentError, match="160"):
        fusion.push(frame.depth.T)
    with pytest.raises(voxweld.ArgumentError, match="between 0 and 1"):
        fusion.push(frame.depth, frame.color.astype(float))
    with pytest.raises(voxweld.ArgumentError, match="last row"):
        fusion.push(frame.depth, pose=frame.pose.T)
    assert fusion.frames == 0
    assert fusion.push(0 * frame.depth) is voxweld.Tracking.NO_DEPTH
    assert fusion.push(frame.depth)


def test_depth_in_the_wrong_unit_is_pointed_out(room, caplog):
    assert not start(room).push(room[0].depth / room.depth_scale)
    assert "depth_scale" in caplog.text
    with pytest.raises(voxweld.ArgumentError, match="depth_scale"):
        voxweld.fuse(room, depth_scale=1, device="cpu")


def test_a_mesh_and_a_path_go_through_files(room, tmp_path):
    scan = voxweld.fuse(room, voxel_size=0.04, device="cpu")
    scan.mesh.write(tmp_path / "mesh.ply")
    scan.trajectory.write(tmp_path / "path.txt")
    scan.mesh.write_preview(tmp_path / "preview.png", scan.trajectory, 160, 120)
    assert (tmp_path / "preview.png").read_bytes()[1:4] == b"PNG"
    mesh = voxweld.Mesh.read(tmp_path / "mesh.ply")
    for name in ("vertices", "triangles", "normals", "colors"):
        np.testing.assert_array_equal(getattr(mesh, name), getattr(scan.mesh, name))
    assert_close(voxweld.Trajectory.read(tmp_path / "path.txt").poses, scan.trajectory.poses, 1e-5)
    with pytest.raises(voxweld.ArgumentError, match="triangles"):
        voxweld.Mesh(mesh.vertices[:2], mesh.triangles).write(tmp_path / "mesh.ply")


def test_results_outlive_their_fusion_which_frees_its_memory(room, device):
    gc.collect()
    before = voxweld.memory_stats()
    fusion = start(room, device)
    fusion.push(room[0].depth)
    vertices, first = fusion.mesh().vertices[::2], fusion.raycast()
    copies = vertices.copy(), first.depth.copy()
    fusion.volume.raycast(room.camera.resized(80, 60), room[5].pose)
    assert voxweld.memory_stats().in_use > before.in_use
    del fusion
    assert voxweld.memory_stats() == before
    np.testing.assert_array_equal(vertices, copies[0])
    np.testing.assert_array_equal(first.depth, copies[1])


def test_the_memory_limit_is_an_error_that_keeps_the_volume(room):
    fusion = voxweld.Fusion(
        room.camera, depth_scale=room.depth_scale, memory_limit=40 << 20, device="cpu"
    )
    with pytest.raises(MemoryError, match="limit"):
        for step in range(100):
            fusion.push(room[0].depth, pose=np.eye(4) + 10 * step * np.eye(4, k=3))
    assert len(fusion.mesh(1).triangles) > 1000


def test_a_loop_is_closed_and_the_frames_are_fused_again(device):
    hall = voxweld.Simulation(
        310, scene="hall", width=160, height=120, loop_frames=280, depth_bias=0.01
    )
    frames = list(pickle.loads(pickle.dumps(hall)))

    class Counted:
        camera, color_camera, depth_scale, passes = hall.camera, hall.camera, hall.depth_scale, 0

        def __len__(self):
            return len(frames)

        def __iter__(self):
            self.passes += 1
            yield from frames

    options = {"voxel_size": 0.04, "device": device}
    sequence = Counted()
    scan = voxweld.fuse(sequence, **options)
    drifted = voxweld.fuse(Counted(), close_loops=False, **options)
    assert (sequence.passes, drifted.fusion.loops) == (2, [])
    loop = scan.fusion.loops[0]
    assert abs(loop.frame - loop.earlier_frame - 280) < 25
    assert loop.drift > 0.1
    assert scan.trajectory.error(scan.reference) < drifted.trajectory.error(drifted.reference) / 2
    np.testing.assert_array_equal(scan.fusion.trajectory.times, np.arange(310))

    # A second pass that breaks off leaves the keyframes' mesh, and a fusion that goes on.
    with pytest.raises(voxweld.ArgumentError, match="5 given again"):
        scan.fusion.settle((frame.depth, frame.color) for frame in frames[:5])
    assert len(scan.fusion.mesh().vertices) > 0.8 * len(scan.mesh.vertices)
    assert scan.fusion.push(frames[-1].depth, frames[-1].color)


def test_tracking_resumes_after_a_covered_lens(room):
    fusion = start(room)
    for depth in [room[0].depth, *[np.zeros_like(room[0].depth)] * 30]:
        fusion.push(depth)
    assert fusion.push(room[0].depth[::-1]) is voxweld.Tracking.UNKNOWN_PLACE
    assert fusion.push(room[7].depth)
    assert (fusion.relocalisations, list(fusion.trajectory.times)) == (1, [0, 32])
    with pytest.raises(voxweld.ArgumentError, match="room, hall, wall"):
        voxweld.Simulation(scene="attic")
