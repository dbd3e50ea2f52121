"""Options that several commands share, declared once as the fields of a dataclass."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Any


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each parameter that is a dataclass, and give the command the dataclass."""
    own = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {each.name: each.annotation for each in own if dataclasses.is_dataclass(each.annotation)}
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}
    spread = [each for each in own if each.name not in groups]
    spread += [field for group in fields.values() for field in group.values()]

    @functools.wraps(command)
    def gathering(**given: Any) -> None:
        gathered = {name: groups[name](**{field: given.pop(field) for field in fields[name]}) for name in groups}
        command(**given, **gathered)

    vars(gathering)["__signature__"] = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in spread])
    gathering.__annotations__ = {each.name: each.annotation for each in spread}
    return gathering
