"""Fill drafts with an engine's rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any

import polars as pl

from sparkdq.backends.polars.annotation import PendingWrite, spelled_out
from sparkdq.io.inputs import Inputs
from sparkdq.io.outputs import many_errors, spark
from sparkdq.io.outputs.cluster import ClusterDraft, cluster_drafting
from sparkdq.io.outputs.draft import Draft, blaming, drafting
from sparkdq.io.outputs.targets import Target
from sparkdq.plan.queries import ERRORS, View

AnyDraft = Draft | ClusterDraft


def draft_of(target: Target, inputs: Inputs) -> AbstractContextManager[AnyDraft]:
    return cluster_drafting(target, inputs.backend.session) if target.on_cluster else drafting(target)


@contextmanager
def blaming_draft(draft: AnyDraft) -> Iterator[None]:
    with blaming(draft.target), spark.in_plain_words() if isinstance(draft, ClusterDraft) else nullcontext():
        yield


def fill(
    drafts: Mapping[View, AnyDraft],
    inputs: Inputs,
    counted: Callable[[View], int],
    rows: PendingWrite | Mapping[View, Any],
) -> Mapping[View, int]:
    """The sink of a `Write`. `counted` stands in where the cluster writes only once the output is published."""
    sink = partial(_sink, inputs)
    if isinstance(rows, PendingWrite):
        local = {view: draft for view, draft in drafts.items() if isinstance(draft, Draft)}
        with blaming(*(draft.target for draft in drafts.values()), ours_too=False):
            if "failed" in drafts and len(rows.errors) > many_errors.FEW_CHECKS:
                return many_errors.write_in_two_steps(local, rows, sink)
            errors = {"failed": [spelled_out(pl.col(ERRORS), rows.errors).alias(ERRORS)]}
            return rows.run(
                [sink(each, rows.frames[view].with_columns(errors.get(view, []))) for view, each in local.items()]
            )
    written = {}
    for view, draft in drafts.items():
        expected = counted(view)
        with blaming_draft(draft):
            written[view] = (
                spark.fill(draft, rows[view], sink) if isinstance(draft, Draft) else draft.fill(rows[view], expected)
            )
    return written


def _sink(inputs: Inputs, draft: Draft, rows: pl.LazyFrame) -> pl.LazyFrame:
    """Text formats get the input's separator, and its spellings of NULL and of JSON's plain values."""
    source, dataset = inputs.source, inputs.backend.datasets[None].dataset
    separator = str(source.description.get("delimiter", ",") if source else ",").replace("\t", ",")
    null_texts = {name: each.null_text for name, each in dataset.texts.items() if each.null_text}
    unquoted = {**(source.unquoted if source else {}), **dict.fromkeys(dataset.nested, r"^[\[{]")}
    return draft.sink(rows, null_texts, separator, unquoted)
