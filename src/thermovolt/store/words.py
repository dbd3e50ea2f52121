"""The software's words in a column of their own: a message as the bytes of its JSON, and plain text as text."""

from pydantic import TypeAdapter

from thermovolt.messages import WITH_CODES, Message, Words

_WORDS: TypeAdapter[str] = TypeAdapter(Words)


def packed(words: str | None) -> str | bytes | None:
    return _WORDS.dump_json(words, context=WITH_CODES) if isinstance(words, Message) else words


def unpacked(stored: str | bytes | None) -> str | None:
    return _WORDS.validate_json(stored) if isinstance(stored, bytes) else stored
