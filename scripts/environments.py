"""Builds locked environments under `.tools/`, with nothing but the standard library.

Old Pythons must be able to import this file, to get as far as the message in `environment`.
"""

import hashlib
import io
import os
import shutil
import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path
from urllib.request import urlopen

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".tools"
BIN = "Scripts" if os.name == "nt" else "bin"


def environment(name, *groups):
    """Brings `.tools/<name>` in line with the lock file, and gives the folder of its programs."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"sparkdq needs Python 3.11 or later. This is Python {sys.version.split()[0]}.")
    options = ["--frozen", "--no-default-groups", *(f"--group={group}" for group in groups)]
    variables = dict(os.environ, UV_PROJECT_ENVIRONMENT=str(TOOLS / name))
    variables.pop("VIRTUAL_ENV", None)
    print(f"Preparing .tools/{name}", file=sys.stderr)
    _set_up([uv(), "sync", "--quiet", "--python", sys.executable, *options], variables)
    return TOOLS / name / BIN


def uv():
    """The path of the locked version of uv, which is installed on first use."""
    package = _locked("uv")
    home = TOOLS / f"uv-{package['version']}"
    if not _uv_in(home):
        print(f"Installing uv into .tools/{home.name}", file=sys.stderr)
        options = ["--quiet", "--upgrade", "--no-deps", "--only-binary=uv", "--target", str(home)]
        variables = dict(os.environ, PIP_DISABLE_PIP_VERSION_CHECK="1", PIP_ROOT_USER_ACTION="ignore")
        if not find_spec("pip"):
            variables["PYTHONPATH"] = str(_unpacked_pip())
        _set_up([sys.executable, "-m", "pip", "install", *options, f"uv=={package['version']}"], variables)
    return _uv_in(home)


def _uv_in(home):
    return shutil.which("uv", path=os.pathsep.join(str(home / folder) for folder in ("bin", "Scripts")))


def _unpacked_pip():
    """Debian's Python has neither pip nor ensurepip, but pip's wheel runs as it is."""
    (wheel,) = _locked("pip")["wheels"]
    try:
        with urlopen(wheel["url"], timeout=120) as response:
            content = response.read()
    except OSError as error:
        sys.exit(f"This Python has no pip, and downloading it failed: {error}")
    if f"sha256:{hashlib.sha256(content).hexdigest()}" != wheel["hash"]:
        sys.exit("The downloaded pip is not the one in uv.lock.")
    zipfile.ZipFile(io.BytesIO(content)).extractall(TOOLS / "pip")
    return TOOLS / "pip"


def _locked(name):
    import tomllib

    lock = tomllib.loads((ROOT / "uv.lock").read_text(encoding="utf-8"))
    return next(package for package in lock["package"] if package["name"] == name)


def _set_up(command, variables):
    if subprocess.run(command, cwd=ROOT, env=variables).returncode:
        sys.exit(f"Set-up failed: {' '.join(command)}")
