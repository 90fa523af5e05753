"""Frozen records to JSON values and back. Type hints say what may be built, so nothing else is."""

import inspect
from collections.abc import Hashable, Mapping
from dataclasses import fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from ..errors import InputError
from ..models.formula import Formula, parse_formula

SCALARS = (str, int, float, bool, NoneType)


def encode(value: Any) -> Any:
    if isinstance(value, Formula):
        return str(value)
    if is_dataclass(value):
        parts = {part.name: encode(getattr(value, part.name)) for part in fields(value)}
        return {"type": type(value).__name__, **parts}
    if isinstance(value, Mapping):
        return {key: encode(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [encode(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    if not isinstance(value, SCALARS):
        raise InputError(f"{value!r} cannot be saved. Use text or a number in its place.")
    return value


def decode(value: Any, hint: Any) -> Any:
    """Raises TypeError if the value is not of the hinted form."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return _first_that_fits(value, arguments)
    if origin is tuple and isinstance(value, list):
        hints = arguments[:1] * len(value) if arguments[-1] is ... else arguments
        if len(hints) == len(value):
            return tuple(map(decode, value, hints))
    if origin is Mapping and isinstance(value, dict):
        return {key: decode(item, arguments[1]) for key, item in value.items()}
    if hint is Formula and isinstance(value, str):
        return parse_formula(value)
    if inspect.isclass(hint) and is_dataclass(hint) and isinstance(value, dict):
        for kind in (hint, *hint.__subclasses__()):
            if kind.__name__ == value.get("type") and (fields(kind) or not kind.__subclasses__()):
                known = get_type_hints(kind)
                return kind(**{k: decode(v, known.get(k)) for k, v in value.items() if k != "type"})
    fits = {Hashable: SCALARS, float: (int, float)}.get(hint, (hint,))
    if hint is Any or type(value) in fits:
        return value
    raise TypeError(f"{value!r:.60} is not a {getattr(hint, '__name__', hint)}")


def _first_that_fits(value: Any, hints: tuple[Any, ...]) -> Any:
    for hint in hints[:-1]:
        try:
            return decode(value, hint)
        except TypeError:
            continue
    return decode(value, hints[-1])
