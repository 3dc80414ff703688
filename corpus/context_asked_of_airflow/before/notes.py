import json
import os


def note(name, value):
    """Write a value down where the test finds it."""
    path = os.path.join(os.environ["ANSWERS"], name)
    with open(path + ".part", "w") as file:
        json.dump(value, file, default=str)
    os.rename(path + ".part", path + ".json")
