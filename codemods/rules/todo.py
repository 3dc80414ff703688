"""Report each `# TODO(airflow3):` comment.

`fix` leaves such a comment where moving an import would otherwise hide an open finding. Delete it once
the finding is dealt with. Your own comments of this form are reported too.
"""

from collections.abc import Iterator

from codemods.facts.syntax import Site
from codemods.findings import Finding, finding
from codemods.model.project import Project
from codemods.rules._evidence import MARKER

BEFORE = """
# TODO(airflow3): schedule: write out Airflow 2's timetable and catchup, then delete this.
with DAG("harvest", schedule=settings["schedule"], catchup=False):
    ...
"""


def find(project: Project) -> Iterator[Finding]:
    for path, file in project.files.items():
        for comment in file.comments:
            if MARKER in comment.text:
                yield finding(Site(path, comment.span), "changes", comment.text[comment.text.index(MARKER) :])
