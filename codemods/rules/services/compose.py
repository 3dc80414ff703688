"""The API server and the settings of a Compose file."""

import re
from collections.abc import Iterator

from codemods.airflow.deployment import FAB_AUTH_MANAGER
from codemods.core.findings import Finding
from codemods.core.spans import Site
from codemods.facts.deployment import Command
from codemods.model.project import Project
from codemods.rules.services import dag_processor
from codemods.rules.shared import checklist
from codemods.rules.shared.command_lines import migrated
from codemods.rules.shared.deployment import AUTH_MANAGER, report, signs_of_users, variable_of
from codemods.rules.shared.stacks import SERVERS, Stack

EXECUTION_API, JWT_SECRET = "core.execution_api_server_url", "api_auth.jwt_secret"
_BASE_URL = ("api.base_url", "webserver.base_url")
_FROM_THE_HOST = f"${{{variable_of(JWT_SECRET)}:?set it to a long random string}}"
_NO_EXECUTOR = (
    "With no executor named, tasks ran one at a time. Airflow 3 takes LocalExecutor, which runs 32."
)
_NO_USERS = (
    "Logins now go through SimpleAuthManager, which knows none "
    "of the database's users. To keep them, install "
    f"the FAB provider and set {variable_of(AUTH_MANAGER)} to {FAB_AUTH_MANAGER}."
)


def find(project: Project, stack: Stack) -> Iterator[Finding]:
    servers = stack.running(*SERVERS)
    for server in stack.running("webserver"):
        yield from migrated(project, stack.path, server)
    yield from dag_processor.find(project, stack)
    if stack.running("webserver") and not (stack.settings("core.executor") or stack.has_unseen_variables):
        checklist.add(project, _NO_EXECUTOR)
    # A stack that is on Airflow 3 may have its settings in a file that we do not see.
    if stack.has_unseen_variables and servers and not stack.running("webserver"):
        return
    schedulers = stack.running("scheduler")
    if schedulers and servers:
        yield from _connections(project, stack, servers[0], schedulers[0])
    elif schedulers and not any(each.running(*SERVERS) for each in stack.neighbours):
        message = (
            "Tasks now need an API server, and this file starts none. Add a service that runs `api-server`."
        )
        if not stack.settings(EXECUTION_API):
            yield report(project, Site(stack.path, schedulers[0].span), "breaks", message)
    if (first := [*servers, *stack.running("standalone")]) and not stack.settings(AUTH_MANAGER):
        if any(project.sites.are_one(each.path, stack.path) for each in project.shared(signs_of_users)):
            message = (
                "The site's users need the FAB auth manager: "
                f"{variable_of(AUTH_MANAGER)} is {FAB_AUTH_MANAGER}."
            )
            edits = stack.setting(AUTH_MANAGER, FAB_AUTH_MANAGER)
            yield report(
                project, Site(stack.path, stack.containers[first[0].service].key), "breaks", message, *edits
            )
        elif servers:
            checklist.add(project, _NO_USERS)


def _connections(project: Project, stack: Stack, server: Command, scheduler: Command) -> Iterator[Finding]:
    """What lets a task in one container reach the API server in another."""
    if not stack.settings(EXECUTION_API) and server.service != scheduler.service:
        url = _url(stack, server)
        message = (
            "Tasks now call the API server: "
            f"{variable_of(EXECUTION_API)} is {url or 'its URL with /execution/'}."
        )
        edits = stack.setting(EXECUTION_API, url) if url else []
        is_unsure = bool(edits) and any(each.value is None for each in stack.settings(*_BASE_URL))
        differs = "If the site's base_url has a path, put that before /execution/." * is_unsure
        yield report(
            project,
            Site(stack.path, stack.containers[scheduler.service].key),
            "breaks",
            message,
            *edits,
            differs=differs,
        )
    if not stack.settings(JWT_SECRET, "api_auth.jwt_private_key_path"):
        name = variable_of(JWT_SECRET)
        message = f"The services now sign their calls, so all need the same {name}."
        differs = f"Compose now needs {name} in its environment or in .env. `openssl rand -hex 64` makes one."
        edits = stack.setting(JWT_SECRET, _FROM_THE_HOST)
        yield report(
            project,
            Site(stack.path, server.span.start),
            "breaks",
            message,
            *edits,
            differs=differs * bool(edits),
        )


def _url(stack: Stack, server: Command) -> str | None:
    ports = {each.value for each in stack.settings("api.port", "webserver.web_server_port")}
    port = server.port if server.port != "" else next(iter(ports), "8080") if len(ports) < 2 else None
    has_tls = any(
        each.value != "" for each in stack.settings("api.ssl_cert", "webserver.web_server_ssl_cert")
    )
    is_plain = not has_tls and "network_mode" not in stack.containers[server.service].keys
    # The whole server lies under the path of base_url.
    prefix, *others = {each.value or "" for each in stack.settings(*_BASE_URL)} or {""}
    is_known = is_plain and port and port.isdigit() and not others and re.fullmatch(r"[\w/.-]*", prefix)
    return f"http://{server.service}:{port}{prefix}/execution/" if is_known else None
