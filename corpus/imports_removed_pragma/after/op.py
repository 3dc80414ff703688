from airflow.sdk import BaseOperator


class Whisk(BaseOperator):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
