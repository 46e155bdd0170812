"""One self-contained page. Users' text reaches it only as JSON, which its script shows with `textContent`."""

import base64
import hashlib
import json
from importlib import resources
from pathlib import Path
from typing import Any

from kgan import files


def write_page(path: Path, name: str, content: dict[str, Any]) -> Path:
    """Joins `name`.html, `name`.js and the shared style and script."""
    assets = resources.files("kgan.report") / "assets"
    body, style, shared, own = (
        (assets / file).read_text(encoding="utf-8") for file in (f"{name}.html", "page.css", "page.js", f"{name}.js")
    )
    script = shared + own
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    # Inside a script element, only "<" can begin something that ends it.
    data = json.dumps(content, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    with files.atomic(path) as draft:
        draft.write_text(
            f'<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
            f'<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f"<title>kgan {name}</title>\n<style>\n{style}</style>\n{body}"
            f'<script type="application/json" id="content">{data}</script>\n<script>{script}</script>\n</html>\n',
            encoding="utf-8",
        )
    return path


def data_url(image: bytes, kind: str = "png") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"
