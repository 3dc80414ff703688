"""What a repository's configuration files say about the Airflow that runs it."""

import os
import re

SITE_SETTINGS = (
    *("catchup_by_default", "default_timezone", "dag_run_conf_overrides_params"),
    *("create_cron_data_intervals", "dag_ignore_file_syntax"),
)
_NAMES = "|".join(SITE_SETTINGS)
_VALUE = r"""["']?(?:\$\{\w+:?-)?([\w/+-]+)"""
# An environment variable in a shell, Dockerfile, compose file or manifest, or Composer's `section-name`.
_VARIABLE = re.compile(
    rf"""^[^#\n]*?(?:airflow__|\b)(?:core|scheduler)(?:__|-|\.)({_NAMES})["']?(?:[ \t]*[=:][ \t]*|\s+value: *|[ \t]+){_VALUE}""",
    re.MULTILINE | re.IGNORECASE,
)
# A key of airflow.cfg, or of the `config` section in a Helm chart's values.
_KEY = re.compile(rf"^[ \t]*({_NAMES})[ \t]*[=:][ \t]*{_VALUE}", re.MULTILINE)
_REQUIREMENT = re.compile(
    r"""^[^#\n]*?(?<![\w/-])(apache[-_]airflow(?:[-_]providers[\w-]+)?(?:\[[^\]\n]*\])?)(?![\w/-])"""
    r"""["']?[ \t]*(?:=[ \t]*(?:\{[^}\n]*?version[ \t]*=[ \t]*)?["'])?([=~^<>!]*[ \t]*\d[\d.*]*(?:,[ \t]*[=~<>!]+[\d.*]+)*)?""",
    re.MULTILINE | re.IGNORECASE,
)
_IMAGE = re.compile(r"^[^#\n]*?\bapache/airflow:(?:slim-)?(\d+\.\d+[\d.]*)", re.MULTILINE)
_DECLARES_REQUIREMENTS = ("requirements", "constraints", "pyproject.toml", "setup.", "Pipfile", "Dockerfile")


def read_site_settings(path: str, text: str) -> tuple[tuple[str, str, int], ...]:
    lowered = text.lower()
    if not any(name in lowered for name in SITE_SETTINGS):
        return ()
    name = os.path.basename(path)
    has_keys = (
        name.endswith(".cfg")
        or ".cfg." in name
        or (name.endswith((".yaml", ".yml")) and "airflow" in lowered)
    )
    matches = [*_VARIABLE.finditer(text), *(_KEY.finditer(text) if has_keys else ())]
    return tuple((match[1].lower(), match[2], _line(text, match)) for match in matches)


def read_requirements(path: str, text: str) -> tuple[tuple[str, str, int], ...]:
    if "apache" not in text or not any(
        mark in os.sep.join(path.split(os.sep)[-2:]) for mark in _DECLARES_REQUIREMENTS
    ):
        return ()
    found = [("apache-airflow", f"=={match[1]}", _line(text, match)) for match in _IMAGE.finditer(text)]
    position = 0
    while match := _REQUIREMENT.search(text, position):
        found.append(
            (match[1].lower().replace("_", "-"), (match[2] or "").replace(" ", ""), _line(text, match))
        )
        # More may follow on the same line.
        text, position = f"{text[: match.start(1)]}{'_' * len(match[1])}{text[match.end(1) :]}", match.start()
    return tuple(found)


def _line(text: str, match: re.Match[str]) -> int:
    return text.count("\n", 0, match.start(1)) + 1
