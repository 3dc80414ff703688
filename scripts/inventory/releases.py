"""List the names of one release of Airflow or of a provider, from its source or from an install."""

import json
import os
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import platformdirs
import uv

from codemods.airflow.moves import Status
from codemods.verify.environments import airflow_python
from inventory.paths import STANDARD, is_airflow, is_provider, is_within, leaf, parent
from inventory.source import ModuleSource, read_tree

# Importing these would define DAGs, run migrations or patch the interpreter, so their source decides.
NEVER_IMPORTED = ("airflow.example_dags", "airflow.migrations", "airflow.www.gunicorn_config")


@dataclass(frozen=True)
class Name:
    origin: str  # the path that defines it, which may be in another distribution
    status: Status = "works"
    is_module: bool = False
    is_public: bool = True  # defined or offered on purpose, not merely imported
    notice: str | None = None


@dataclass
class Release:
    sources: dict[str, ModuleSource]
    names: dict[str, Name]

    @property
    def has_core(self) -> bool:
        return "airflow.models" in self.sources


class Probed(msgspec.Struct):
    """One entry of the probe's answer."""

    definition: str | None = None
    is_module: bool = False
    is_virtual: bool = False  # a module with no file, which only forwards its names
    identity: int | None = None
    redirect: str | None = None
    warning: str | None = None
    untried: bool = False  # it needs a package that is not installed
    fails: bool = False


def published(distribution: str, version: str) -> Release:
    """A release as its source describes it."""
    return _from_source(read_tree(unpacked(distribution, version)))


def unpacked(distribution: str, version: str) -> Path:
    """The folder that holds a release's wheel, which is downloaded once."""
    folder = platformdirs.user_cache_path("airflow-codemods") / "wheels" / f"{distribution}-{version}"
    if not folder.exists():
        draft = folder.with_name(folder.name + ".partial")
        install = ["pip", "install", "--quiet", "--no-deps", "--python", str(airflow_python("2.11"))]
        pin = f"{distribution}=={version}"
        subprocess.run([uv.find_uv_bin(), *install, "--target", str(draft), pin], check=True)
        draft.rename(folder)
    return folder


def site_packages(version: str) -> Path:
    return next(airflow_python(version).parent.parent.glob("lib/python*/site-packages"))


def installed(versions: Iterable[str], older: Iterable[Release]) -> dict[str, Release]:
    """Core, the task SDK and the standard provider as they import. Each tries the others' paths too."""
    written = {
        version: _from_source(
            {
                name: source
                for name, source in read_tree(site_packages(version)).items()
                if not is_provider(name) or is_within(name, STANDARD)
            }
        )
        for version in versions
    }
    paths = {path for release in older for path in release.names if not is_provider(path)}
    paths.update(path for release in written.values() for path in release.names)
    installs = {}
    for version, static in written.items():
        installs[version] = _as_imported(version, static, paths)
        paths.update(installs[version].names)
    return installs


def _as_imported(version: str, static: Release, paths: set[str]) -> Release:
    sources = static.sources
    lazy = [f"{source.name}.{name}" for source in sources.values() for name in source.lazy]
    request: dict[str, list[str]] = {name: [] for name in sources}
    for path in sorted({*lazy, *paths} - {"airflow"}):
        request.setdefault(parent(path), []).append(leaf(path))
    answer = run_probe(
        version, {m: names for m, names in request.items() if not is_within(m, *NEVER_IMPORTED)}
    )

    untried = (
        *NEVER_IMPORTED,
        *(path for path, entry in answer.items() if entry.untried and path in sources),
    )
    unimported = {path: name for path, name in static.names.items() if is_within(path, *untried)}
    names = unimported | dict(_from_probe(static, answer))
    return Release(sources, _follow_origins(names))


def run_probe(version: str, request: dict[str, list[str]]) -> dict[str, Probed]:
    with tempfile.TemporaryDirectory() as folder:
        request_file, answer_file = Path(folder, "request.json"), Path(folder, "answer.json")
        request_file.write_text(json.dumps(request))
        environment = {key: value for key, value in os.environ.items() if not key.startswith("AIRFLOW")}
        command: list[str | Path] = [
            airflow_python(version),
            "-I",
            Path(__file__).with_name("probe.py"),
            request_file,
            answer_file,
        ]
        result = subprocess.run(
            command, env=environment | {"AIRFLOW_HOME": folder}, cwd=folder, capture_output=True, text=True
        )
        if result.returncode:
            raise RuntimeError(f"the probe failed on Airflow {version}:\n{result.stderr}")
        return msgspec.json.decode(answer_file.read_bytes(), type=dict[str, Probed])


def star_bindings(source: ModuleSource, sources: dict[str, ModuleSource]) -> list[str]:
    """What `from module import *` binds."""
    if source.exported is not None:
        return source.exported
    inherited = [
        name
        for star in source.star_imports
        if star in sources
        for name in star_bindings(sources[star], sources)
    ]
    return sorted(
        {name for name in [*source.defined, *source.imported, *inherited] if not name.startswith("_")}
    )


def _from_source(sources: dict[str, ModuleSource]) -> Release:
    names: dict[str, Name] = {}
    for source in sources.values():
        status: Status = "warns" if source.notice else "works"
        names.setdefault(source.name, Name(source.name, status, is_module=True, notice=source.notice))
        for path, new in source.redirects.items():
            if parent(path) not in sources:
                names[parent(path)] = Name(parent(path), "warns", is_module=True)
                names[path] = Name(new, "warns", notice=new)
        for local, name in _bindings(source, sources):
            path = f"{source.name}.{local}"
            if not (path in sources and name.origin == path and local in source.imported):
                names[path] = replace(name, status=status, notice=name.notice or source.notice)
    return Release(sources, _follow_origins(names))


def _bindings(source: ModuleSource, sources: dict[str, ModuleSource]) -> Iterator[tuple[str, Name]]:
    is_sdk_facade = parent(source.name) == "airflow.sdk" and not source.defined and not source.is_package
    is_shim = is_sdk_facade or (source.notice is not None and not source.callables)
    for star in filter(sources.__contains__, source.star_imports):
        for local in star_bindings(sources[star], sources):
            yield local, Name(f"{star}.{local}", is_public=is_shim and local in sources[star].callables)
    for local, origin in source.imported.items():
        is_forwarded = is_shim and is_airflow(origin) and not origin.endswith("Warning")
        is_offered = is_within(origin, source.name) or local in (source.exported or ())
        yield local, Name(origin, is_public=is_forwarded or is_offered)
    for local in source.defined:
        notice, cls = source.notices.get(local), source.classes.get(local)
        is_alias = cls is not None and cls.adds_nothing and bool(notice or source.notice)
        origin = source.qualify(cls.bases[0] if cls and is_alias else local)
        if not is_airflow(origin) or origin.endswith(".BaseOperator") or "exceptions" in origin:
            origin = source.qualify(local)  # an empty subclass of these is a thing in its own right
        yield local, Name(origin, notice=notice)


def _from_probe(static: Release, answer: dict[str, Probed]) -> Iterator[tuple[str, Name]]:
    definers: dict[tuple[int | None, str], list[str]] = defaultdict(list)
    for path, entry in answer.items():
        if entry.identity and path in static.names and static.names[path].origin == path:
            definers[entry.identity, leaf(path)].append(path)
    for path, entry in answer.items():
        written = static.names.get(path)
        if entry.untried and not entry.redirect:
            continue
        status: Status = "fails" if entry.fails else "warns" if entry.warning or entry.is_virtual else "works"
        if entry.redirect:
            yield path, Name(entry.redirect, status, entry.is_module, notice=entry.warning)
        elif written and not entry.is_module:
            # The source may try several imports in turn, of which only one takes effect.
            bound = answer.get(written.origin, Probed()).identity
            is_misread = not written.notice and written.origin != path and bound != entry.identity
            is_misread &= written.origin.startswith("airflow.")
            origin = entry.definition if is_misread and entry.definition else written.origin
            yield path, replace(written, origin=origin, status=status, notice=written.notice or entry.warning)
        else:
            origin = next(iter(definers[entry.identity, leaf(path)]), entry.definition or path)
            source = static.sources.get(parent(path))
            is_public = (
                written.is_public if written else entry.is_virtual or not source or leaf(path) in source.lazy
            )
            yield path, Name(origin, status, entry.is_module, is_public, entry.warning)


def _follow_origins(names: dict[str, Name]) -> dict[str, Name]:
    followed = {}
    for path, name in names.items():
        origin, seen = name.origin, {path}
        while origin in names and origin not in seen:
            seen.add(origin)
            origin = names[origin].origin
        is_module = name.is_module or (origin in names and names[origin].is_module)
        followed[path] = replace(name, origin=origin, is_module=is_module)
    return followed
