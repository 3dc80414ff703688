"""Report each `# TODO(airflow3):` comment.

`fix` leaves such a comment where moving an import would otherwise hide an open finding. It removes the
comment once it can see that the finding is dealt with; where it cannot, delete it yourself.
Your own comments of this form are reported too.
"""

from collections.abc import Iterator

from codemods.core.findings import Finding, finding
from codemods.core.spans import Site
from codemods.model.project import Project
from codemods.model.reminders import MARKER

BEFORE = """
# TODO(airflow3): schedule: settle dates and catchup as `airflow-codemods check` says, then delete this.
with DAG("harvest", schedule=settings["schedule"], catchup=False):
    ...
"""


def find(project: Project) -> Iterator[Finding]:
    for path, file in project.files.items():
        for comment in file.comments:
            if MARKER in comment.text:
                yield finding(Site(path, comment.span), "changes", comment.text[comment.text.index(MARKER) :])
