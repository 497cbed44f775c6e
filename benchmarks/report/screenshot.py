"""Redraw docs/images/report.png from the example posts. Needs chromium on the PATH.

python -m benchmarks.report.screenshot
"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import moodgraph

ROOT, WIDTH = Path(__file__).parents[2], 1100

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    path = Path(folder, "report.html")
    moodgraph.write_report(ROOT / "examples" / "posts.csv", path, "Pedalwick bike hire", by="topic")
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": WIDTH, "height": 900})
    page.goto(path.as_uri())
    page.wait_for_selector(".chart:not([data-drawn])", state="detached")
    top = {"x": 0, "y": 0, "width": WIDTH, "height": page.locator("#time figure").nth(1).bounding_box()["y"]}
    page.screenshot(path=ROOT / "docs" / "images" / "report.png", full_page=True, clip=top)
