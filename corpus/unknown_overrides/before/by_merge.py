from datetime import datetime
import json, pathlib
from airflow import DAG
raw = json.loads((pathlib.Path(__file__).parent / "sales.json").read_text())
class Config:
    schedule = None
    def __init__(self, **kw):
        self.__dict__.update(kw)
dag = DAG("by_merge", schedule_interval=Config(**raw).schedule, start_date=datetime(2024, 1, 1))
def merge(base, over):
    out = dict(base)
    for k, v in over.items():
        out[k] = v
    return out
dag5 = DAG("by_loop", schedule_interval=merge({"schedule": None}, raw)["schedule"], start_date=datetime(2024, 1, 1))
