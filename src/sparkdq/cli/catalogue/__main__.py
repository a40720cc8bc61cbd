"""`python -m sparkdq.cli.catalogue > docs/checks.md` writes the reference page."""

import sys

from sparkdq.cli.catalogue.markdown import page

sys.stdout.buffer.write(page().encode())
