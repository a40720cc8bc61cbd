"""Remakes `docs/images/report.png` from the example. Run it with `uv run python scripts/screenshot.py`."""

import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from browser import launch, provide_chromium
from environments import ROOT
from playwright.sync_api import sync_playwright

import sparkdq

WIDTH = 980


def main():
    provide_chromium(sys.executable)
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        file = Path(folder, "report.html")
        with chdir(ROOT / "examples" / "flights"):
            sparkdq.validate("flights.csv", "checks.yml").report().save(file)
        page = launch(playwright).new_page(viewport={"width": WIDTH, "height": 1600})
        page.goto(file.as_uri())
        # One check is unfolded, to leave room for the lines of the others.
        page.evaluate("document.querySelectorAll('.check').forEach(check => check.open = false)")
        page.locator(".check", has_text="dest.references").evaluate("check => check.open = true")
        last = page.locator("#noted").bounding_box()
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": last["y"] + last["height"] + 22}
        page.screenshot(path=ROOT / "docs" / "images" / "report.png", clip=clip)


if __name__ == "__main__":
    main()
