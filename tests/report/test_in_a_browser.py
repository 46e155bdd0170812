"""The pages as Chromium runs them. A driver page holds each in a frame, acts on it, and prints what it finds."""

import base64
import html
import json
import re
import shutil
import subprocess

import numpy as np
import pytest
import scipy.stats

import kgan
from kgan.metrics import Scores
from tests.helpers import SHAPE, images

HOSTILE = ["<script>", "</script><script>document.title='hacked'</script>", "<img src=x onerror=alert(1)><!--"]


def browse(page, script):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    driver = page.with_name("driver.html")
    driver.write_text(
        f"<pre id=found></pre><script>function drive(page) {{ const $ = (id) => page.getElementById(id); {script} }}"
        f'</script><iframe src="{page.name}" '
        'onload="found.textContent = JSON.stringify(drive(this.contentDocument))"></iframe>'
    )
    offline = ["--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]
    flags = ["--headless", "--no-sandbox", "--allow-file-access-from-files", "--enable-logging=stderr", *offline]
    command = [chromium, *flags, f"--user-data-dir={page.parent / '.profile'}", "--dump-dom", driver.as_uri()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    assert ":CONSOLE" not in done.stderr
    return json.loads(html.unescape(re.search(r'<pre id="found">(.*?)</pre>', done.stdout, re.DOTALL)[1]))


def test_the_report(tmp_path):
    run = tmp_path / "<b>run"
    data = kgan.data.load((images(48), np.array(HOSTILE * 16)))
    options = {"width": 2, "d_width": 2}
    gan = kgan.runs.train(kgan.presets.fast, data, run, conditional=True, kimg=0.064, options=options, verbose=False)
    kgan.data.save_image(images(1)[0], run / "samples/0000000032.png")
    with (run / "log.jsonl").open("a") as log:
        log.write(json.dumps({"step": 3, "images_seen": 96, "d_loss": None, "mode_collapse": 1.0, HOSTILE[1]: 2.0}))
        log.write('\n{"step": 4, "ima')
    protocol = {"features": "dinov2", "weights": HOSTILE[2], "published_weights": True, "resize": "clean"}
    protocol |= {"shape": list(SHAPE), "fake_count": 9, "real_count": 9, "data_count": 9}
    for seen, fid in [(32, 80.0), (64, 99.0), (64, 61.5)]:
        kgan.report.record_scores(run, Scores({"fid": fid}, protocol), seen)
    page = kgan.report.write_report(run, gan)
    found = browse(
        page,
        """const texts = (selector) => [...page.querySelectorAll(selector)].map((node) => node.textContent);
        const last = $("moment").textContent;
        $("time").value = 0;
        $("time").dispatchEvent(new Event("input"));
        return {title: page.title, classes: texts("#classes li"), scripts: page.scripts.length, last,
            first: $("frame").src, warnings: texts(".warning"), scores: texts("#scores tr"),
            charts: texts("#charts b"), settings: texts("#settings th"),
            curve: page.querySelector("#scores polyline").points.length,
            neighbours: page.querySelector("#neighbours img").naturalWidth};""",
    )
    assert (found["title"], found["classes"], found["scripts"]) == ("<b>run", sorted(HOSTILE), 2)
    assert found["last"] == "0.064 kimg"
    assert base64.b64decode(found["first"].split(",")[1]) == (run / "samples/0000000032.png").read_bytes()
    assert [text[:30] for text in found["warnings"]] == ["From 0.096 kimg, mode collapse"]
    assert (found["scores"], found["curve"]) == (["clean dinov2 FID61.50"], 2)
    assert {"Losses", "Gradient norms", "Diversity, against the data's", HOSTILE[1]} <= set(found["charts"])
    assert "batch_size" in found["settings"] and found["neighbours"] == 6 * 10 + 2
    assert not re.search(r'(src|href)="', page.read_text())


def test_the_quiz(tmp_path):
    page = kgan.report.write_quiz(images(20, seed=1), images(30), tmp_path / "quiz.html")
    found = browse(
        page,
        """const {items} = JSON.parse($("content").textContent);
        let [fooled, order, screens] = [0, "", new Set()];
        while (!$("asking").hidden) {
            const {real} = items.find((item) => item.image === $("image").src);
            order += +real;
            screens.add($("asking").outerHTML.replace(/src="[^"]*"|[0-9]+ of/g, ""));
            if (real || fooled++ < 6) $("real").click();
            else page.dispatchEvent(new KeyboardEvent("keydown", {key: "g"}));
        }
        return [$("headline").textContent, order, screens.size, $("mistakes").children.length];""",
    )
    headline, order, screens, mistakes = found
    low, high = scipy.stats.binomtest(6, 20).proportion_ci(method="wilson")
    assert headline == f"Fooling rate: 30% ({low:.0%} to {high:.0%})"
    assert (order.count("1"), order.count("0"), screens, mistakes) == (20, 20, 1, 6)
    assert "01" in order and "10" in order


def test_mistakes(tmp_path):
    with pytest.raises(kgan.InputError, match="not a run folder"):
        kgan.report.write_report(tmp_path)
    for name, options, message in [("model.keras", {}, "end in .html"), ("q.html", {"count": 10**6}, "at most")]:
        with pytest.raises(kgan.InputError, match=message):
            kgan.report.write_quiz(images(), images(), tmp_path / name, **options)
