"""Knowing moodgraph's own output, which a folder often holds beside the posts that it was made from."""

import re
from collections.abc import Sequence
from enum import IntEnum
from pathlib import PurePath

from moodgraph.io.formats.tables import Table
from moodgraph.io.platforms.collecting import Export
from moodgraph.io.schema.columns import result_columns
from moodgraph.io.schema.standard import POSTS

_REPORT_TABLE = re.compile(r"(examples|\w*terms|topic\w*|campaigns|shifts|peaks|by_\w+)\.csv")


class Stage(IntEnum):
    """Of a folder's posts, only those of the earliest stage are read."""

    COLLECTED = 0
    CONVERTED = 1
    SCORED = 2
    EXCERPTED = 3  # A sheet to label, or a table of a report.


def stages(sources: Sequence[Table | Export]) -> list[Stage]:
    paths = {PurePath(source.file.name) for source in sources}

    def stage(source: Table | Export) -> Stage:
        path, names = PurePath(source.file.name), source.schema.names()
        beside = {path.with_name("shares.csv"), path.with_name("counts.csv")}
        if {"text", "label", "sample"} <= set(names[:4]) or (
            _REPORT_TABLE.fullmatch(path.name) and beside <= paths
        ):
            return Stage.EXCERPTED
        if result_columns(names):
            return Stage.SCORED
        is_converted = isinstance(source, Table) and names[: len(POSTS)] == POSTS.names()
        return Stage.CONVERTED if is_converted else Stage.COLLECTED

    return [Stage.COLLECTED if source.file.named else stage(source) for source in sources]
