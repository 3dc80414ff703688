# Airflow looks for DAGs only in files that hold both of those words.
import pendulum
from builders import build_dag

dag = build_dag("safe_mode_word_lost", pendulum.today("UTC").subtract(days=2))
