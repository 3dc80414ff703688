from unittest import mock


@mock.patch("dag.DummyOperator")
@mock.patch('airflow.providers.standard.operators.bash.BashOperator.execute')
def test_it(execute, marker):
    with mock.patch("airflow.models.Variable.get"), mock.patch("airflow.models.Variable.setdefault"):
        assert "airflow.operators.bash.BashOperator" not in str(execute)
