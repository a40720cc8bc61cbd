"""The tables that SodaCL names, each under one plain name."""

from __future__ import annotations

import re

from sparkdq.management.translation.model import Table, UntranslatableError
from sparkdq.management.translation.soda.variables import MARK, Variables

NAME_PART = rf'(?:"[^"]+"|`[^`]+`|(?:[\w$-](?!\{{)|{MARK})+)'
TABLE_NAME = rf"{NAME_PART}(?:\.{NAME_PART})*"


class Tables:
    def __init__(self, variables: Variables) -> None:
        self._variables = variables
        self.by_path: dict[tuple[str, ...], Table] = {}

    def get(self, written: str, source: str | None = None) -> Table:
        """The table of a name that may have quotes, a schema and variables. `source` is another data source."""
        try:
            written, is_known = self._variables.text(written), True
        except UntranslatableError:
            is_known = False
        parts = _parts(written)
        path = (*([f"in {source}"] if source else []), *(part.lower() for part in parts))
        if path not in self.by_path:
            table = self.by_path[path] = Table(self._free_name([f"{parts[-1]}_in_{source}"] if source else parts))
            if source or not is_known:
                place = f" in the data source {source}" if source else ""
                table.notes.append(f'"{table.name}" stands for {written}{place}. Say where it is.')
            elif ".".join(parts) != table.name:
                table.stored_as = ".".join(parts)
        return self.by_path[path]

    def _free_name(self, parts: list[str]) -> str:
        """The last part, or else all of them. A query reads the data under test as `data`, so no table is so named."""
        taken = {"data", *(table.name.lower() for table in self.by_path.values())}
        plain = [re.sub(r"[${}]", "", part).strip() for part in parts]
        name = plain[-1] if plain[-1].lower() not in taken else "_".join(plain)
        while name.lower() in taken:
            name += "_"
        return name


def _parts(written: str) -> list[str]:
    """Backticks may hold a whole path, as on BigQuery."""
    parts = re.findall(rf'"[^"]+"|(?:{MARK}|[^.`"])+', written)
    return [part.strip('"') for part in parts] or [written]
