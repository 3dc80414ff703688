"""Running black, ruff and isort on a text, with a project's settings but none of its plugins."""

import argparse
import io
import os
import subprocess
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from codemods.rewrite.declared_tools import Declared, formatter_for, sorter_for

Tool = Callable[[str], str]  # It raises if it refuses the text or the settings.

_SECONDS = 60


class Formatter(NamedTuple):
    format: Tool
    stand_in: Tool | None = None  # nearly the same and far quicker, to tell whether `format` is needed


def formatter_of(path: Path) -> Formatter | None:
    declared = formatter_for(path.parent)
    if declared is None:
        return None
    if declared.name != "black":
        return Formatter(partial(_ruff, ("format", *_ruff_options(declared)), declared.folder, path))
    settings = _black_settings(declared, path.parent)
    like_black = (
        *("format", "--isolated", f"--line-length={settings.get('line_length', 88)}"),
        *["--config=format.quote-style='preserve'"] * bool(settings.get("skip_string_normalization")),
        *["--config=format.skip-magic-trailing-comma=true"] * bool(settings.get("skip_magic_trailing_comma")),
    )
    return Formatter(partial(_black, settings), partial(_ruff, like_black, declared.folder, path))


def sorters_of(path: Path) -> list[Tool]:
    """The project's import sorter, in each way that its releases have. The strictest comes first."""
    declared = sorter_for(path.parent)
    if declared is None:
        return []
    if declared.name == "isort":
        # Before release 6, the black profile joins an import that fits on a line despite its trailing comma.
        return [partial(_isort, declared, path.parent, joins) for joins in (True, False)]
    arguments = ("check", "--select=I001", "--fix-only", *_ruff_options(declared))
    return [partial(_ruff, arguments, declared.folder, path)]


@cache
def _options(declared: Declared) -> dict[str, Any]:
    """Those arguments of black or ruff that bear on layout. No other is passed on."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("-l", "--line-length", type=int)
    parser.add_argument("-t", "--target-version", action="append")
    parser.add_argument("--config", action="append")
    parser.add_argument("-S", "--skip-string-normalization", action="store_true")
    parser.add_argument("-C", "--skip-magic-trailing-comma", action="store_true")
    parser.add_argument("--preview", action="store_true")
    return {
        key: value for key, value in vars(parser.parse_known_args(declared.arguments)[0]).items() if value
    }


def _ruff_options(declared: Declared) -> list[str]:
    options = _options(declared)
    return [
        *(f"--config={each}" for each in options.get("config", ())),
        *(f"--target-version={each}" for each in options.get("target_version", ())),
        *(f"--line-length={options[key]}" for key in options.keys() & {"line_length"}),
        *["--preview"] * ("preview" in options),
        "--config=required-version='>=0'",
    ]


def _ruff(arguments: tuple[str, ...], folder: Path, path: Path, text: str) -> str:
    command = [_ruff_program(), *arguments, "--no-cache", "--force-exclude", f"--stdin-filename={path}"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RUFF_")}
    done = subprocess.run(
        command,
        input=text.encode(),
        cwd=folder,
        env=environment,
        capture_output=True,
        check=True,
        timeout=_SECONDS,
    )
    return done.stdout.decode().replace("\r\n", "\n")


@cache
def _ruff_program() -> str:
    from ruff.__main__ import find_ruff_bin  # type: ignore[import-untyped]

    return str(find_ruff_bin())


@cache
def _black_settings(declared: Declared, folder: Path) -> dict[str, Any]:
    from black.files import find_pyproject_toml, parse_pyproject_toml

    options = _options(declared)
    file = (
        declared.folder / options["config"][-1]
        if "config" in options
        else find_pyproject_toml((str(folder),))
    )
    return (parse_pyproject_toml(str(file)) if file else {}) | options


def _black(settings: dict[str, Any], text: str) -> str:
    from black import format_str
    from black.mode import Mode, TargetVersion

    mode = Mode(
        target_versions={TargetVersion[each.upper()] for each in settings.get("target_version", ())},
        line_length=int(settings.get("line_length", 88)),
        string_normalization=not settings.get("skip_string_normalization"),
        magic_trailing_comma=not settings.get("skip_magic_trailing_comma"),
        preview=bool(settings.get("preview")),
    )
    return format_str(text, mode=mode)


def _isort(declared: Declared, folder: Path, joins: bool, text: str) -> str:
    from isort.api import sort_code_string

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return sort_code_string(text, config=_isort_config(declared, folder, joins))


@cache
def _isort_config(declared: Declared, folder: Path, joins: bool) -> Any:
    """The settings are read before isort sees them, since three of them would load a plugin."""
    from isort import main, profiles, settings

    with redirect_stderr(io.StringIO()), redirect_stdout(io.StringIO()):
        try:
            of_other_releases = main._build_arg_parser().parse_known_args(declared.arguments)[1]
            given = main.parse_args([each for each in declared.arguments if each not in of_other_releases])
        except SystemExit:
            given = {}
    found: dict[str, Any]
    place = declared.folder / named if (named := given.get("settings_path")) else folder
    if place.is_file():
        sections = settings.CONFIG_SECTIONS.get(place.name, settings.FALLBACK_CONFIG_SECTIONS)
        found = settings._get_config_data(str(place), sections)
    else:
        found = settings._find_config(str(place))[1]
    home = os.path.dirname(str(found.pop("source", ""))) or str(declared.folder)
    found |= {key: value for key, value in given.items() if hasattr(settings.DEFAULT_CONFIG, key)}
    found.pop("formatter", None)
    if joins:
        found.setdefault("split_on_trailing_comma", False)
    if found.get("profile", "black") not in profiles.profiles or found.get("sort_order") not in (
        None,
        "native",
        "natural",
    ):
        raise ValueError("the settings need a plugin")
    return settings.Config(**{"directory": home, **found, "quiet": True})
