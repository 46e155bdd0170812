"""Folders of files that are named by images seen, and kept to a fixed number."""

import re
from pathlib import Path


def numbered_path(folder: Path, images_seen: int, suffix: str) -> Path:
    return folder / f"{images_seen:010d}{suffix}"


def numbered(folder: Path, suffix: str) -> list[Path]:
    """The files that `numbered_path` named, from the earliest. Any others are not ours to remove."""
    return sorted((path for path in folder.glob(f"*{suffix}") if re.fullmatch(r"\d{10,}", path.stem)), key=_moment)


def thin(folder: Path, suffix: str, keep: int) -> None:
    """Leaves the latest file, and others that are spread over the run: each that goes leaves the smallest gap."""
    paths = numbered(folder, suffix)
    while len(paths) > keep:
        moments = [0, *map(_moment, paths)]
        gaps = [after - before for before, after in zip(moments, moments[2:], strict=False)]
        paths.pop(gaps.index(min(gaps)) if gaps else 0).unlink()


def _moment(path: Path) -> int:
    return int(path.stem)
