"""What the page's requests are made of."""

from typing import Annotated

from pydantic import ConfigDict, Field

from thermovolt.records.base import Record

Id = Annotated[int, Field(ge=0, lt=2**63)]
"""Of an image, a step or a drop; no larger than SQLite can hold."""


class Posted(Record):
    """The body of a request. FastAPI needs its schema when the route is declared."""

    model_config = ConfigDict(defer_build=False)
