"""Callables and a wrapper that the DAG file imports."""

import functools


def by_weight(kilos, light="van"):
    return light if kilos < 100 else None


def traced(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


class Router:
    def __init__(self, target):
        self.target = target

    def choose(self, ti):
        return self.target

    @classmethod
    def default(cls):
        return "van"


class Step:
    def __init__(self, operator):
        self.name = operator.task_id
        self.operator = operator
