"""Load checks from a file or from Python values, which may hold a suite or a data contract."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from sparkdq.management.document import read_document
from sparkdq.management.nodes import MAX_EXPANDED, Mistakes, Node, expanded_size
from sparkdq.management.short_form import SECTIONS
from sparkdq.management.suite import KEYS, Suite, load_suite


def load_file(
    path: str | os.PathLike[str], variables: Mapping[str, object], model: str | None = None, skip: Collection[str] = ()
) -> Suite:
    file, mistakes = Path(os.path.expanduser(path)), Mistakes(os.fspath(path))  # noqa: PTH111
    return load_tree(read_root(file, mistakes), file, variables, mistakes, model, skip)


def read_root(file: Path, mistakes: Mistakes) -> Node | None:
    """None for a folder or a `.sql` file, which can only be another tool's."""
    return None if os.path.isdir(file) or file.suffix.lower() == ".sql" else read_document(file, mistakes)  # noqa: PTH112


def load_tree(
    root: Node | None,
    file: Path,
    variables: Mapping[str, object],
    mistakes: Mistakes,
    model: str | None = None,
    skip: Collection[str] = (),
) -> Suite:
    """The suite in a file that has been parsed, or one table of a contract or of another tool's rules."""
    if root is None or is_foreign(root, file):
        # Imported here, so that loading a plain suite does not pay for it.
        from sparkdq.management.translation.model import Document
        from sparkdq.management.translation.reading import read_documents, read_paths
        from sparkdq.management.translation.suites import load_translated

        # What is a mistake in a suite may be none to the file's own tool.
        tables = read_paths([file]) if root is None or mistakes.found else read_documents([Document(file, root)])
        return load_translated(tables, file, variables, model, skip)
    if is_project(root):
        mistakes.stop(None, "it is a project, and not a suite. Give it to `sparkdq run --project`.")
    if not is_contract(root):
        if model is not None:
            mistakes.stop(None, "a model is a table of a data contract, and this is a suite.")
        return load_suite(root, file, variables, mistakes)
    return _load_contract(root, model, skip, mistakes, variables)


def load_data(data: object, variables: Mapping[str, object] = {}) -> Suite:
    if expanded_size(data) > MAX_EXPANDED:
        Mistakes().stop(None, f"the suite's values hold more than the limit of {MAX_EXPANDED:,} characters.")
    root = Node.of(data)
    if is_contract(root):
        return _load_contract(root, None, (), Mistakes(), variables)
    return load_suite(root, None, variables, Mistakes())


def is_project(root: Node) -> bool:
    return isinstance(root.value, dict) and "tables" in root.value and root.value.keys().isdisjoint(SECTIONS)


def is_foreign(root: Node, file: Path) -> bool:
    """Whether it holds the rules of dbt, Soda or Great Expectations."""
    if not isinstance(root.value, dict) or is_project(root) or is_contract(root):
        return False
    # Soda has `checks` too, where each is one key above its options.
    listed = root.value.get("checks", Node([])).value
    items = [each.value for each in listed if isinstance(each.value, dict)] if isinstance(listed, list) else []
    if root.value.keys() <= {*KEYS} and all("check" in each or "query" in each for each in items):
        return False
    from sparkdq.management.translation.model import Document
    from sparkdq.management.translation.reading import tool_of

    return tool_of(Document(file, root)) is not None


def is_contract(root: Node) -> bool:
    marks = {"apiVersion", "kind", "dataContractSpecification"}
    return isinstance(root.value, dict) and root.value.keys().isdisjoint(SECTIONS) and not marks.isdisjoint(root.value)


def _load_contract(
    root: Node, model: str | None, skip: Collection[str], mistakes: Mistakes, variables: Mapping[str, object]
) -> Suite:
    # Imported here, so that loading a plain suite does not pay for it.
    from sparkdq.management.contracts.contract import load_contract

    return load_contract(root, model, skip, mistakes, variables)
