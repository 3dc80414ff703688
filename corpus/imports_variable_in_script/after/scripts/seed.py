from airflow.models import Variable
from airflow.sdk import BaseHook
if __name__ == "__main__":
    Variable.set("env", "prod")
    print(Variable.get("env"))
