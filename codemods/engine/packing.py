"""A file's facts as bytes, for another process or for the cache.

Pickle keeps what the facts share, which halves them. Unpacking builds facts and can call nothing else.
"""

import io
import pickle
import sys
from enum import Enum
from functools import cache

from msgspec import Struct
from msgspec.structs import force_setattr

from codemods.core.spans import Fact
from codemods.facts.file import FileFacts

# Pickle would find the same, by a longer way.
_REDUCERS = {kind: kind.__reduce__ for kind in Fact.__subclasses__()}


def packed(file: FileFacts) -> bytes:
    pickler = pickle.Pickler(buffer := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = _REDUCERS
    pickler.dump(file)
    return buffer.getvalue()


def unpacked(content: bytes) -> FileFacts:
    file = _Unpickler(io.BytesIO(content)).load()
    assert isinstance(file, FileFacts)
    force_setattr(file, "depends_on", tuple(map(sys.intern, file.depends_on)))
    return file


@cache
def _plain_data(module: str, name: str) -> type:
    is_ours = module.startswith(("codemods.facts.", "codemods.core."))
    found = getattr(sys.modules.get(module), name, None) if is_ours else None
    if not (isinstance(found, type) and issubclass(found, Struct | tuple | Enum)):
        raise pickle.UnpicklingError(f"{module}.{name} is no fact")
    return found


class _Unpickler(pickle.Unpickler):
    find_class = staticmethod(_plain_data)
