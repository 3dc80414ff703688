"""Regenerate options.tsv: the options that Airflow 2 can read and the newest Airflow cannot."""

import json
import os
import subprocess
import tempfile
from typing import Any

from inventory import tables

from codemods.airflow import TARGETS
from codemods.airflow.moves import NOTHING
from codemods.verify.environments import airflow_python

# Each runs inside an Airflow, and prints JSON on its last line.
ON_AIRFLOW_2 = """
from airflow.configuration import conf
aliases = {old[:2]: new for new, old in conf.deprecated_options.items()}
sections = conf.configuration_description
described = {(name, key) for name in sections for key in sections[name]["options"]}
answer = [(option, aliases.get(option)) for option in described | aliases.keys() if conf.has_option(*option)]
answer += [((old, "*"), (new, "*")) for new, (old, _) in conf.deprecated_sections.items()]
"""
ON_AIRFLOW_3 = """
from airflow.cli.commands.config_command import CONFIGS_CHANGES
from airflow.configuration import conf
renamed = {(each.config.section, each.config.option): each.renamed_to for each in CONFIGS_CHANGES}
answer = []
for option, alias in question:
    successor = renamed.get(tuple(alias or option))
    if not conf.has_option(*option):
        works = alias and (alias[1] == "*" or conf.has_option(*alias))
        answer.append((option, alias if works else None, successor and (successor.section, successor.option)))
"""


def ask(version: str, code: str, question: object = None) -> Any:
    program = f"import json, sys\nquestion = json.load(sys.stdin)\n{code}\nprint()\nprint(json.dumps(answer))"
    with tempfile.TemporaryDirectory() as home:
        result = subprocess.run(
            [airflow_python(version), "-W", "ignore", "-c", program],
            input=json.dumps(question).encode(),
            env={"AIRFLOW_HOME": home, "PATH": os.environ["PATH"]},
            stdout=subprocess.PIPE,
            check=True,
        )
    return json.loads(result.stdout.splitlines()[-1])


if __name__ == "__main__":
    gone = ask(TARGETS[-1], ON_AIRFLOW_3, ask(TARGETS[0], ON_AIRFLOW_2))
    tables.write("options", ([".".join(each) if each else NOTHING for each in row] for row in gone))
