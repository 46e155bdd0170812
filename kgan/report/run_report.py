"""From the files of a run folder to its report."""

import json
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from kgan.errors import InputError
from kgan.files import PathLike
from kgan.metrics import Scores
from kgan.metrics.health import WARNINGS
from kgan.report.page import data_url, write_page
from kgan.report.records import NEIGHBOURS, SCORES, read_lines

REPORT = "report.html"
MOST_FRAMES = 40
MOST_POINTS = 400
LARGEST_PNG = 200_000  # bytes; a larger picture is shown as a JPEG
CHARTS = {
    "Losses": ("d_loss", "g_loss"),
    "Discriminator's scores": ("real_score", "fake_score"),
    "Discriminator's accuracy": ("d_accuracy",),
    "Gradient norms": ("d_gradient_norm", "g_gradient_norm"),
    "Diversity, against the data's": ("diversity",),
}


def write_report(folder: PathLike, model: Any = None) -> Path:
    """Writes `report.html` in a run folder, from the settings, log, samples, scores and neighbours that are there.

    The run's `model` gives the names of the classes.
    """
    folder = Path(folder).expanduser()
    try:
        settings = json.loads((folder / "settings.json").read_text(encoding="utf-8"))
        log, scores = read_lines(folder / "log.jsonl"), read_lines(folder / SCORES)
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        raise InputError(f"{folder} is not a run folder, or its settings, log or scores are damaged") from error
    scores.sort(key=lambda row: row["images_seen"])
    content = {
        "title": folder.resolve().name,
        "kimg": log[-1]["images_seen"] / 1000 if log else 0,
        "warnings": _warnings(log),
        "classes": list(model.class_names) if getattr(model, "num_classes", 0) else [],
        "frames": _frames(folder / "samples"),
        "charts": _charts(log, scored={key for row in scores for key in row}),
        "scores": _scores(scores),
        "neighbours": [
            {"image": _embedded(caption.with_suffix(".png")), "caption": caption.read_text(encoding="utf-8")}
            for caption in sorted((folder / NEIGHBOURS).glob("*.txt"))
            if caption.with_suffix(".png").exists()
        ],
        "settings": [[key, value if isinstance(value, str) else json.dumps(value)] for key, value in settings.items()],
    }
    return write_page(folder / REPORT, "report", content)


def _warnings(log: list[dict[str, Any]]) -> list[str]:
    found = []
    for key, message in WARNINGS.items():
        if times := [row["images_seen"] / 1000 for row in log if row.get(key)]:
            span = f"From {times[0]:g} kimg" + ("" if log[-1].get(key) else f" until {times[-1]:g}")
            found.append(f"{span}, {message}.")
    return found


def _frames(folder: Path) -> list[dict[str, Any]]:
    paths = sorted((path for path in folder.glob("*.png") if path.stem.isdecimal()), key=lambda path: int(path.stem))
    chosen = np.linspace(0, len(paths) - 1, min(len(paths), MOST_FRAMES)).round().astype(int)
    return [{"kimg": int(paths[index].stem) / 1000, "image": _embedded(paths[index])} for index in chosen]


def _embedded(path: Path) -> str:
    if len(png := path.read_bytes()) <= LARGEST_PNG or (image := cv2.imread(str(path))) is None:
        return data_url(png)
    return data_url(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes(), "jpeg")


def _charts(log: list[dict[str, Any]], scored: set[str]) -> list[dict[str, Any]]:
    """The usual groups, and then a chart for each other key that is ever not 0."""
    keys = {key for row in log for key, value in row.items() if value}
    others = keys - scored - {"step", "images_seen", *WARNINGS} - {key for group in CHARTS.values() for key in group}
    charts = [
        {"title": title, "series": [{"name": key, "points": points} for key in group if (points := _points(log, key))]}
        for title, group in (CHARTS | {key: (key,) for key in sorted(others)}).items()
    ]
    return [chart for chart in charts if chart["series"]]


def _points(rows: list[dict[str, Any]], key: str) -> list[list[float]]:
    """(kimg, value), as means over runs of rows if there are many."""
    points = np.array([(row["images_seen"] / 1000, row[key]) for row in rows if row.get(key) is not None], float)
    points = points.reshape(-1, 2)[np.isfinite(points.reshape(-1, 2)[:, 1])]
    parts = np.array_split(points, min(len(points), MOST_POINTS)) if len(points) else []
    return [[float(f"{value:.6g}") for value in part.mean(axis=0)] for part in parts]


def _scores(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A section for each protocol, since scores under two don't belong on one curve."""
    groups: dict[str, list[dict[str, Any]]] = {}
    for row in rows:
        groups.setdefault(json.dumps([row["protocol"], sorted(row)], sort_keys=True), []).append(row)
    sections = []
    for group in groups.values():
        last = group[-1]
        values = {key: value for key, value in last.items() if isinstance(value, float | bool)}
        scores = Scores(values, last["protocol"])
        keys = [key for key, value in values.items() if not isinstance(value, bool) and not key.endswith("_std")]
        titles = {"fid": scores.name_of("FID"), "kid": scores.name_of("KID"), "inception_score": scores.name_of("IS")}
        charts = [
            {"title": titles.get(key, key), "series": [{"name": key, "points": _points(group, key)}]}
            for key in keys
            if len(group) > 1
        ]
        if curve := last.get("prd_curve"):
            series = [{"name": "precision", "points": list(zip(curve["recall"], curve["precision"], strict=True))}]
            charts.append({"title": "Precision against recall", "unit": "recall", "series": series})
        described = {"kimg": last["images_seen"] / 1000, "protocol": scores.describe_protocol()}
        sections.append(described | {"rows": scores.rows(), "charts": charts})
    return sections
