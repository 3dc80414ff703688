"""Find the provider distributions that a project imports."""

import ast
from collections.abc import Iterator
from importlib.util import decode_source
from pathlib import Path

from codemods.airflow.moves import distribution, provider_packages
from codemods.read.python.parsing import parse
from codemods.verify.layout import Tree

VIRTUALENV = "virtualenv"  # No provider, but Airflow 2 refuses its operator without it.
DECORATOR_PACKAGES = {
    "virtualenv": VIRTUALENV,
    "docker": "airflow.providers.docker",
    "kubernetes": "airflow.providers.cncf.kubernetes",
    "pyspark": "airflow.providers.apache.spark",
}


def is_provider_package(module: str) -> bool:
    """Whether this is a provider's own package or a namespace above it, not a module within one."""
    return any(f"{package}.".startswith(f"{module}.") for package in provider_packages())


def imported_providers(tree: Tree) -> set[str]:
    files = (parent / name for parent, _, names in tree.walk_deployed() for name in names)
    modules = {module for file in files if file.suffix == ".py" for module in _imported_modules(file)}
    return {*filter(None, map(distribution, modules)), *(modules & {VIRTUALENV})}


def _imported_modules(file: Path) -> Iterator[str]:
    try:
        source = file.read_bytes()
        tree = parse(decode_source(source) if b"airflow" in source else "")
    except (OSError, SyntaxError, ValueError, RecursionError):
        return  # Airflow reports the file when it is loaded.
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module=str(module), names=names) if module.startswith("airflow.providers"):
                yield from (f"{module}.{alias.name}" for alias in names)
            case ast.Name(id=name) if name.endswith("VirtualenvOperator"):
                yield VIRTUALENV
            case ast.Attribute(value=ast.Name(id="task"), attr=kind) if kind in DECORATOR_PACKAGES:
                yield DECORATOR_PACKAGES[kind]
