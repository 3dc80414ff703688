from datetime import datetime
import json, pathlib
from airflow.sdk import DAG
raw = json.loads((pathlib.Path(__file__).parent / "sales.json").read_text())
class Config:
    schedule = None
    def __init__(self, **kw):
        self.__dict__.update(kw)
# TODO(airflow3): schedule: settle dates and catchup as `airflow-codemods check` says, then delete this.
dag = DAG("by_merge", schedule=Config(**raw).schedule, start_date=datetime(2024, 1, 1), catchup=True)
def merge(base, over):
    out = dict(base)
    for k, v in over.items():
        out[k] = v
    return out
# TODO(airflow3): schedule: settle dates and catchup as `airflow-codemods check` says, then delete this.
dag5 = DAG(
    "by_loop",
    schedule=merge({"schedule": None}, raw)["schedule"],
    start_date=datetime(2024, 1, 1),
    catchup=True,
)
