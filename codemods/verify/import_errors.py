"""Read the text of Airflow's import errors, and say how to get past each."""

import re
from pathlib import PurePath
from typing import NamedTuple

from codemods.verify.layout import Tree
from codemods.verify.providers import is_provider_package

MISSING_MODULE = re.compile(r"^(?:ModuleNotFoundError|ImportError): No module named '([\w.]+)'")
FRAME = re.compile(r'File "([^"]+)", line (\d+), in (\S+)\n(?: {4}(.*))?')
PROJECT_FRAME = re.compile(r'File "<project>/([^"]+)", line (\d+)')
LIBRARY = re.compile(r".*/(?:site-packages|python3\.\d+)/(.+?)(?:/__init__)?\.py")
OR_STAND_IN = "or pass --stand-in-missing"
REMEDIES = {
    re.compile(
        r"Variable \S+ does not exist|KeyError: 'AIRFLOW_VAR_"
    ): f"supply it with --variables, {OR_STAND_IN}",
    re.compile(r"conn_id \S+ isn't defined"): f"supply it with --connections, {OR_STAND_IN}",
    re.compile(r'File "<frozen os>"|/os\.py", line'): f"set that environment variable, {OR_STAND_IN}",
    re.compile(r"did not finish in"): "raise --load-timeout, or name the call that waits with --stand-in",
}


class Obstacle(NamedTuple):
    """Why something was not checked. Files with the same cause are listed together."""

    cause: str
    remedy: str = ""
    place: str = ""

    def __str__(self) -> str:
        return self.cause + (self.place and f" ({self.place})") + (self.remedy and f"; {self.remedy}")


def summary(error: str) -> str:
    """The exception that ends a traceback, and the last place in the project that it passed through."""
    return str(Obstacle(_exception(error), place=_place(error)))


def on_airflow_2(error: str, project: Tree) -> Obstacle:
    if missing := missing_package(error, project, "2"):
        return missing
    if (match := MISSING_MODULE.match(_exception(error))) and (found := project.module_files().get(match[1])):
        remedy = f"if it is {found}, pass --import-path {found.parent}"
        return Obstacle(f"{match[1]} cannot be imported", remedy, _place(error))
    if remedy := next((advice for pattern, advice in REMEDIES.items() if pattern.search(error)), ""):
        return Obstacle(_exception(error), remedy, _place(error))
    if re.search("stand_in_|Placeholder", _exception(error)):
        remedy = "a stand-in did not suit, so supply the real value"
    elif call := _failed_call(error):
        remedy = f"if that call needs your network, pass --stand-in {call}"
    return Obstacle(f"already fails on Airflow 2: {_exception(error)}", remedy, _place(error))


def on_airflow_3(error: str, project: Tree) -> Obstacle | None:
    """If the fault lies with what is installed, and not with the DAG."""
    frames = _beyond_the_project(error)
    library = (match := LIBRARY.fullmatch(frames[-1][0]) if frames else None) and match[1].partition("/")[0]
    is_importing = bool(frames) and frames[0][2] == "<module>"
    if is_importing and library and library != "airflow" and not MISSING_MODULE.match(_exception(error)):
        cause = f"{library} does not import beside Airflow 3: {_exception(error)}"
        return Obstacle(cause, "choose other versions with --airflow3-requirements", _place(error))
    return missing_package(error, project, "3")


def missing_package(error: str, project: Tree, major: str) -> Obstacle | None:
    """If installing something would bring the module that an error blames."""
    if not (match := MISSING_MODULE.match(_exception(error))):
        return None
    module = match[1]
    if "." in module:  # Its package is installed, so the module has gone from it.
        is_missing = is_provider_package(module) or (
            module.count(".") <= 2 and module.startswith(("google.", "azure."))
        )
    else:
        is_missing = module not in project.module_files()
    otherwise = OR_STAND_IN if major == "2" else f"or pass --stand-in {module}"
    remedy = f"add its package with --requirements, {otherwise}"
    return (
        Obstacle(f"{module} is not installed with Airflow {major}", remedy, _place(error))
        if is_missing
        else None
    )


def _last_traceback(error: str) -> str:
    return error.rpartition("Traceback (most recent call last):\n")[2]


def _exception(error: str) -> str:
    lines = _last_traceback(error).splitlines()
    start = next((index for index, line in enumerate(lines) if line and not line[0].isspace()), 0)
    return " ".join(" ".join(lines[start:]).split())


def _place(error: str) -> str:
    return ":".join(next(reversed(PROJECT_FRAME.findall(error)), ()))


def _beyond_the_project(error: str) -> list[tuple[str, str, str, str]]:
    """The frames after the project's last: file, line, function and code."""
    frames = FRAME.findall(_last_traceback(error))
    own = [index for index, frame in enumerate(frames) if frame[0].startswith("<project>")]
    return frames[own[-1] + 1 :] if own else []


def _failed_call(error: str) -> str | None:
    """The library's function that the project called last, unless that is one of Airflow's core."""
    for file, _, function, _ in _beyond_the_project(error):
        module = ".".join(PurePath(match[1]).parts) if (match := LIBRARY.fullmatch(file)) else ""
        if not function.isidentifier() or (module.startswith("airflow.") and ".hooks." not in module):
            return None
        if module and function == "__init__":
            called = re.search(
                r"\b([A-Z]\w*)\(", error.rpartition('File "<project>')[2].partition("File ")[0]
            )
            return f"{module}.{called[1]}" if called else None
        if module and "wrap" not in function and function != "inner":
            return f"{module}.{function}"
    return None
