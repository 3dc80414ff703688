"""Facts about what a repository's configuration files say of the Airflow that runs it."""

from enum import IntEnum
from typing import Literal

from msgspec import field

from codemods.core.spans import Fact, Span
from codemods.facts.syntax import Located

# What a pin of a ready-made Airflow is called, in place of a distribution's name.
FULL_IMAGE, SLIM_IMAGE, OTHER_SITE = "the apache/airflow image", "the slim image", "another Airflow"
CONSTRAINED = "Airflow's constraints"
SECTIONS = dict.fromkeys(("catchup_by_default", "create_cron_data_intervals"), "scheduler")
SECTIONS |= dict.fromkeys(("dag_ignore_file_syntax", "dag_run_conf_overrides_params"), "core")
SECTIONS["default_timezone"] = "core"
Kind = Literal["compose", "helm", "dotenv", "dockerfile", "cfg", "other"]


class Layer(IntEnum):
    """How a value is given. Within a deployment, the higher wins."""

    OPTION = 0
    VARIABLE = 1
    EXTRA_VARIABLE = 2  # Helm's extraEnv
    COMPONENT_VARIABLE = 3  # Helm's scheduler.env
    COMMAND_LINE = 4  # helm --set


class Setting(Fact, frozen=True):
    name: str
    value: str | None  # as written, variables and all. None if it comes from somewhere else
    span: Span
    layer: Layer
    service: str = ""  # in a Compose file


class Service(Fact, frozen=True):
    """Of a Compose file."""

    parses_dags: bool
    env_files: tuple[str, ...]
    extends: str


class Pin(Fact, frozen=True):
    name: str  # a distribution's, or one of those above
    specifier: str
    span: Span
    extras: tuple[str, ...] = ()


class Deployment(Fact, frozen=True):
    kind: Kind
    settings: tuple[Setting, ...] = ()
    pins: tuple[Pin, ...] = ()
    is_declaring: bool = True  # false if its pins count only once a requirements file includes it
    includes: tuple[str, ...] = ()  # by -r and -c
    services: dict[str, Service] = field(default_factory=dict)
    images: tuple[Located, ...] = ()  # those of a Compose file that hold a variable
    variables: dict[str, str | None] = field(default_factory=dict)  # None for any that could be a secret
