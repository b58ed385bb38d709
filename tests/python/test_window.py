"""Real windows on a virtual display, driven by its pointer and keyboard."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import voxweld
from pictures import (
    BLUE,
    COMMAND,
    GREEN,
    RED,
    colored,
    cube,
    drawn,
    extent,
    focal,
    run_command,
)

Xlib = pytest.importorskip("Xlib")
from Xlib import XK, X, display, protocol  # noqa: E402
from Xlib.ext import xtest  # noqa: E402

PATIENCE = 60  # seconds; a test that passes does not wait that long
LEFT, RIGHT, WHEEL_UP = 1, 3, 4


@pytest.fixture(scope="module")
def screen():
    if not shutil.which("Xvfb"):
        pytest.skip("there is no Xvfb")
    reader, writer = os.pipe()
    command = ["Xvfb", "-displayfd", str(writer), "-screen", "0", "800x600x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, pass_fds=[writer], stderr=subprocess.DEVNULL) as server:
        os.close(writer)
        with os.fdopen(reader) as number:
            name = ":" + number.readline().strip()
        try:
            with contextlib.closing(display.Display(name)) as connection:
                yield connection
        finally:
            server.terminate()


def eventually(find):
    deadline = time.monotonic() + PATIENCE
    while (found := find()) is None or found is False:
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.02)
    return found


class Window:
    def __init__(self, screen, process):
        self.screen, self.process = screen, process
        self.window = eventually(self._find)
        self.window.configure(x=0, y=0)
        self.window.set_input_focus(X.RevertToParent, X.CurrentTime)
        self.move(200, 200)

    def _find(self):
        assert self.process.poll() is None, self.process.stderr.read()
        for child in self.screen.screen().root.query_tree().children:
            with contextlib.suppress(Xlib.error.BadWindow):
                if child.get_attributes().map_state == X.IsViewable:
                    return child
        return None

    def _send(self, *event, **place):
        xtest.fake_input(self.screen, *event, **place)
        self.screen.sync()

    def move(self, x, y):
        self._send(X.MotionNotify, x=x, y=y)

    def drag(self, button, right, down):
        self.move(200, 200)
        self._send(X.ButtonPress, button)
        self.move(200 + right, 200 + down)
        self._send(X.ButtonRelease, button)

    def press(self, name):
        code = self.screen.keysym_to_keycode(XK.string_to_keysym(name))
        self._send(X.KeyPress, code)
        self._send(X.KeyRelease, code)

    def resize(self, width, height):
        self.window.configure(width=width, height=height)
        self.screen.sync()

    def close(self):
        """As a window manager's button does."""
        atom = self.screen.intern_atom
        data = (32, [atom("WM_DELETE_WINDOW"), X.CurrentTime, 0, 0, 0])
        message = protocol.event.ClientMessage(
            window=self.window, client_type=atom("WM_PROTOCOLS"), data=data
        )
        self.window.send_event(message)
        self.screen.flush()

    def ends_with(self, status):
        messages = self.process.communicate(timeout=PATIENCE)[1]
        assert self.process.returncode == status, messages
        return messages

    def picture(self):
        size = self.window.get_geometry()
        raw = self.window.get_image(0, 0, size.width, size.height, X.ZPixmap, 0xFFFFFFFF).data
        return np.frombuffer(raw, np.uint8).reshape(size.height, size.width, 4)[..., 2::-1]

    def shows(self, is_wanted):
        return eventually(lambda: picture if is_wanted(picture := self.picture()) else None)

    def shows_face(self, channel, edges):
        def is_there(picture):
            face = colored(picture, channel)
            return face.any() and np.allclose(extent(face), edges, atol=1.5)

        return self.shows(is_there)

    def settles(self, part):
        """Waits until that part of the picture has stood still for a second."""

        def find():
            before = self.picture()[part]
            time.sleep(1)
            return before if np.array_equal(before, self.picture()[part]) else None

        return eventually(find)


@pytest.fixture
def start(screen, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    environment = {**os.environ, "DISPLAY": screen.get_display_name()}
    environment.pop("WAYLAND_DISPLAY", None)
    processes = []

    def start_one(*command):
        words = list(map(str, command))
        processes.append(
            subprocess.Popen(words, env=environment, stderr=subprocess.PIPE, text=True)
        )
        return Window(screen, processes[-1])

    yield start_one
    for process in processes:
        process.kill()
        process.communicate()


def square(width, height, distance, right=0, down=0):
    """The edges of the cube's near face."""
    half = focal(height) / (distance - 1)
    return np.array([-half, -half, half, half]) + 2 * [width / 2 + right, height / 2 + down]


def test_the_mouse_the_keys_a_resize_and_the_close_button(start):
    cube().write("cube.ply")
    window = start(COMMAND, "view", "cube.ply", "--size=500x400", "--eye=0,-8,0", "--up=z")
    first = window.shows_face(GREEN, square(500, 400, 8))
    assert (first[:25, 330:] > 200).all(axis=-1).sum() > 50  # the frame rate

    window.drag(WHEEL_UP, 0, 0)
    window.shows_face(GREEN, square(500, 400, 8 * 0.88))
    window.drag(LEFT, -200, 0)  # half the height is a quarter turn
    window.shows_face(RED, square(500, 400, 8 * 0.88))
    window.drag(LEFT, 0, 200)
    window.shows_face(BLUE, square(500, 400, 8 * 0.88))
    window.resize(640, 300)
    window.shows_face(BLUE, square(640, 300, 8 * 0.88))
    window.drag(RIGHT, 30, -20)
    nearer = 8 * 0.88 / (8 * 0.88 - 1)  # than the centre, which keeps up with the pointer
    window.shows_face(BLUE, square(640, 300, 8 * 0.88, 30 * nearer, -20 * nearer))

    window.press("n")
    window.shows(lambda picture: np.allclose(picture[130, 350], (128, 128, 255), atol=2))
    window.press("s")
    window.shows(lambda picture: np.ptp(picture[130, 350]) < 20 and picture[130, 350, 0] > 150)
    window.press("c")
    window.press("f")
    window.shows(lambda picture: colored(picture, BLUE)[[20, 280], 320].all())
    assert not drawn(window.picture()[:200, :150]).any()
    window.press("h")
    window.shows(lambda picture: (picture[:200, :150] > 200).all(axis=-1).sum() > 300)
    window.close()
    window.ends_with(0)


def test_a_warp_plays_pauses_and_steps(start):
    voxweld.Deformation.random((100, 100), strength=0.1, seed=0).write("a.vwarp")
    window = start(COMMAND, "view", "a.vwarp", "--size=400x300")
    grid = np.s_[40:260]
    first = window.shows(lambda picture: (picture[grid][..., BLUE] > 200).any())[grid]
    window.shows(lambda picture: not np.array_equal(picture[grid], first))
    window.press("space")
    paused = window.settles(grid)
    window.press("period")
    window.shows(lambda picture: not np.array_equal(picture[grid], paused))
    window.settles(grid)
    window.press("Escape")
    window.ends_with(0)


def report():
    with contextlib.suppress(FileNotFoundError), open("scan/report.json") as file:
        return json.load(file)
    return None


def start_scan(start, frames):
    """The frames are one image over and over, which takes no time to make."""
    run_command("simulate", "room", "--frames", 1, "--size", "160x120")
    image = os.listdir("room/depth")[0]
    with open("room/depth.txt", "w") as listing:
        listing.writelines(f"{i} depth/{image}\n" for i in range(frames))
    window = start(COMMAND, "fuse", "room", "-o", "scan", "--no-color", "--view", "--size=600x360")
    window.shows(lambda picture: (picture[60:300, 200:] > 100).mean() > 0.2)
    return window


CAPTION, MODEL = np.s_[335:, 160:], np.s_[40:320, 160:]


def test_a_scan_pauses_resets_and_steps_and_closing_keeps_what_there_is(start):
    window = start_scan(start, 100000)
    window.press("space")
    window.press("r")
    window.press("period")  # before the reset has been carried out
    caption = window.settles(CAPTION)
    window.press("period")
    window.shows(lambda picture: not np.array_equal(picture[CAPTION], caption))
    window.settles(CAPTION)
    assert report() is None
    window.close()
    assert "closed; stopping after 3 of" in window.ends_with(0)
    assert (report()["frames"], report()["complete"]) == (3, False)
    assert len(voxweld.Mesh.read("scan/mesh.ply").triangles) > 1000


def test_a_finished_scan_is_written_and_can_be_looked_round(start):
    window = start_scan(start, 5)
    assert eventually(report)["complete"]
    model = window.settles(MODEL)
    window.drag(LEFT, 60, 0)
    window.shows(lambda picture: (picture[MODEL] != model).mean() > 0.1)
    window.resize(700, 420)
    window.shows(lambda picture: drawn(picture[380:, :150]).all())
    window.press("space")
    window.press("r")  # a second pass, which stays at its first frame
    window.settles(CAPTION)
    window.press("q")
    window.ends_with(0)
    assert (report()["frames"], report()["complete"]) == (5, True)


PROGRAM = """
import ctypes, numpy as np, voxweld
from voxweld import _api as api
earlier = ctypes.c_void_p()  # leaves an EGL context current, as a caller's library might
api.vw_viewer_open(api.vw_viewer_options(headless=True), earlier)
np.save("picture.npy", voxweld.view(voxweld.Mesh.read("cube.ply"), size=(400, 300), eye=(0, -8, 0)))
api.vw_viewer_draw(earlier)
"""


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_python_shows_a_window_and_returns_its_picture(start, is_interrupted):
    cube().write("cube.ply")
    window = start(sys.executable, "-c", PROGRAM)
    window.shows_face(GREEN, square(400, 300, 8))
    if is_interrupted:
        window.process.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in window.ends_with(-signal.SIGINT)
        return
    window.press("q")
    window.ends_with(0)
    face = colored(np.load("picture.npy"), GREEN)
    np.testing.assert_allclose(extent(face), square(400, 300, 8), atol=1.5)
