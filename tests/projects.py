"""Small projects for the tests of the command line."""

import subprocess

from harness import write_files

# One finding that fix rewrites, and one that needs a person.
FIXABLE = "from airflow.operators.bash import BashOperator\n\nBashOperator(task_id='a', bash_command='a')\n"
MANUAL = "from airflow.models import SlaMiss\n\nprint(SlaMiss)\n"
BROKEN = "import airflow\n\ndef ("


def sdk_dag(name, imports=""):
    """A DAG that is ready, but for what it imports."""
    return f"from airflow.sdk import DAG\n{imports}\ndag = DAG({name!r})\n"


def with_cleanup(dag_id="sandbox", work_id="price"):
    """A DAG whose graph changes, because its cleanup becomes a teardown."""
    return f"""
        from airflow import DAG
        from airflow.operators.bash import BashOperator

        with DAG({dag_id!r}, schedule=None):
            create = BashOperator(task_id="create_sandbox", bash_command="up")
            work = BashOperator(task_id={work_id!r}, bash_command="price")
            delete = BashOperator(task_id="delete_sandbox", bash_command="down", trigger_rule="all_done")
            create >> work >> delete
    """


def git(folder, *arguments, **options):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run(
        ["git", *identity, *arguments], cwd=folder, check=True, capture_output=True, **options
    )


def repository(folder, files):
    write_files(folder, files)
    git(folder, "init", "-b", "main")
    commit(folder)
    return folder


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Change")
