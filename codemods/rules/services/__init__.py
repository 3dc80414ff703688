"""Give a site the services and settings that Airflow 3 cannot run without.

In a Compose file, the web server's command becomes `api-server` and its service keeps its name. A
`dag-processor` service is modelled on the scheduler. Every Airflow service gets the execution API's URL and a
JWT secret, which is read from the environment and never invented. Where the repository shows that the site
has users, it gets the FAB auth manager. Health checks move to `/api/v2/monitor/health`.

For Helm values, Kubernetes manifests and scripts, what is missing is reported.
"""

from collections.abc import Iterator

from codemods.core.findings import Finding
from codemods.core.spans import Site
from codemods.model.project import Project
from codemods.rules.services import compose, elsewhere
from codemods.rules.shared.deployment import deployments, report, swap
from codemods.rules.shared.stacks import stacks

EXAMPLE_FILE = "compose.yaml"
BEFORE = """
x-airflow: &airflow
  build: .
  environment:
    AIRFLOW__CORE__EXECUTOR: LocalExecutor
services:
  web:
    <<: *airflow
    command: webserver
  scheduler:
    <<: *airflow
    command: scheduler
"""
AFTER = """
x-airflow: &airflow
  build: .
  environment:
    AIRFLOW__CORE__EXECUTOR: LocalExecutor
    AIRFLOW__API_AUTH__JWT_SECRET: ${AIRFLOW__API_AUTH__JWT_SECRET:?set it to a long random string}
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://web:8080/execution/
services:
  web:
    <<: *airflow
    command: api-server
  scheduler:
    <<: *airflow
    command: scheduler
  dag-processor:
    <<: *airflow
    command: dag-processor
"""


def find(project: Project) -> Iterator[Finding]:
    for stack in stacks(project):
        yield from compose.find(project, stack)
    yield from elsewhere.find(project)
    for path, file in deployments(project):
        for url in file.urls:
            if url.kind == "health" and url.host in ("airflow", "local"):
                edits = (swap(path, span, new) for new, span in url.changes)
                yield report(
                    project, Site(path, url.span), "breaks", "/health is now /api/v2/monitor/health.", *edits
                )
