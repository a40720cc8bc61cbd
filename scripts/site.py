"""Builds the manual into `site/`. Any warning, broken link or broken anchor fails the build."""

import os
import subprocess
import sys
from argparse import ArgumentParser

from environments import ROOT, environment

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--serve", action="store_true", help="serve it on this machine, and rebuild it on each edit")
    action = "serve" if parser.parse_args().serve else "build"
    # The theme prints a notice about MkDocs 2, which the lock file rules out.
    variables = dict(os.environ, NO_MKDOCS_2_WARNING="1")
    sys.exit(subprocess.call([environment("site", "site") / "mkdocs", action, "--strict"], cwd=ROOT, env=variables))
