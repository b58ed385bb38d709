"""What `cmake --install` leaves, used from outside the checkout."""

import os
import re
import shlex
import shutil

import pytest

from support import ROOT, output_of
from voxweld import _api as api

PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(user C)
find_package(voxweld 1.0 REQUIRED)
add_executable(fuse fuse.c)
target_link_libraries(fuse PRIVATE voxweld::voxweld)
"""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """It is moved afterwards, as a package's files are."""
    folder = tmp_path_factory.mktemp("install")
    output_of("cmake", "--install", ROOT / "build", "--prefix", folder / "staged")
    return (folder / "staged").rename(folder / "moved here")


@pytest.fixture
def library(prefix):
    return next(prefix.rglob("libvoxweld.so"))


def assert_it_fuses(program, prefix, folder, **options):
    output_of(prefix / "bin/voxweld", "simulate", "-o", folder / "room", "--frames", "3")
    assert (
        len(output_of(program, folder / "room", folder / "room.ply", **options).splitlines()) == 3
    )
    assert (folder / "room.ply").stat().st_size > 100_000


def test_find_package(prefix, tmp_path):
    shutil.copy(ROOT / "examples/fuse.c", tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    output_of("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    output_of("cmake", "--build", "build", cwd=tmp_path)
    assert_it_fuses(tmp_path / "build/fuse", prefix, tmp_path)


def test_pkg_config(prefix, library, tmp_path):
    paths = {"PKG_CONFIG_PATH": library.parent / "pkgconfig", "LD_LIBRARY_PATH": library.parent}
    env = {**os.environ, **paths}
    flags = shlex.split(output_of("pkg-config", "--cflags", "--libs", "voxweld", env=env))
    output_of("cc", ROOT / "examples/fuse.c", *flags, "-o", tmp_path / "fuse")
    assert_it_fuses(tmp_path / "fuse", prefix, tmp_path, env=env)


def test_the_library_exports_the_headers_functions_and_no_other(library):
    declared = {name for name, value in vars(api).items() if hasattr(value, "argtypes")}
    exported = output_of("nm", "--dynamic", "--defined-only", library).split()[2::3]
    assert set(exported) == declared


def test_the_soname_stays(library):
    assert re.search(r"SONAME.*\[libvoxweld\.so\.1\]", output_of("readelf", "--dynamic", library))


@pytest.mark.parametrize(
    "compiler", ["cc -xc -std=c11 -Wpedantic", "c++ -xc++ -std=c++11"], ids=["c", "c++"]
)
def test_each_header_stands_alone(prefix, compiler):
    if not shutil.which(compiler.split()[0]):
        pytest.skip("there is no such compiler")
    flags = ["-Wall", "-Wextra", "-Werror", "-fsyntax-only", f"-I{prefix}/include", "-"]
    for header in (prefix / "include/voxweld").iterdir():
        output_of(*compiler.split(), *flags, input=f"#include <voxweld/{header.name}>\n")
