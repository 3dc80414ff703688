"""Reads the cases under corpus/."""

from pathlib import Path
from typing import Any, Literal

import msgspec

CORPUS = Path(__file__).parent.parent / "corpus"


class Case(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One folder of the corpus. Every field but `folder` is a key of its optional case.toml."""

    folder: Path
    # Further arguments for `fix`.
    options: list[str] = []
    # `fix` is told that the old site had catchup on, as Airflow 2 has unless `env` says otherwise.
    told_catchup: bool = True
    # `check` must still report something after `fix`.
    manual: bool = False

    # "load" compares structure and schedule only. "none" cannot load on plain Airflow, and says `why`.
    judge: Literal["run", "load", "none"] = "run"
    why: str = ""
    # Distributions that the case imports, and what to install instead on Airflow 2.
    requirements: list[str] = []
    requirements2: list[str] | None = None
    # AIRFLOW__* settings of the Airflow 2 site.
    env: dict[str, str] = {}

    # Exactly these markings; each teardown lists its setups.
    setups: list[str] | None = None
    teardowns: dict[str, list[str]] | None = None
    # The run must end failed when one of these tasks alone fails.
    must_fail_run: list[str] = []
    # At least these tasks become `@task.branch`, and these keys Params.
    branch: list[str] = []
    params: list[str] = []
    # Trigger confs to compare under. An empty one on a scheduled DAG stands for a scheduled run.
    confs: list[dict[str, Any]] = msgspec.field(default_factory=lambda: [{}])
    # Confs whose run failed on Airflow 2 and is refused on Airflow 3.
    refused_confs: list[dict[str, Any]] = []
    # Tasks that may behave differently, because the tool leaves them to a person. One really must.
    differs: list[str] = []

    def __post_init__(self):
        if self.judge == "none" and not self.why:
            raise ValueError('judge = "none" needs a `why`')

    @property
    def arguments(self) -> list[str]:
        return ["--catchup-by-default"] * self.told_catchup + self.options

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def before(self) -> Path:
        return self.folder / "before"

    @property
    def after(self) -> Path:
        """The folder that `fix` must produce, which is `before` where nothing may change."""
        after = self.folder / "after"
        return after if after.is_dir() else self.before


def load_case(folder: Path) -> Case:
    file = folder / "case.toml"
    try:
        keys = msgspec.toml.decode(file.read_bytes()) if file.exists() else {}
        for name in {"confs", "refused_confs"} & keys.keys():
            # TOML has no null, so a conf may also be a string of JSON.
            keys[name] = [msgspec.json.decode(conf) if isinstance(conf, str) else conf for conf in keys[name]]
        return msgspec.convert({**keys, "folder": folder}, Case)
    except msgspec.MsgspecError as error:
        raise ValueError(f"{file}: {error}") from None


def load_cases(corpus: Path = CORPUS) -> list[Case]:
    return [load_case(before.parent) for before in sorted(corpus.glob("*/before"))]
