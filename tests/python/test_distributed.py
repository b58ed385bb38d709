"""On a local cluster of two processes."""

import os

import numpy as np
import pytest

import voxweld

dask = pytest.importorskip("dask.distributed")

OPTIONS = {"voxel_size": 0.02}
ROOM = voxweld.Simulation(40, width=320, height=240, loop_frames=200)


@pytest.fixture(scope="module")
def client():
    with (
        dask.LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster,
        dask.Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    ROOM.write(path := tmp_path_factory.mktemp("room"))
    return path


@pytest.fixture(scope="module")
def whole(folder):
    return voxweld.fuse(folder, use_poses=True, **OPTIONS)


def assert_same_surface(volume, whole):
    mesh = volume.mesh()
    assert len(mesh.vertices) == pytest.approx(len(whole.mesh.vertices), rel=0.02)
    for vertices, other in ((mesh.vertices, whole.fusion.volume), (whole.mesh.vertices, volume)):
        distances = np.abs(other.query(vertices).distance)
        assert np.nanquantile(distances, 0.99) < 1e-3
        assert np.isnan(distances).mean() < 0.1


def test_a_long_recording_gives_the_mesh_of_one_process(client, folder, whole):
    reports = []
    volume = voxweld.distributed.fuse(
        folder, frames_per_task=7, progress=lambda *report: reports.append(report), **OPTIONS
    )
    assert_same_surface(volume, whole)
    assert reports == [(done, 9) for done in range(1, 10)]


def test_recordings_of_any_kind_are_one_world(client, folder, whole):
    parts = [voxweld.Simulation(15, width=320, height=240, loop_frames=200)]
    parts.append(voxweld.Recording(folder)[15:])
    assert_same_surface(voxweld.distributed.fuse(parts, client, **OPTIONS), whole)


def test_a_worker_may_die(client, folder, whole, tmp_path):
    class Fatal(voxweld.Recording):
        def __iter__(self):
            for frame in super().__iter__():
                if frame.number == 33 and not (tmp_path / "died").exists():
                    (tmp_path / "died").touch()
                    os._exit(1)
                yield frame

    volume = voxweld.distributed.fuse(Fatal(folder), client, frames_per_task=7, **OPTIONS)
    assert (tmp_path / "died").exists()
    assert_same_surface(volume, whole)
    unharmed = voxweld.distributed.fuse(folder, client, frames_per_task=7, **OPTIONS)
    assert (volume.mesh().vertices == unharmed.mesh().vertices).all()


def test_errors_come_back_as_they_are(client, folder, tmp_path):
    with pytest.raises(voxweld.ArgumentError, match="voxel_size"):
        voxweld.distributed.fuse(folder, client, frames_per_task=7, voxel_size=-1)
    with pytest.raises(voxweld.ArgumentError, match="nothing was fused"):
        voxweld.distributed.fuse(folder, client, max_depth=0.2)
    voxweld.Simulation(2, width=64, height=48).write(tmp_path)
    (tmp_path / "groundtruth.txt").unlink()
    with pytest.raises(voxweld.ArgumentError, match="has no poses"):
        voxweld.distributed.fuse(tmp_path, client)


def test_the_workers_of_a_host_take_its_gpus_in_turn():
    workers = {f"tcp://{host}:{port}": 1 for host in ("one", "two") for port in (7, 5, 6)}
    devices = [voxweld.distributed._share_of_host(at, workers, 2)[0] for at in workers]
    assert devices == ["cuda:0", "cuda:0", "cuda:1"] * 2
    assert voxweld.distributed._share_of_host("tcp://one:5", workers, 0)[0] is None
