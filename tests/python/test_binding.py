"""The binding against the headers, and what holds for every call."""

import ctypes
import importlib.util
import logging
import multiprocessing
import os
import re
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import voxweld
from support import ROOT, cloud, run_code, run_python
from voxweld import _api as api

# What Python's users have other ways to do, or no need of.
LEFT_TO_C = re.compile(
    r"""vw_(
    bundle|module|kernel|texture|launch|compile|points|raster_(read|write|grid)|series|overlay
    |diagnose|allocate|fill|download|free_after|set_default_memory|memory_reset_peak|set_log
    |last_error|built_with_cuda|has_gpu|gpu_count$|is_device_name|device_list_(next|reason)
    |context_(device|description|get_info)|stream_(create|destroy|handle|wait$)
    |event_(wait|is_reached|seconds)|tensor_(image|packed)|pose_|trajectory_(create|append|at)
    |folder_prepare|file_write|intrinsics_read|fusion_map|volume_raycast$
    |source_(open_pipe|seek|interrupt|pose)|mesh_check_name
    |coord_manager_(clear|get_stats)|sparse_union|deformation_create
    |shar(ing|ed)_|watch_|viewer_(sharing|add_mesh|add_image|clear|write|watch)|array_|.*_init$
    )""",
    re.VERBOSE,
)


def compile_and_run(folder, source, *flags):
    (folder / "check.c").write_text(source)
    subprocess.run(["cc", *flags, "check.c", "-o", "check"], cwd=folder, check=True)
    return subprocess.run(folder / "check", capture_output=True, text=True, check=True).stdout


def test_the_declarations_are_those_of_the_headers():
    pytest.importorskip("pycparser")
    assert run_python(ROOT / "python/generate_api.py") == Path(api.__file__).read_text()


def test_each_struct_is_laid_out_as_in_c(tmp_path):
    expected = {}
    for name, struct in vars(api).items():
        if name.startswith("vw_") and isinstance(struct, type):
            expected[f"sizeof({name})"] = ctypes.sizeof(struct)
            for field, _ in struct._fields_:
                expected[f"offsetof({name}, {field})"] = getattr(struct, field).offset
    lines = "".join(f'printf("%zu\\n", {expression});\n' for expression in expected)
    source = f"#include <stdio.h>\n#include <voxweld/voxweld.h>\nint main(void) {{ {lines} }}"
    printed = compile_and_run(tmp_path, source, f"-I{ROOT}/include")
    assert len(expected) > 200
    assert dict(zip(expected, map(int, printed.split()), strict=True)) == expected


def test_each_function_is_bound_or_knowingly_left():
    sources = (ROOT / "python/voxweld").rglob("*.py")
    used = set(re.findall(r"api\.(vw_\w+)", "".join(path.read_text() for path in sources)))
    functions = {name for name, value in vars(api).items() if hasattr(value, "argtypes")}
    assert used <= vars(api).keys()
    assert not {name for name in functions - used if not LEFT_TO_C.match(name)}


def test_our_dlpack_is_pytorchs(tmp_path):
    torch = importlib.util.find_spec("torch")
    header = torch and Path(torch.origin).parent / "include/ATen/dlpack.h"
    if not header or "DLManagedTensorVersioned" not in header.read_text():
        pytest.skip("there is no header of DLPack 1")
    fields = {
        ("dl_tensor", "DLTensor"): "data device_type=device.device_type rank=ndim shape strides "
        "device_id=device.device_id code=dtype.code bits=dtype.bits lanes=dtype.lanes byte_offset",
        ("dl_legacy", "DLManagedTensor"): "tensor=dl_tensor owner=manager_ctx deleter",
        ("dl_versioned", "struct DLManagedTensorVersioned"): "major=version.major flags deleter "
        "minor=version.minor owner=manager_ctx tensor=dl_tensor",
    }
    if "DLPackExchangeAPIHeader" in header.read_text():
        exchange = "major=header.version.major view=dltensor_from_py_object_no_sync"
        fields["dl_exchange", "DLPackExchangeAPI"] = exchange
    names = ["CPU", "CUDA", "CUDAHost", "CUDAManaged", "Int", "UInt", "Float", "Bfloat"]
    pairs = [
        (f"(int)DL_{re.sub('CUDA(?=.)', 'CUDA_', name).upper()}", f"kDL{name}") for name in names
    ]
    for (ours, theirs), listed in fields.items():
        pairs.append((f"sizeof({ours})", f"sizeof({theirs})"))
        for field in (item.split("=") for item in listed.split()):
            pairs.append((f"offsetof({ours}, {field[0]})", f"offsetof({theirs}, {field[-1]})"))
    lines = "".join(f'printf("%d", {a} == {b});\n' for a, b in pairs)
    includes = f'#include <stdio.h>\n#include "{header}"\n#include "dlpack_types.h"\n'
    source = f"{includes}int main(void) {{ {lines} }}"
    assert compile_and_run(tmp_path, source, f"-I{ROOT}/python/native") == "1" * len(pairs)


def test_importing_starts_no_driver_no_thread_and_no_framework():
    printed = run_code("""
        import os, sys, numpy
        before = len(os.listdir("/proc/self/task"))
        import voxweld
        voxweld.compat.install()
        print(len(os.listdir("/proc/self/task")) - before)
        voxweld.gpu_count(), voxweld.devices(gpus=False)
        voxweld.SparseTensor([[1.0]], [[0, 0]]).convolve(numpy.ones((3, 1, 1)))
        print("libcuda" in open("/proc/self/maps").read(), "torch" in sys.modules)
    """)
    assert printed.split() == ["0", "False", "False"]


def test_devices_start_with_the_cpu():
    cpu, *gpus = voxweld.devices()
    assert (str(cpu), cpu.type, cpu.architecture) == ("cpu", "cpu", None)
    assert [gpu.name for gpu in gpus] == [f"cuda:{i}" for i in range(voxweld.gpu_count())]


def test_errors_have_the_librarys_message_and_a_usual_base(tmp_path):
    camera = voxweld.Camera(64, 48, 50, 50, 32, 24)
    with pytest.raises(ValueError, match="voxel_size"):
        voxweld.Fusion(camera, voxel_size=-1, device="cpu")
    with pytest.raises(voxweld.UnavailableError, match="cuda:99"):
        voxweld.Fusion(camera, device="cuda:99")
    with pytest.raises(OSError, match="absent.ply"):
        voxweld.Mesh.read(tmp_path / "absent.ply")
    (tmp_path / "bad.ply").write_text("solid")
    with pytest.raises(voxweld.FormatError, match="bad.ply"):
        voxweld.Mesh.read(tmp_path / "bad.ply")
    with pytest.raises(voxweld.ArgumentError, match="null character"):
        voxweld.Mesh.read("a\0b")


def test_no_integer_wraps_round():
    with pytest.raises(voxweld.ArgumentError, match="out of range"):
        voxweld.WarpSpace([2**32 + 2])
    with pytest.raises(voxweld.ArgumentError, match="out of range"):
        voxweld.Simulation(2**32 + 1)
    sites = voxweld.CoordinateManager().insert(cloud(0)).output
    with pytest.raises(voxweld.ArgumentError, match="out of range"):
        sites.strided(2**32 + 2)
    with pytest.raises(voxweld.ArgumentError, match="out of range"):
        voxweld.Camera(4, 4, 1, 1, 2, 2).resized(2**32 + 16, 12)


def test_the_librarys_log_is_pythons(tmp_path, caplog):
    (tmp_path / "path.txt").write_text("0 0 0 0 0 0 0 1\n1 nan 0 0 0 0 0 1\n")
    with caplog.at_level(logging.WARNING, "voxweld"):
        path = voxweld.Trajectory.read(tmp_path / "path.txt")
    assert np.isnan(path.poses[1, 0, 3])
    assert [record.levelname for record in caplog.records] == ["WARNING"]


def test_other_threads_run_during_a_call_and_ctrl_c_ends_it(tmp_path):
    """No Python code runs on this thread between the call's start and the interrupt."""

    def interrupt():
        while not any(tmp_path.rglob("*.png")):
            time.sleep(0.001)
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with none
    thread = threading.Thread(target=interrupt, daemon=True)
    thread.start()
    with pytest.raises(KeyboardInterrupt):
        voxweld.Simulation(100_000, width=160, height=120).write(tmp_path)
    thread.join()
    assert not (tmp_path / "depth.txt").exists()


def test_threads_share_a_context():
    kernel = np.random.default_rng(0).normal(size=(27, 4, 4))

    def work(seed):
        points = cloud(seed, 500, 12)
        return voxweld.SparseTensor(points.astype(float), points).convolve(kernel).features

    with ThreadPoolExecutor(4) as pool:
        for seed, result in enumerate(pool.map(work, range(60))):
            np.testing.assert_array_equal(result, work(seed))


def test_ctrl_c_at_any_moment_is_raised_and_leaves_all_in_order():
    printed = run_code("""
        import random, signal, numpy, voxweld
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGALRM, lambda *_: signal.raise_signal(signal.SIGINT))
        kernel = numpy.ones((3, 1, 1))
        random.seed(0)
        for _ in range(2000):
            try:
                signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-5, 3e-4))
                for _ in range(100_000):
                    voxweld.SparseTensor([[1.0]], [[0, 0]]).convolve(kernel)
                raise SystemExit("an interrupt was lost")
            except KeyboardInterrupt:
                pass
        print(voxweld.SparseTensor([[1.0]], [[0, 0]]).convolve(kernel).features.item())
    """)
    assert printed == "1.0\n"


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_waits_for_another_threads_operation():
    points = cloud(0, 20_000, 40)
    x, stop = voxweld.SparseTensor(np.ones((len(points), 32)), points), threading.Event()

    def keep_busy():
        while not stop.is_set():
            x.convolve(np.ones((27, 32, 32)))

    with ThreadPoolExecutor(1) as pool:
        pool.submit(keep_busy)
        try:
            for _ in range(5):
                child = multiprocessing.get_context("fork").Process(target=x.global_pool)
                child.start()
                child.join()
                assert child.exitcode == 0
        finally:
            stop.set()
