"""Replace `is_venv_installed()`, which is gone, with the test that it made."""

from collections.abc import Iterator

from codemods.core.edits import Replace, Use, call, literal
from codemods.core.findings import Finding, finding
from codemods.core.spans import Site
from codemods.model.project import Project

BEFORE = "can_isolate = is_venv_installed()"
AFTER = 'can_isolate = bool(which("virtualenv") or find_spec("virtualenv"))'
HANDLES = ("airflow.operators.python.is_venv_installed",)


def find(project: Project) -> Iterator[Finding]:
    for file, reference, _ in project.references(*HANDLES):
        site, message = Site(file.path, reference.span), "is_venv_installed is gone."
        if not reference.call:
            yield finding(
                site, "breaks", f"{message} Airflow 3 makes environments with venv or uv, so drop the test."
            )
            continue
        on_path, importable = (
            call(Use(name, reference.imported), (literal("virtualenv", reference.quote),))
            for name in ("shutil.which", "importlib.util.find_spec")
        )
        test = Replace(file.path, reference.call.span, ("bool(", *on_path, " or ", *importable, ")"))
        yield finding(site, "breaks", message, test)
