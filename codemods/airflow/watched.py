"""What readers record the uses of. A rule that needs more adds it here."""

from typing import Literal

# Packages, and built-in names, whose every use becomes a `Reference`.
PACKAGES = frozenset({"airflow", "kubernetes", "datetime", "pendulum", "random", "sys", "uuid"})
BUILTINS = ("exit", "quit", "SystemExit")

# What an operator or hook may use of itself. Each use becomes a `Member`.
MEMBERS = (
    *("self.dag.", "self.skip.", "self.get_task_instances.", "self.priority_weight_total."),
    *("self.log.setLevel.", "self.log.addHandler."),
)


# Words that read the same in Python, Jinja and shell scripts.
Phrase = Literal[
    "run_id", "AIRFLOW_CTX_EXECUTION_DATE", "trigger_dag", "dags trigger", "/dagRuns", "XCom.set"
]

# What must follow each. The part of a run id before the separator is its type, which has not changed.
PHRASES: dict[Phrase, str] = {
    "run_id": (
        r"""[\\"'\])]*\s*[.|]\s*(?:r?split|r?partition|replace|removeprefix)"""
        r"""\([\\"']+(?:scheduled)?__[\\"'](?![^()]*\)\[0\])"""
    ),
    "AIRFLOW_CTX_EXECUTION_DATE": r"\b(?!=)",
    "trigger_dag": r"\(",
    "dags trigger": r"\b",
    "/dagRuns": r"(?![/?\w])",
    "XCom.set": r"\(",
}
