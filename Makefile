# The front door to CMake.
#   make         builds build/voxweld, and installs nothing
#   make demo    simulates a room, fuses it, and prints accuracy and speed
#   make install puts the library, its headers and the command below PREFIX
#   make test    runs the quick tests, of C and of Python
#   make bench   times each part beside its peers
#   make torch   fetches PyTorch and JAX into build/venv, so that `make test` covers them too
#   make deps    installs the packages that a fresh Debian or Ubuntu lacks
#   make nvrtc   fetches NVIDIA's run-time compiler into build/, where the command finds it

JOBS ?= $(shell nproc)
BUILD = MAKEFLAGS=--no-print-directory cmake --build build --parallel $(JOBS)
PACKAGES = gcc libc6-dev $(if $(shell command -v cmake),,cmake) libpng-dev libjpeg-dev \
           libjansson-dev libzstd-dev libcmocka-dev $(OPENGL)
# Opened at run time, by the viewer alone. Mesa draws where there is no graphics driver.
OPENGL = libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri libglfw3
PREFIX ?= /usr/local
VENV = build/venv
PYTHON = PYTHONPATH="$(CURDIR)/build/python" $(VENV)/bin/python
RECORDINGS ?= build/room $(wildcard $(addprefix $(VOXWELD_TEST_DATA)/rgbd/, \
              rgbd_dataset_freiburg1_xyz 7scenes_redkitchen))
CLOUDS ?= $(VOXWELD_TEST_DATA)/sparse/clouds
WARP_DATA ?= $(VOXWELD_TEST_DATA)/warp

.PHONY: all bench clean demo deps install nvrtc test tests-build torch
.NOTPARALLEL:

all:
	@cmake --preset default --log-level=WARNING >/dev/null
	@$(BUILD) --target voxweld voxweld_cli example_fuse example_kernel example_monotone \
	    example_pixels example_points example_sparse

install: all
	cmake --install build --prefix "$(PREFIX)"

deps:
	@scripts/install-packages $(PACKAGES)

$(VENV)/requirements.txt: tests/python/requirements.txt
	@scripts/install-packages python3-dev python3-venv
	@echo "Fetching into $(VENV):" $$(cat $<)
	@python3 -m venv $(VENV)
	@$(PYTHON) -m pip install --quiet --requirement $<
	@cp $< $@

torch: $(VENV)/requirements.txt
	@echo "Fetching PyTorch and JAX (about 3 GB) into $(VENV)"
	$(PYTHON) -m pip install --quiet torch jax

tests-build: deps $(VENV)/requirements.txt
	@scripts/install-packages pkgconf xvfb libglfw3-dev libegl-dev libgl-dev
	@cmake --preset tests --log-level=WARNING -DVOXWELD_PYTHON=ON \
	    -DPython_EXECUTABLE="$(CURDIR)/$(VENV)/bin/python" >/dev/null
	@$(BUILD)

test: tests-build
	ctest --test-dir build --parallel $(JOBS) --output-on-failure --label-exclude slow
	$(PYTHON) -m pytest --quiet -m 'not slow'
	@test -d $(VENV)/lib/*/site-packages/torch || echo 'For the tests that need PyTorch: make torch'

# The one-frame run asks the command itself whether it finds a driver but no NVRTC.
demo: deps all
	build/voxweld simulate -o build/room
	@if build/voxweld fuse build/room -o build/demo --device cuda --frames :1 2>&1 | \
	    grep -q 'no NVRTC'; then $(MAKE) nvrtc || echo 'Going on without the GPU.'; fi
	build/voxweld fuse build/room -o build/demo

nvrtc:
	@echo "Fetching NVIDIA's NVRTC wheel (about 90 MB) into build/nvrtc"
	@python3 -m pip --version >/dev/null 2>&1 || scripts/install-packages python3-pip
	python3 -m pip install --quiet --no-deps --upgrade --target build/nvrtc nvidia-cuda-nvrtc-cu12

# Without the peer, for want of a network or of a wheel, our own figures are still printed.
bench: tests-build
	build/bench/bench_device
	build/bench/bench_view
	build/bench/bench_scale
	@test -f build/room/depth.txt || build/voxweld simulate -o build/room
	@build/peers/bin/python -c 'import open3d' 2>/dev/null || { \
	    echo 'Fetching open3d-cpu into build/peers'; \
	    scripts/install-packages python3-venv libusb-1.0-0 libgomp1 libgl1 libegl1; \
	    python3 -m venv build/peers && build/peers/bin/pip install --quiet open3d-cpu; } || \
	    echo 'Going on without Open3D.'
	PATH="build/peers/bin:$$PATH" python3 bench/fusion.py $(RECORDINGS)
	@build/peers/bin/python -c 'import spconv, torch' 2>/dev/null || ! test -d "$(CLOUDS)" || { \
	    echo 'Fetching spconv and PyTorch into build/peers'; \
	    build/peers/bin/pip install --quiet spconv torch; } || echo 'Going on without spconv.'
	PATH="build/peers/bin:$$PATH" python3 bench/sparse.py "$(CLOUDS)"
	@build/peers/bin/python -c 'import difw, libcpab' 2>/dev/null || { \
	    echo 'Fetching difw, libcpab and PyTorch into build/peers'; \
	    scripts/install-packages g++ python3-dev; \
	    build/peers/bin/pip install --quiet difw libcpab; } || echo 'Going on without difw and libcpab.'
	PATH="$(CURDIR)/build/peers/bin:$$PATH" python3 bench/warp.py
	! build/peers/bin/python -c 'import torch' 2>/dev/null || \
	    PYTHONPATH=build/python build/peers/bin/python bench/network.py "$(CLOUDS)"
	@build/peers/bin/python -c 'import itk, tslearn' 2>/dev/null || ! test -d "$(WARP_DATA)" || { \
	    echo 'Fetching elastix and tslearn into build/peers'; \
	    build/peers/bin/pip install --quiet itk-elastix tslearn; } || echo 'Going on without them.'
	PATH="build/peers/bin:$$PATH" python3 bench/fit.py "$(WARP_DATA)"

clean:
	rm -rf build build-*
