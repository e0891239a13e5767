"""Lets a package's `__init__` offer names whose modules are imported only when somebody asks for them."""

import sys
from collections.abc import Callable, Mapping


def lazy_exports(package: str, names_by_module: Mapping[str, str]) -> Callable[[str], object]:
    """A module `__getattr__`. Each key is a module of the package, and its value lists names, with spaces."""
    modules = {name: module for module, names in names_by_module.items() for name in names.split()}

    def find(name: str) -> object:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = __import__(f"{package}.{modules[name]}", fromlist=[name])
        value = getattr(module, name)
        setattr(sys.modules[package], name, value)
        return value

    return find
