"""Draw docs/report.png: the example's report, light on a desk and dark on a phone. It needs Chromium."""

import sys
from pathlib import Path

from evolution.pipeline.reporting import finished
from evolution.report.page import render
from evolution.store.runs import RunFolder

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from browser import CHROMIUM, browse, frame  # noqa: E402

WIDE, NARROW, HEIGHT = 860, 390, 1090
SCROLL = '<script>onload = () => frames[1].document.querySelector(".lineage").scrollIntoView(false)</script>'

if CHROMIUM is None:
    sys.exit("There is no Chromium on PATH. Install it to draw the picture.")
page = render(finished(RunFolder(ROOT / "output" / "example")))
browse(
    frame(page, "light", WIDE, HEIGHT) + frame(page, "dark", NARROW, HEIGHT) + SCROLL,
    f"--window-size={WIDE + NARROW},{HEIGHT}",
    "--force-device-scale-factor=1.5",
    f"--screenshot={ROOT / 'docs' / 'report.png'}",
)
