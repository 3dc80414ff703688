"""What depends on how the site is operated, and so is said once for the project."""

from collections.abc import Iterable

from codemods.model.graph import DagNode
from codemods.model.project import Project


def add(project: Project, text: str) -> None:
    project.checklist.setdefault(text, set())


def add_for(project: Project, text: str, dags: Iterable[DagNode | None]) -> None:
    """Add it if it concerns any DAG, with their names."""
    if names := {dag.name for dag in dags if dag and not project.files[dag.file].is_test}:
        project.checklist.setdefault(text, set()).update(names)
