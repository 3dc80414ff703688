"""Generated facts about Airflow's names, and the module that answers questions from them."""

from pathlib import Path

import msgspec


class Release(msgspec.Struct, frozen=True):
    version: str  # the patch release that the tables are generated from
    pythons: tuple[str, ...]  # those that it supports, oldest first


RELEASES_FILE = Path(__file__).with_name("tables") / "releases.json"
# Here, so that the command line can name them without loading the tables.
RELEASES = msgspec.json.decode(RELEASES_FILE.read_bytes(), type=dict[str, Release])
TARGETS = tuple(RELEASES)
