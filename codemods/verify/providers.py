"""Find the provider distributions that a project imports."""

import ast
import json
import warnings
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path

from codemods.verify.layout import TEST_FOLDERS, walk

DECORATOR_PACKAGES = {
    "docker": "airflow.providers.docker",
    "kubernetes": "airflow.providers.cncf.kubernetes",
    "pyspark": "airflow.providers.apache.spark",
}


@cache
def _distributions() -> dict[str, str]:
    return dict(json.loads(files("codemods.data").joinpath("providers.json").read_bytes()))


def is_provider_package(module: str) -> bool:
    """Whether this is a provider's own package or a namespace above it, not a module within one."""
    return any(f"{package}.".startswith(f"{module}.") for package in _distributions())


def imported_providers(root: Path) -> set[str]:
    modules: set[str] = set()
    for parent, folders, names in walk(root):
        folders[:] = [name for name in folders if name not in TEST_FOLDERS]
        for name in names:
            if name.endswith(".py"):
                modules.update(_imported_modules(parent / name))
    return {
        distribution
        for package, distribution in _distributions().items()
        if any(f"{module}.".startswith(f"{package}.") for module in modules)
    }


def _imported_modules(file: Path) -> Iterator[str]:
    try:
        source = file.read_bytes()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(source if b"airflow" in source else b"")
    except (OSError, SyntaxError, ValueError, RecursionError):
        return  # Airflow reports the file when it is loaded.
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module=str(module), names=names) if module.startswith("airflow.providers"):
                yield from (f"{module}.{alias.name}" for alias in names)
            case ast.Attribute(value=ast.Name(id="task"), attr=kind) if kind in DECORATOR_PACKAGES:
                yield DECORATOR_PACKAGES[kind]
