"""Read the text of Airflow's import errors."""

import re

from codemods.verify.layout import Tree, walk
from codemods.verify.providers import is_provider_package

MISSING_MODULE = re.compile(r"^(?:ModuleNotFoundError|ImportError): No module named '([\w.]+)'")
PROJECT_FRAME = re.compile(r'File "<project>/([^"]+)", line (\d+)')
REMEDIES = {
    re.compile(r"Variable \S+ does not exist"): "supply it with --variables",
    re.compile(r"conn_id \S+ isn't defined"): "supply it with --connections",
}


def remedy(error: str) -> str | None:
    return next((advice for pattern, advice in REMEDIES.items() if pattern.search(error)), None)


def summary(error: str) -> str:
    """The exception that ends a traceback, and the last place in the project that it passed through."""
    lines = error.rpartition("Traceback (most recent call last):\n")[2].splitlines()
    start = next((index for index, line in enumerate(lines) if line and not line[0].isspace()), 0)
    message = " ".join(" ".join(lines[start:]).split())
    places = PROJECT_FRAME.findall(error)
    return "{} ({}:{})".format(message, *places[-1]) if places else message


def missing_package(error: str, project: Tree) -> str | None:
    """The module that an error blames, if installing something would bring it."""
    if not (match := MISSING_MODULE.match(summary(error))):
        return None
    module = match[1]
    if is_provider_package(module):
        return module
    if "." in module:  # Its package is installed, so the module has gone from it.
        return module if module.count(".") <= 2 and module.startswith(("google.", "azure.")) else None
    in_project = any(module in folders or f"{module}.py" in files for _, folders, files in walk(project.root))
    return None if in_project else module
