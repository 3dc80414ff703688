"""Have uv settle on versions, giving way only where the requirements cannot all be met."""

import re
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import uv
from packaging.requirements import Requirement

from codemods.verify.declarations import exact_version, name_of, parse
from codemods.verify.errors import VerifyError

FAILED_BUILD = re.compile(r"Failed to (?:download and )?build\s+`([\w.-]+)")


class UvFailed(VerifyError):
    """Its text is what uv said."""


def run_uv(*arguments: str | Path, folder: Path | None = None) -> None:
    command = [uv.find_uv_bin(), "--quiet", *map(str, arguments)]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if result.returncode:
        raise UvFailed(f"uv could not build the Airflow environment:\n{result.stderr.strip()}")


def versions_in(lines: Iterable[str]) -> dict[str, str]:
    requirements = filter(None, map(parse, lines))
    return {name_of(each): version for each in requirements if (version := exact_version(each))}


def laid_over(pins: Iterable[str], winning: Sequence[str]) -> list[str]:
    """The `winning` pins, and those of `pins` that are for other packages."""
    settled = versions_in(winning)
    return [*winning, *(line for line in pins if versions_in([line]).keys().isdisjoint(settled))]


@dataclass
class Resolver:
    python: Path
    folder: Path  # For its files. Being outside the project, it keeps that one's uv settings out.
    other_lines: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # Each with the reason.
    _as_wheels: list[str] = field(default_factory=list)  # Those that did not build from source.

    def resolve(
        self, fixed: Sequence[str], wanted: Iterable[Requirement], preferred: Sequence[str], *options: str
    ) -> list[str]:
        """Pins that meet `fixed`, as much of `wanted` as can be, and then as much of `preferred`.

        A pin that is wanted first turns into a preference, then a range is lifted, and last a
        package is left out.
        """
        asked = [Requirement(str(each)) for each in wanted]
        wishes = versions_in(map(str, asked))
        preferences = laid_over(preferred, [f"{name}=={version}" for name, version in wishes.items()])
        while True:
            asked = [each for each in asked if name_of(each) not in self.left_out]
            try:
                return self._compile([*fixed, *map(str, asked)], preferences, options)
            except UvFailed as failure:
                if not self._give_way(asked, str(failure)):
                    raise

    def install(self, pins: Sequence[str]) -> bool:
        """False if a package did not build, and the versions are to be settled again."""
        kept = (line for line in pins if not (each := parse(line)) or name_of(each) not in self.left_out)
        file = self._write("install.txt", [*self._indexes(), *kept])
        try:
            run_uv("pip", "install", "--python", self.python, "--no-deps", "-r", file, folder=self.folder)
        except UvFailed as failure:
            name = _unbuilt(str(failure))
            if not name or name in self.left_out:
                raise
            if name in self._as_wheels:
                self.left_out[name] = "it does not build here"
            else:
                self._as_wheels.append(name)
            return False
        return True

    def _compile(self, lines: Sequence[str], preferences: Sequence[str], options: Sequence[str]) -> list[str]:
        output = self._write("pins.txt", preferences)  # uv keeps what it can of the file that it writes.
        wanted = self._write("wanted.txt", [*self.other_lines, *lines])
        # An override whose marker never holds takes a package out, whoever depends on it.
        dropped = self._write("left-out.txt", (f"{name}; python_version < '0'" for name in self.left_out))
        run_uv(
            *("pip", "compile", f"{wanted}", f"--output-file={output}", f"--python={self.python}"),
            *("--no-header", "--no-annotate", f"--overrides={dropped}", *options),
            *(f"--only-binary={name}" for name in self._as_wheels),
            folder=self.folder,
        )
        return output.read_text(encoding="utf-8").splitlines()

    def _give_way(self, asked: list[Requirement], complaint: str) -> bool:
        fetched = [each for each in asked if each.url and _host(each.url) in complaint]
        unreachable = [line for line in self.other_lines if _host(line) in complaint]
        if fetched or unreachable:
            self.other_lines = [line for line in self.other_lines if fetched or line != unreachable[0]]
            self.left_out[name_of(fetched[0]) if fetched else _host(unreachable[0])] = "it cannot be fetched"
            return True
        if "Failed to fetch" in complaint:  # The index is down, which is no fault of any package.
            return False
        if (unbuilt := _unbuilt(complaint)) and unbuilt not in self._as_wheels:
            self._as_wheels.append(unbuilt)
            return True
        words = [word.strip(".-") for word in re.findall(r"[\w.-]+", complaint.lower().replace("_", "-"))]
        blamed = sorted(
            (each for each in asked if name_of(each) in words), key=lambda each: words.index(name_of(each))
        )
        pinned = [each for each in asked if exact_version(each) and not _is_provider(each)]
        ranged = [each for each in blamed if each.specifier and not _is_provider(each)]
        bounded = [each for each in blamed if each.specifier]
        if loosened := (pinned if any(each in pinned for each in blamed) else ranged[:1] or bounded[:1]):
            for each in loosened:
                each.specifier = type(each.specifier)()
            return True
        if unbuilt := next((each for each in self._as_wheels if each in words), None):
            self._as_wheels.remove(unbuilt)
            self.left_out[unbuilt] = "it does not build here"
        elif blamed:
            is_unknown = "not found in the package registry" in " ".join(complaint.split())
            self.left_out[name_of(blamed[0])] = "no index has it" if is_unknown else "no release of it fits"
        else:
            return False
        return True

    def _indexes(self) -> list[str]:
        return [line for line in self.other_lines if line.startswith("-")]

    def _write(self, name: str, lines: Iterable[str]) -> Path:
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return self.folder / name


def _unbuilt(complaint: str) -> str | None:
    match = FAILED_BUILD.search(complaint)
    return name_of(Requirement(match[1])) if match else None


def _is_provider(requirement: Requirement) -> bool:
    return name_of(requirement).startswith("apache-airflow-providers-")


def _host(line: str) -> str:
    """Without the credentials that may stand before it. For a file, its name."""
    match = re.search(r"://(?:[^/\s]*@)?([^/\s:]+)", line)
    return match[1] if match else Path(line).name
