"""Headless Chromium, kept off the network."""

import html
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)

_FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--hide-scrollbars", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]


def frame(page, scheme, width, height):
    """A page as a window of this size and colour scheme shows it."""
    style = f"color-scheme: {scheme}; width: {width}px; height: {height}px; border: 0; flex: none"
    return f'<iframe style="{style}" srcdoc="{html.escape(page)}"></iframe>'


def browse(body, *flags):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        page = Path(folder, "page.html")
        page.write_text(f'<!doctype html><meta charset="utf-8"><body style="margin: 0; display: flex">{body}', "utf-8")
        command = [CHROMIUM, *_FLAGS, f"--user-data-dir={folder}/profile", *flags, page.as_uri()]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout
