"""Finding the software's sentences that a survey holds without their code."""

import re

from pydantic import BaseModel

from thermovolt.languages import catalogue
from thermovolt.messages import Message

NOT_OURS = {"file", "format", "maker", "model", "remark", "label", "name", "asset", "view", "survey", "note", "text"}
"""Fields and values that hold a user's or a camera's words."""
PHRASE = re.compile(r"[a-z]{2} [a-z]{2}")


def texts(item, name=""):
    """Every text in a record, however deep, with the name of its field."""
    if isinstance(item, str):
        yield name, item
    if isinstance(item, BaseModel | Message):
        for inner, value in item.values.items() if isinstance(item, Message) else item:
            yield from texts(value, inner)
    elif isinstance(item, list | tuple):
        for each in item:
            yield from texts(each, name)


def stored_texts(store):
    images = [row.id for row in store.images()]
    held = [store.images(), store.findings(dismissed=True), store.files.skipped(), store.log.steps()]
    return list(texts([*held, *map(store.inspection, images), *map(store.measured, images)]))


def untranslatable(found):
    """Plain phrases, and messages that no catalogue holds."""
    return {
        (name, str(text))
        for name, text in found
        if (text.code not in catalogue("zh") if isinstance(text, Message) else PHRASE.search(text))
        and name not in NOT_OURS
    }
