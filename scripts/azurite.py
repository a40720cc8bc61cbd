"""Installs Azurite, Microsoft's emulator of Azure Storage, from npm."""

import shutil
import subprocess
import sys

from environments import TOOLS

# This version has no telemetry. Start one that has with --disableTelemetry, which this one does not know.
VERSION = "3.33.0"


def provide_azurite():
    """The folder of its programs. Without npm it stays empty, and the tests of Azure are skipped."""
    home = TOOLS / f"azurite-{VERSION}"
    programs = home / "node_modules" / ".bin"
    if not (programs / "azurite-blob").exists() and (npm := shutil.which("npm")):
        print(f"Installing Azurite into .tools/{home.name}", file=sys.stderr)
        options = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"]
        if subprocess.call([npm, "install", "--prefix", home, *options, f"azurite@{VERSION}"]):
            sys.exit("Set-up failed: Azurite could not be installed.")
    return programs
