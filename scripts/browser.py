"""Finds or installs the Chromium that opens HTML reports, for the tests and the docs' picture."""

import os
import shutil
import subprocess
import sys

# The pages are local files, so the browser has no reason to call anyone.
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


def chromium_on_path():
    return shutil.which("chromium") or shutil.which("google-chrome")


def provide_chromium(python):
    """Installs the system's package if it can, and otherwise the build of this Python's Playwright."""
    if not chromium_on_path() and shutil.which("apt-get") and os.geteuid() == 0:
        print("Installing Chromium", file=sys.stderr)
        variables = dict(os.environ, DEBIAN_FRONTEND="noninteractive")
        subprocess.call(["apt-get", "update", "-qq"])
        subprocess.call(["apt-get", "install", "-qq", "--no-install-recommends", "chromium"], env=variables)
    if not chromium_on_path() and subprocess.call([python, "-m", "playwright", "install", "chromium"]):
        print("Chromium could not be installed, so whatever needs a browser will fail.", file=sys.stderr)


def launch(playwright):
    return playwright.chromium.launch(executable_path=chromium_on_path(), args=OFFLINE)
