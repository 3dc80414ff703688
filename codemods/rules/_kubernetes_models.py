"""The Kubernetes client's models, which take only keywords in its newest releases."""

import re
from collections.abc import Iterator

from codemods.facts.syntax import Site
from codemods.findings import Finding, finding
from codemods.model.project import Project
from codemods.rewrite.edits import NameItem

_MODEL = re.compile(r"V\d\w+")
# Only these have kept their order from one release to the next.
_FIELDS = {
    "V1ConfigMapEnvSource": ("name", "optional"),
    "V1EnvVar": ("name", "value", "value_from"),
    "V1LocalObjectReference": ("name",),
    "V1PersistentVolumeClaimVolumeSource": ("claim_name", "read_only"),
    "V1SecretEnvSource": ("name", "optional"),
}


def find(project: Project) -> Iterator[Finding]:
    for file, reference, dotted in project.references("kubernetes.client"):
        name, call = dotted.rpartition(".")[2], reference.call
        if not (call and (call.positional or call.index("*") is not None) and _MODEL.fullmatch(name)):
            continue
        if not any(each.target.partition(".")[0] == "airflow" for each in file.imports):
            continue  # it may run elsewhere, with a client of its own
        site, fields = Site(file.path, call.span), _FIELDS.get(name, ())
        message = f"{name} takes only keywords from release 37 of the Kubernetes client."
        if call.positional <= len(fields) and call.index("*") is None:
            edits = (NameItem(file.path, call.span, index, fields[index]) for index in range(call.positional))
            yield finding(site, "breaks", message, *edits)
        else:
            yield finding(site, "breaks", f"{message} Name each argument.")
