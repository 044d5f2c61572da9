"""Build the README's report on the simulated game, and photograph its first page in Chromium."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

PICTURE = Path("docs/first-page.png")
REPORT = "report --events data/examples/simulated-running-game.parquet -p period week"

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    options = ["-p", "report_title", "A simulated game", "--out", folder]
    subprocess.run([sys.executable, "-m", "playtime_core", *REPORT.split(), *options], check=True)
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    tab = browser.new_page(viewport={"width": 740, "height": 100}, device_scale_factor=1.5)
    tab.goto(Path(folder, "index.html").as_uri())
    tab.emulate_media(media="print")
    tab.add_style_tag(content="body { padding: 1rem }")
    tab.screenshot(path=PICTURE, full_page=True)
Image.open(PICTURE).convert("RGB").quantize(64).save(PICTURE, optimize=True)
