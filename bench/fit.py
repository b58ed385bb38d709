"""`voxweld register` beside elastix, and `voxweld align` beside tslearn's DTW averages.

All run with their default settings. Times leave out reading and writing files.
"""

import argparse
import importlib
import importlib.util
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

SECTIONS = "Izd2-29-041-w35_HE", "Izd2-29-041-w35_proSPC"


def voxweld(command: Path, device: str, *arguments: Path | str) -> dict[str, Any] | None:
    """The report of a second run, when kernels are cached. None if the device is missing."""
    with tempfile.TemporaryDirectory() as folder:
        whole = [command, *arguments, "-o", folder, "--device", device, "--quiet"]
        for _ in range(2):
            if subprocess.run(whole, capture_output=True, check=device == "cpu").returncode:
                return None
        report: dict[str, Any] = json.loads(Path(folder, "report.json").read_text())
        return report


def elastix(stems: list[Path]) -> tuple[float, float]:
    """The median landmark error and the seconds, with its affine and B-spline parameter maps."""
    itk: Any = importlib.import_module("itk")
    np: Any = importlib.import_module("numpy")
    greys = [itk.array_from_image(itk.imread(f"{stem}.jpg")).mean(2, "float32") for stem in stems]
    fixed, moving = (itk.image_from_array(grey) for grey in greys)
    stages = itk.ParameterObject.New()
    for name in ("affine", "bspline"):
        stages.AddParameterMap(stages.GetDefaultParameterMap(name))
    method = itk.ElastixRegistrationMethod.New(fixed, moving, parameter_object=stages)
    start = time.perf_counter()
    method.Update()
    seconds = time.perf_counter() - start
    transform = method.GetCombinationTransform()
    points, truth = (np.loadtxt(f"{stem}.csv", delimiter=",", skiprows=1)[:, 1:] for stem in stems)
    moved = np.array([tuple(transform.TransformPoint(point.tolist())) for point in points])
    return float(np.median(np.linalg.norm(moved - truth, axis=1))), seconds


def dtw_centroids(train_path: Path, test_path: Path) -> tuple[float, float]:
    """The accuracy and the seconds of the nearest DBA average, by DTW."""
    np: Any = importlib.import_module("numpy")
    average = importlib.import_module("tslearn.barycenters").dtw_barycenter_averaging
    distances = importlib.import_module("tslearn.metrics").cdist_dtw
    train, test = np.loadtxt(train_path), np.loadtxt(test_path)
    labels = np.unique(train[:, 0])
    distances(average(train[:2, 1:])[None], train[:1, 1:])  # compiles them
    start = time.perf_counter()
    averages = np.array([average(train[train[:, 0] == label, 1:]) for label in labels])
    predicted = labels[distances(test[:, 1:], averages).argmin(1)]
    return float((predicted == test[:, 0]).mean()), time.perf_counter() - start


def print_row(name: str, score: float, seconds: float) -> None:
    print(f"  {name:16}{score:8.3f}{seconds:9.2f} s")


def print_ours(command: Path, score: str, *arguments: Path | str) -> None:
    for device in ("cpu", "cuda"):
        if report := voxweld(command, device, *arguments):
            print_row(f"voxweld, {device}", report[score], report["compute_seconds"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with registration/ and ucr/")
    parser.add_argument("--command", type=Path, default=Path("build/voxweld"))
    options = parser.parse_args()
    if not (options.data / "ucr").is_dir():
        print("Skipping registration and alignment: set VOXWELD_TEST_DATA.")
        return 0

    fixed, moving = stems = [options.data / "registration" / name for name in SECTIONS]
    print("Histology: median landmark error, in pixels")
    images = f"{fixed}.jpg", f"{moving}.jpg"
    landmarks = "--fixed-points", f"{fixed}.csv", "--moving-points", f"{moving}.csv"
    print_ours(options.command, "landmark_error", "register", *images, *landmarks)
    if importlib.util.find_spec("itk"):
        print_row("elastix", *elastix(stems))
    for train in sorted(options.data.glob("ucr/*_TRAIN.tsv")):
        test = train.with_name(train.name.replace("_TRAIN", "_TEST"))
        print(f"{train.name.removesuffix('_TRAIN.tsv')}: accuracy")
        print_ours(options.command, "accuracy", "align", train, "--test", test)
        if importlib.util.find_spec("tslearn"):
            print_row("tslearn", *dtw_centroids(train, test))
    return 0


if __name__ == "__main__":
    sys.exit(main())
