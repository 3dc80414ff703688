"""Build and cache virtual environments that hold real Airflow.

For each target, `requirements/<target>.in` says what it needs in order to run tasks, and
`<target>.txt` pins everything. `scripts/add_release.py` writes both.
"""

import contextlib
import hashlib
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import msgspec
import platformdirs
from packaging.requirements import Requirement
from packaging.version import Version

from codemods.airflow import RELEASES, table
from codemods.verify.declarations import name_of
from codemods.verify.errors import VerifyError
from codemods.verify.resolving import Resolver, UvFailed, laid_over, run_uv, versions_in

REQUIREMENTS = Path(__file__).with_name("requirements")
OWN_PYTHON = "{}.{}".format(*sys.version_info)
RECORD = "environment.json"


class Recipe(msgspec.Struct, frozen=True):
    release: str
    pythons: tuple[str, ...]  # The first that can be had is used.
    extras: tuple[str, ...] = ()  # Of Airflow itself.
    providers: tuple[str, ...] = ()  # To be settled first: those of Airflow's day, or the newest.
    wanted: tuple[str, ...] = ()
    preferred: tuple[str, ...] = ()
    other_lines: tuple[str, ...] = ()


class Environment(msgspec.Struct, frozen=True):
    folder: str
    python_version: str
    versions: dict[str, str]
    left_out: dict[str, str]  # Each with the reason.

    @property
    def python(self) -> Path:
        return _interpreter(Path(self.folder))


def cache_folder() -> Path:
    return platformdirs.user_cache_path("airflow-codemods") / "verify"


def target_of(release: str) -> str:
    return ".".join(release.split(".")[:2])


def known_releases() -> dict[str, tuple[str, ...]]:
    """The releases that can be built, oldest first, each with the Pythons that it supports."""
    # uv no longer installs for Python 3.7.
    found = {
        release: tuple(pythons.removeprefix("3.7").split())
        for release, _day, pythons in table.rows("history")
    }
    found |= {each.version: each.pythons for each in RELEASES.values()}
    return dict(sorted(found.items(), key=lambda item: Version(item[0])))


def pythons_for(release: str, declared: Sequence[str] = (), near: str = OWN_PYTHON) -> tuple[str, ...]:
    """Those that it supports: the declared ones first, and each lot from the nearest."""

    def distance(python: str) -> int:
        return abs(Version(python).minor - Version(near).minor)

    return tuple(sorted(known_releases()[release], key=lambda each: (each not in declared, distance(each))))


def pins_of(target: str, suffix: str = "txt") -> list[str]:
    file = REQUIREMENTS / f"{target}.{suffix}"
    return file.read_text(encoding="utf-8").splitlines() if target in RELEASES else []


def airflow_python(target: str, requirements: Sequence[str] = ()) -> Path:
    """The interpreter of an environment with a target's Airflow and all of these requirements."""
    release = RELEASES[target].version
    environment = build(Recipe(release, pythons_for(release), wanted=tuple(sorted(set(requirements)))))
    if unmet := [*environment.left_out, *relaxed(requirements, environment)]:
        raise VerifyError(f"Airflow {release} cannot be installed with {', '.join(unmet)}")
    return environment.python


def relaxed(lines: Sequence[str], environment: Environment) -> Iterator[str]:
    """The requirements that the environment does not meet, each with the version that it has."""
    for wanted in map(Requirement, lines):
        version = environment.versions.get(name_of(wanted))
        applies = not wanted.marker or wanted.marker.evaluate({"python_version": environment.python_version})
        if version and applies and not wanted.specifier.contains(version, prereleases=True):
            yield f"{wanted.name}{wanted.specifier} ({version})"


def build(recipe: Recipe, progress: Callable[[str], None] | None = None) -> Environment:
    """Built on first use. After that it needs no network."""
    target = target_of(recipe.release)
    key = repr([recipe, str(Path(sys.executable).resolve()), pins_of(target), pins_of(target, "in")])
    folder = cache_folder() / f"airflow-{recipe.release}-{hashlib.sha256(key.encode()).hexdigest()[:12]}"
    if not _interpreter(folder).exists():
        if progress:
            count = len(recipe.providers) + len(recipe.wanted)
            added = f" and {count} more requirement(s)" if count else ""
            progress(f"Installing Airflow {recipe.release}{added} in {folder}")
        folder.parent.mkdir(parents=True, exist_ok=True)
        # Built aside and renamed, so that no process ever sees half an environment.
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix="building-") as staging:
            draft = Path(staging, "environment")
            (draft / RECORD).write_bytes(msgspec.json.encode(_fill(draft, recipe)))
            try:
                draft.rename(folder)
            except OSError as error:
                if not _interpreter(folder).exists():  # Otherwise another process finished first.
                    raise VerifyError(
                        f"{folder} has lost its interpreter; delete it and try again"
                    ) from error
    record = msgspec.json.decode((folder / RECORD).read_bytes(), type=Environment)
    return msgspec.structs.replace(record, folder=str(folder))


def _fill(draft: Path, recipe: Recipe) -> Environment:
    python_version = _create(draft, recipe.pythons)
    resolver = Resolver(_interpreter(draft), draft.parent, list(recipe.other_lines))
    while not resolver.install(pins := _settle(resolver, recipe)):
        pass
    return Environment("", python_version, versions_in(pins), resolver.left_out)


def _create(draft: Path, pythons: Sequence[str]) -> str:
    for version in pythons:
        base = Path(sys.executable).resolve() if version == OWN_PYTHON else version
        with contextlib.suppress(UvFailed):
            run_uv("venv", "--no-project", "--relocatable", "--python", base, draft)
            return version
    raise VerifyError(f"uv can neither find nor download one of Python {', '.join(pythons)}")


def _settle(resolver: Resolver, recipe: Recipe) -> list[str]:
    target = target_of(recipe.release)
    extras = f"[{','.join(recipe.extras)}]" if recipe.extras else ""
    fixed = [f"apache-airflow{extras}=={recipe.release}", *pins_of(target, "in")[1:]]
    providers, tested = list(map(Requirement, recipe.providers)), pins_of(target)
    if not tested:  # An older Airflow 2 works with the libraries of its day, and seldom with today's.
        day = f"--exclude-newer={(table.find('history', recipe.release) or [''])[0]}"
        tested = Resolver(resolver.python, resolver.folder).resolve(fixed, providers, [], day)
    elif providers:
        tested = resolver.resolve(fixed, providers, tested)
    settled = versions_in(tested)
    if not target.startswith("2."):  # Left free, an old pin of a library would bring back an old provider.
        fixed += (f"{name}=={each}" for name, each in settled.items() if "airflow-providers-" in name)
    return resolver.resolve(
        fixed, [*providers, *map(Requirement, recipe.wanted)], laid_over(tested, recipe.preferred)
    )


def _interpreter(environment: Path) -> Path:
    return environment / "bin" / "python"
