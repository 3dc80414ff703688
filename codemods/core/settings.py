"""What the user chose for a run."""

from typing import Literal

from msgspec import Struct


class Settings(Struct, frozen=True, kw_only=True):
    select: tuple[str, ...] = ()  # empty: every rule that is on by default
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()  # gitignore patterns, relative to the project's root
    per_file_ignores: tuple[tuple[str, tuple[str, ...]], ...] = ()  # such a pattern, and rules
    target: str | None = None  # None: the 3.x that the project pins, else the newest
    teardown_failure: Literal["fail", "ignore"] = "fail"
    schedules: Literal["airflow2", "site", "airflow3"] = "airflow2"
    assume_airflow2: bool | None = None  # None: as the project's pins and code show
    typed_params: bool = False

    # The old site's configuration. None: as checked into the repository, else Airflow 2's default.
    catchup_by_default: bool | None = None
    default_timezone: str | None = None
    dag_run_conf_overrides_params: bool | None = None
    create_cron_data_intervals: bool | None = None
