"""What depends on how the site is operated, and so is said once for the project."""

from collections.abc import Iterable

from codemods.core.spelling import first_of
from codemods.model.graph import DagNode
from codemods.model.project import Project

_NAMED_AT_MOST = 3


def note(project: Project, text: str, dags: Iterable[DagNode | None]) -> None:
    """Say it if it concerns any DAG, with their names."""
    names = sorted({dag.name for dag in dags if dag and not project.files[dag.file].is_test})
    if names:
        project.notes[f"{text} It concerns {first_of(names, _NAMED_AT_MOST)}."] = None
