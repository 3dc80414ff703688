from unittest import mock


@mock.patch("dag.DummyOperator")
@mock.patch('airflow.operators.bash_operator.BashOperator.execute')
def test_it(execute, marker):
    with mock.patch("airflow.models.Variable.get"), mock.patch("airflow.models.Variable.setdefault"):
        assert "airflow.operators.bash.BashOperator" not in str(execute)
