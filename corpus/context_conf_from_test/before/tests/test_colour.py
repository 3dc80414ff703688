from unittest.mock import Mock

from sweep import dag


def test_colour():
    assert dag.get_task("colour").python_callable(conf=Mock(get=Mock(return_value="red"))) == "red"
