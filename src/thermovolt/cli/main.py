"""The entry point: the command tree with every command registered."""

import pkgutil
from importlib import import_module

from thermovolt.cli import commands
from thermovolt.cli.app import app

for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
    import_module(module.name)

__all__ = ["app"]
