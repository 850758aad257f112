"""Finds the built-in models or tasks of a folder, so that a new one is one file."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import TypeVar

T = TypeVar("T")


@cache
def built_in(package: str, base: type[T]) -> dict[str, type[T]]:
    """The subclass of `base` that each module of the package defines, by the module's name."""
    names = [module.name for module in iter_modules(import_module(package).__path__)]
    return {
        name: found
        for name in names
        for found in vars(import_module(f"{package}.{name}")).values()
        if isinstance(found, type) and issubclass(found, base) and found is not base
        if found.__module__ == f"{package}.{name}"
    }
