"""`python -m sparkdq.cli.catalogue`, at the root of a clone, rewrites the generated pages."""

from pathlib import Path

from sparkdq.cli.catalogue.markdown import page
from sparkdq.cli.catalogue.sql_page import with_functions

Path("docs/checks.md").write_text(page(), "utf-8")
Path("docs/sql.md").write_text(with_functions(Path("docs/sql.md").read_text("utf-8")), "utf-8")
