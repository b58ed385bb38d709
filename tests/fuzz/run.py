"""Seeds libFuzzer's targets and runs them. A finding stays in build-fuzz/findings.

    cmake --preset fuzz && cmake --build build-fuzz --target fuzz
    PYTHONPATH=build/python build/venv/bin/python tests/fuzz/run.py [--seconds 600] [TARGET...]

Without --seconds, each makes a fixed number of runs from a fixed seed.
"""

import argparse
import ctypes
import gzip
import io
import os
import struct
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

import voxweld

BUILD = Path(__file__).resolve().parents[2] / "build-fuzz"
MATRIX = "1 0 0 0.1\n0 1 0 0\n0 0 1 0\n0 0 0 1\n"
PLY = (
    "ply\nformat {} 1.0\ncomment x\nelement vertex 3\nproperty float x\nproperty float y\n"
    "property double z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n"
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
)


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def picture(kind, dtype="u1", channels=(3,)):
    image, exif = Image.fromarray(np.ones((3, 4, *channels), dtype)), Image.Exif()
    exif[0x112] = 6  # the orientation
    image.save(file := io.BytesIO(), kind, exif=exif)
    return file.getvalue()


def nifti():
    header = bytearray(352)
    struct.pack_into(
        "<i36x8h14x2h2x8ff", header, 0, 348, 3, 2, 2, 2, 1, 1, 1, 1, 4, 16, *[1] * 8, 352
    )
    struct.pack_into("<2h24x12f16x4s", header, 252, 1, 1, *np.eye(3, 4).ravel(), b"n+1")
    return bytes(header) + bytes(16)


def saved_volumes(scratch):
    """Whole files. The voxels are large, so that there are few blocks."""
    camera = voxweld.Camera(16, 16, 14, 14, 7.5, 7.5)
    rows, columns = np.abs(np.mgrid[-8:8, -8:8])
    depth = (1000 + 20 * columns + 10 * rows).astype("u2")
    options = {"voxel_size": 0.15, "bounds": [[0, 0, 0], [1, 1, 2]], "device": "cpu"}
    path = scratch / "seed.vwvol"
    for settings in ({"fast": True}, {}, {"continue_from": path}):
        fusion = voxweld.Fusion(camera, None if settings else camera, **options, **settings)
        for step in range(3):
            pose = np.eye(4)
            pose[0, 3] = 0.3 * step
            color = None if settings else (9 * rows + 7 * columns + 9).astype("u1")
            fusion.push(depth, color, pose)
            fusion.push(depth, color)
        fusion.checkpoint(path, "notes")
        yield path.read_bytes()


def content_of(archive):
    (size,), packed = struct.unpack("<Q", archive[-12:-4]), archive[12:-12]
    content = ctypes.create_string_buffer(size)
    sizes = ctypes.c_size_t(size), ctypes.c_size_t(len(packed))
    assert ctypes.CDLL("libzstd.so.1").ZSTD_decompress(content, sizes[0], packed, sizes[1]) == size
    return content.raw


def make_seeds(scratch):
    arrays = [npy(np.ones((2, 3), "f4")), npy(np.asfortranarray(np.ones((2, 3, 2), ">i2")))]
    tables = ["x;y;z\n1,5;2;3\n4;5;6\n", '# t\nlabel,"a b",c\nup,1,2\ndown,NA,4e1\n', "1\t2 3\n"]
    tables = [text.encode() for text in tables] + [tables[0].encode("utf-16")]
    frame = "P2 2 2 9000 900 1000 1100 0"
    voxweld.Deformation.random((9, 9), boxes=2, seed=0).write(scratch / "seed.vwarp")
    volumes = list(saved_volumes(scratch))
    binary = PLY.format("binary_big_endian").encode() + bytes(57) + struct.pack(">B3i", 3, 0, 1, 2)
    return {
        "archive": volumes[:1],
        "array": [
            bytes([kind]) + data for kind, data in enumerate([arrays[1], bytes(80), bytes(8)])
        ],
        "calibration": [
            "5 0 3\n0 5 2\n0 0 1\n0.1 0 0 0",
            "fx,fy,cx,cy\n5,5,3,2",
            "camera_matrix: !!x\n  data: [5, 0, 3, 0, 5, 2, 0, 0, 1]\n"
            "Camera.k1 = 0.1\ndepth_scale: 1",
            '{"color": [{"K": [[5, 0, 3], [0, 5, 2], [0, 0, 1]], "w": "6", "D": [0, 0, 0, 0]}]}',
            npy(np.eye(3)),
        ],
        "image": [
            *arrays,
            frame,
            b"P5 #\n2 1 999\r\n\1\2\3\4",
            b"PF 1 2 -1.0\n" + bytes(24),
            picture("PNG", "u2", ()),
            picture("JPEG"),
        ],
        "ply": [
            PLY.format("ascii") + "0 1 0 1 2 3\n" * 3 + "3 0 1 2\n",
            binary,
            gzip.compress(binary),
        ],
        "points": [b"\2" + data for data in tables + arrays],
        "poses": [
            "# time x y z qx qy qz qw\n1 0 0 0 0 0 0 1\n1.1 inf 0 0 0 0 0 1\n",
            "0 0 1\n" + MATRIX,
            MATRIX * 2,
            MATRIX.replace("\n", ","),
            npy(np.eye(4)[None]),
        ],
        "raster": [nifti(), gzip.compress(nifti()), picture("JPEG"), picture("PNG"), *arrays],
        "recording": [
            f"depth/1.pgm\n{frame}\fdepth/02.pgm\n{frame}\frgb/1.ppm\nP3 1 1 9 1 2 3\f"
            f"pose/1.txt\n{MATRIX}\fpose/2.txt\n{MATRIX.replace('0.1', '0')}\f"
            "K.txt\n2 2 1 1 .1 0 0 0",
            f"depth.txt\n2 a b.pgm\n1 a b.pgm\fa b.pgm\n{frame}\frgb.txt\n1 a b.pgm\f"
            "groundtruth.txt\n1 0 0 0 0 0 0 1",
            f"associations.txt\n1 1.5.pgm 1 1.5.pgm\f1.5.pgm\n{frame}\f"
            f"trajectory.log\n0 0 1\n{MATRIX}",
        ],
        "series": [bytes([kind]) + data for kind in (0, 1) for data in tables + arrays],
        "stream": [bytes([kind, kind, 3, 2, 1, kind]) + bytes(range(90)) for kind in range(5)],
        "system": ["0::/\n", "4:cpu,cpuacct:/a\n", "200000 100000\n", bytes(40)],
        "volume": [bytes([kind]) + content_of(data) for kind in (0, 1) for data in volumes],
        "warp": [(scratch / "seed.vwarp").read_bytes()[8:-8]],
    }


def fuzz(name, seeds, seconds, scratch):
    corpus, files = scratch / name / "corpus", scratch / name / "files"
    for folder in (corpus, files, BUILD / "findings"):
        folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed.encode() if isinstance(seed, str) else seed)
    runs = 300 if name == "volume" else 10000
    extent = [f"-max_total_time={seconds}"] if seconds else [f"-runs={runs}", "-seed=1"]
    limits = ["-timeout=20", "-malloc_limit_mb=2048", "-rss_limit_mb=4096"]
    result = subprocess.run(
        [
            BUILD / "tests/fuzz/fuzz",
            corpus,
            f"-artifact_prefix={BUILD}/findings/{name}-",
            *extent,
            *limits,
        ],
        env={
            **os.environ,
            "VOXWELD_FUZZ": name,
            "VOXWELD_FUZZ_DIR": str(files),
            "VOXWELD_SIMD": "portable",
        },
        stderr=subprocess.PIPE,
        errors="replace",
    )
    lines = result.stderr.splitlines()
    summary = lines[-45:] if result.returncode else [line for line in lines if "DONE" in line]
    print(f"{name}:", "\n".join(summary), flush=True)
    return result.returncode == 0


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("targets", nargs="*")
    parser.add_argument("--seconds", type=int, default=0, help="for each target")
    arguments = parser.parse_args()
    memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None  # where files need no disk
    with (
        tempfile.TemporaryDirectory(dir=memory) as folder,
        ThreadPoolExecutor(os.cpu_count()) as pool,
    ):
        seeds = make_seeds(Path(folder))
        jobs = [
            pool.submit(fuzz, name, seeds[name], arguments.seconds, Path(folder))
            for name in arguments.targets or seeds
        ]
        return 0 if all([job.result() for job in jobs]) else 1


if __name__ == "__main__":
    sys.exit(main())
