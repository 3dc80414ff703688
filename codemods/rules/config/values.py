"""The values of options that Airflow 3 refuses, or takes in another way."""

from codemods.facts.deployment import Option

BACKENDS = "fab.auth_backends"
_OF_FAB = "airflow.providers.fab.auth_manager.api.auth.backend."
_KEPT_BACKENDS = ("basic_auth", "kerberos_auth", "session")
_EXECUTORS = {
    "DebugExecutor": "Use LocalExecutor, or `airflow dags test` to debug.",
    "DaskExecutor": "Choose another executor.",
    "CeleryKubernetesExecutor": (
        "Name both: CeleryExecutor,KubernetesExecutor. Give tasks `executor=`, not a queue."
    ),
    "LocalKubernetesExecutor": (
        "Name both: LocalExecutor,KubernetesExecutor. Give tasks `executor=`, not a queue."
    ),
    "SequentialExecutor": (
        "LocalExecutor takes its place, and runs tasks side by side. Name that, and check parallelism."
    ),
}
_ON = ("true", "t", "1")
# Options that are gone, and what a site loses if it had them on.
_RELIED_ON = {
    "core.enable_xcom_pickling": (
        "XCom values are no longer pickled, so a task that returns "
        "bytes or an object of its own class fails. "
        "Return plain data, or use an XCom backend, then remove this."
    ),
    "scheduler.allow_trigger_in_future": (
        "A run with a future logical date waits for it. Trigger with no date instead."
    ),
    "operators.allow_illegal_arguments": "An operator now always refuses an argument that it does not know.",
}


def new_backends(option: Option) -> str | None:
    """The value for [fab] auth_backends, or None if it is not known or names one that is gone."""
    names = [each.strip() for each in (option.value or "").split(",")]
    ends = [each.removeprefix("airflow.api.auth.backend.").removeprefix(_OF_FAB) for each in names]
    is_kept = option.value_span and all(each in _KEPT_BACKENDS for each in ends)
    return ",".join(_OF_FAB + each for each in ends) if is_kept else None


def loss(option: Option) -> str | None:
    """For an option that is gone: what the site relied on it for, if anything."""
    value = option.value
    if option.name in _RELIED_ON and (value is None or value.lower() in _ON):
        return _RELIED_ON[option.name]
    if option.name in ("smtp.smtp_user", "smtp.smtp_password") and value != "":
        return "Mail is sent without a login unless the connection smtp_default has one. Put it there."
    if option.name == "core.task_runner" and value and "StandardTaskRunner" not in value:
        return "There are no other task runners."
    return None


def refusal(option: Option) -> str | None:
    """For an option that is still read: what is wrong with its value, if anything."""
    key, value = option.name.rpartition(".")[2], option.value or ""
    gone = [
        name for name in _EXECUTORS if name in (each.strip().rpartition(".")[2] for each in value.split(","))
    ]
    if option.name == "core.executor" and gone:
        return f"{gone[0]} is gone. {_EXECUTORS[gone[0]]}"
    if option.name == "core.parallelism" and value == "0":
        return "parallelism no longer takes 0 for no limit. Give a number."
    if key == "hostname_callable" and ":" in value:
        return "hostname_callable takes a dotted path, with no colon."
    if key in ("log_filename_template", "log_id_template") and any(
        each in value for each in ("execution_date", "logical_date", "{ ts }")
    ):
        return f"{key} names a date, which a run may no longer have. Use the run's id, or remove the option."
    if key == "expose_config" and value == "non-sensitive-only":
        return "non-sensitive-only is now the same as True. Write that."
    return None
