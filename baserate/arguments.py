"""Explains the failure of a public function that was given an argument of the wrong type."""

import inspect
from collections.abc import Callable
from functools import wraps
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from baserate.support.errors import BaserateError

# NumPy's numbers and other libraries' paths do as well as Python's own.
_ALSO_ACCEPTED: dict[type, type] = {int: Integral, float: Real, Path: PathLike}


def explaining_wrong_types(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a public function. Types are checked only after it fails, so no working call breaks."""

    @wraps(function)
    def public(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except (TypeError, AttributeError) as error:
            if mistake := _wrong_type(function, args, kwargs):
                raise BaserateError(f"baserate.{function.__name__}: {mistake}") from error
            raise

    public.__module__ = "baserate"  # where pickle finds it
    return public


def _wrong_type(function: Callable[..., Any], args: Any, kwargs: Any) -> str:
    signature = inspect.signature(function)
    try:
        given = signature.bind(*args, **kwargs).arguments
    except TypeError:  # a missing or unknown argument, which Python's own message names
        return ""
    for name, value in given.items():
        hint = signature.parameters[name].annotation
        if not _fits(value, hint):
            names = dict.fromkeys(kind.__name__ for kind in _classes(hint) if kind is not NoneType)
            found = type(value).__name__
            if isinstance(value, _classes(hint)):
                return f"`{name}` is a {found} with an item of the wrong type."
            return f"`{name}` must be {' or '.join(names)}, not {found}."
    return ""


def _fits(value: object, hint: Any) -> bool:
    if get_origin(hint) in (Union, UnionType):
        return any(_fits(value, option) for option in get_args(hint))
    if not any(isinstance(value, _ALSO_ACCEPTED.get(kind, kind)) for kind in _classes(hint)):
        return False
    if isinstance(value, list | tuple) and len(get_args(hint)) == 1:
        return all(_fits(item, get_args(hint)[0]) for item in value)
    return True


def _classes(hint: Any) -> tuple[type, ...]:
    """The classes that an annotation allows. One that cannot be checked allows any object."""
    origin = get_origin(hint) or hint
    if origin in (Union, UnionType):
        return tuple(kind for option in get_args(hint) for kind in _classes(option))
    if origin is Literal:
        return tuple(type(option) for option in get_args(hint))
    unchecked = origin in (Any, inspect.Parameter.empty) or getattr(origin, "_is_protocol", False)
    return (origin,) if isinstance(origin, type) and not unchecked else (object,)
