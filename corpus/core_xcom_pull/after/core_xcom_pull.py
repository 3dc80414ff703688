"""Four xcom_pull forms whose results change without an error."""

from datetime import datetime
from typing import Any

from airflow.sdk import DAG, task


def without_gaps(pulled: Any) -> Any:
    """Airflow 3 gives None for each task that has no value."""
    return [each for each in pulled if each is not None]


with DAG("core_xcom_pull", start_date=datetime(2024, 1, 1), schedule=None):

    @task
    def weigh(ti=None):
        ti.xcom_push(key="grams", value=340)
        return "weighed"

    @task
    def label(name):
        return name

    @task
    def collect(ti=None):
        return {
            "no_task_ids": ti.xcom_pull(key="grams", task_ids="weigh"),
            "default": ti.xcom_pull(
                task_ids="weigh",
                key="absent",
                default="fallback",
                map_indexes=-1,
            ),
            "gaps": list(without_gaps(
                ti.xcom_pull(task_ids=["weigh", "label"], key="grams")
            )),
            "single_mapped": list(without_gaps(ti.xcom_pull(task_ids=["label"])) or None),
        }

    [weigh(), label.expand(name=["rye"])] >> collect()
