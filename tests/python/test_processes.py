"""DataLoader's workers, DistributedDataParallel, and the names that install() serves."""

import os
import subprocess
import sys
import textwrap

import pytest

import voxweld
from support import assert_close, cloud, run_code, run_python

torch = pytest.importorskip("torch")

from voxweld.compat import MinkowskiEngine as ME  # noqa: E402

LOADER = """
    import sys
    import numpy, torch
    import MinkowskiEngine as ME

    class Clouds(torch.utils.data.Dataset):
        def __len__(self):
            return 4

        def __getitem__(self, index):
            points = numpy.random.default_rng(index).normal(size=(30_000, 3))
            return ME.utils.sparse_quantize(points, points.astype("f4"), quantization_size=0.1)

    if __name__ == "__main__":
        method, device = sys.argv[1:]
        layer = ME.MinkowskiConvolution(3, 2, 3, dimension=3).to(device)

        def results(**options):
            collate = ME.utils.batch_sparse_collate
            batches = torch.utils.data.DataLoader(Clouds(), 2, collate_fn=collate, **options)
            return [layer(ME.SparseTensor(f, c, device=device)) for c, f in batches]

        alone = results()  # so that our threads, and any GPU, are in use when the workers start
        shared = results(num_workers=2, multiprocessing_context=method)
        print([torch.equal(a.F, b.F) for a, b in zip(alone, shared)])
"""


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_script_runs_unchanged_with_workers(method, device, tmp_path):
    (tmp_path / "train.py").write_text(textwrap.dedent(LOADER))
    printed = run_python("-m", "voxweld.compat", tmp_path / "train.py", method, device)
    assert printed == "[True, True]\n"


def test_a_forked_child_goes_on_with_what_it_can(device):
    printed = run_code(f"""
        import os, numpy, torch, voxweld
        x = voxweld.SparseTensor(torch.ones(2, 1, device="{device}"), [[0, 0], [0, 1]])
        warp = voxweld.Warp(voxweld.WarpSpace([2]), [[0.0]])
        if os.fork() == 0:
            print(warp([[0.25]]).item())
            try:
                print(x.sites.bounds()[1])
            except voxweld.UnavailableError as error:
                print("spawn" in str(error))
            del x
            print(voxweld.memory_stats("cuda").in_use, flush=True)
            os._exit(0)
        print(os.wait()[1], x.global_pool("sum").features.item())
    """)
    assert printed.splitlines() == ["0.25", "[0, 1]" if device == "cpu" else "True", "0", "0 2.0"]


def test_the_originals_names_are_ours_after_install():
    run_code("""
        import voxweld
        voxweld.compat.install()
        import MinkowskiEngine as ME, MinkowskiEngine.MinkowskiFunctional, libcpab, difw
        from MinkowskiEngine.MinkowskiConvolution import MinkowskiConvolution
        from MinkowskiEngine.modules.resnet_block import BasicBlock
        from MinkowskiEngineBackend._C import RegionType
        from MinkowskiOps import cat
        from libcpab.cpab import Cpab
        ours = voxweld.compat
        assert ME is ours.MinkowskiEngine and difw is ours.difw and Cpab is ours.libcpab.Cpab
        assert ME.MinkowskiConvolution is MinkowskiConvolution and cat is ME.cat
        assert BasicBlock is ME.modules.resnet_block.BasicBlock and RegionType is ME.RegionType
    """)


def test_the_runner_passes_on_arguments_and_the_exit_status(tmp_path):
    (tmp_path / "beside.py").write_text("import difw")
    (tmp_path / "main.py").write_text("import beside, sys; print(sys.argv[1:]); sys.exit(3)")

    def run(*arguments):
        command = [sys.executable, "-m", "voxweld.compat", *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    result = run(tmp_path / "main.py", "-m", "a b")
    assert (result.returncode, result.stdout) == (3, "['-m', 'a b']\n")
    assert run().returncode == 2
    assert "absent.py" in run("absent.py").stderr


def network_with(norm):
    torch.manual_seed(0)
    layers = [ME.MinkowskiConvolution(4, 6, 3, dimension=3), norm(6), ME.MinkowskiReLU()]
    return torch.nn.Sequential(*layers, ME.MinkowskiConvolution(6, 2, 2, 2, dimension=3)).double()


def train(network, clouds, device, ranks):
    """The loss is a sum, so that the ranks' mean gradient times their number is the batch's."""
    coordinates = ME.utils.batched_coordinates(clouds)
    optimizer = torch.optim.SGD(network.parameters(), lr=0.001)
    for _ in range(3):
        optimizer.zero_grad()
        x = ME.SparseTensor(coordinates[:, [1, 2, 3, 1]].double().sin(), coordinates, device=device)
        (ranks * network(x).F.square().sum()).backward()
        optimizer.step()


CLOUDS = [cloud(0, 40)[:, 1:], cloud(1, 90)[:, 1:]]
NORMS = [ME.MinkowskiInstanceNorm, ME.MinkowskiBatchNorm]


def train_rank(rank, folder, device):
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    torch.distributed.init_process_group("gloo", f"file://{folder}/store", rank=rank, world_size=2)
    for norm in NORMS:
        network = ME.MinkowskiSyncBatchNorm.convert_sync_batchnorm(network_with(norm).to(device))
        train(torch.nn.parallel.DistributedDataParallel(network), [CLOUDS[rank]], device, 2)
        torch.save(network.state_dict(), folder / f"{norm.__name__}{rank}.pt")
    torch.distributed.destroy_process_group()


def test_two_ranks_train_as_one_process_does(device, tmp_path):
    torch.multiprocessing.spawn(train_rank, (tmp_path, device), nprocs=2)
    for norm in NORMS:
        alone = network_with(norm).to(device)
        train(alone, CLOUDS, device, 1)
        for rank in range(2):
            shared = torch.load(tmp_path / f"{norm.__name__}{rank}.pt")
            assert shared.keys() == alone.state_dict().keys()
            for name, expected in alone.state_dict().items():
                assert_close(shared[name], expected, 1e-9)


def test_alone_a_synchronised_norm_is_a_plain_one():
    network = torch.nn.Sequential(voxweld.nn.BatchNorm(4))
    x = voxweld.SparseTensor(torch.tensor(cloud(0)).float(), cloud(0))
    expected = network(x).features
    converted = voxweld.nn.convert_sync_batch_norm(network)
    assert isinstance(converted[0], voxweld.nn.SyncBatchNorm)
    assert torch.equal(converted(x).features, expected)
