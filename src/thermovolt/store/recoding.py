"""From format 2 of `survey.db` to format 3, which keeps the software's sentences as codes with values.

A sentence is recognised by its English, so no image is needed and no grade changes. One that no message spells
exactly stays as text.
"""

import json
import re
from functools import cache, lru_cache
from typing import Any

from thermovolt.grading.rules import TEXT_KEYS, shipped_texts
from thermovolt.languages import catalogue
from thermovolt.messages import PLACEHOLDER, Message, Value, as_typed, both, coded, either, listed_words, sentences_of
from thermovolt.store.database import Database
from thermovolt.store.words import packed

_DOCUMENTS = {
    "measurements": "json",
    "inspections": "json",
    "findings": "json",
    "steps": "correction",
    "step_changes": "correction",
}
_COLUMNS = {"images": "error", "files": "skipped"}
_FIELDS = frozenset(
    ("why", "reason", "retake", "doubts", "notes", "action", "question", "change_note", "error", "corrections")
)
_FIELDS_BESIDE = {
    "trust": ("standard", "grade", "rule", "source", "trust", "cause", "follow_up"),
    "condition": ("condition", "basis"),
}
"""Some of these names hold a code in other records."""
_USERS_OWN = ("name", "path", "text", "view", "views")
_OPTIONS = (
    (re.compile(r" with --scale LOW HIGH"), " by hand"),
    (re.compile(r" (?:with|from) --[a-z-]+"), ""),
    (re.compile(r"give --(?:input-)?([a-z]+)"), r"give its \1"),
)
"""From the terminal's wording to that of the message."""
_FIGURE = r"-?\d[\d,]*(?:\.\d+)?(?:e[+-]\d+)?"
_BETWEEN_SENTENCES = re.compile(r"(?<=[.?]) (?=[A-Z])")
_LONGEST = 1000
_FEWEST_OWN_LETTERS = 12


def recode_sentences(database: Database) -> None:
    recoder = _Recoder(_words_of_own_rules(database))
    for table, column in _DOCUMENTS.items():
        for row in database.column(f"SELECT rowid FROM {table}"):
            text = database.value(f"SELECT {column} FROM {table} WHERE rowid = ?", row)
            recoded = json.dumps(json.loads(text, object_hook=recoder.recoded), separators=(",", ":"))
            database.run(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", recoded, row)
    for table, column in _COLUMNS.items():
        for row, text in database.run(f"SELECT rowid, {column} FROM {table} WHERE {column} != ''"):
            database.run(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", packed(recoder.message_of(text)), row)


def _words_of_own_rules(database: Database) -> set[str]:
    nodes = database.run("SELECT key, atom FROM json_tree((SELECT value FROM settings WHERE name = 'rulebook'))")
    return {text for key, text in nodes if key in TEXT_KEYS and text} - shipped_texts()


class _Recoder:
    def __init__(self, users_own: set[str]) -> None:
        """`users_own` are texts that stay as typed, even if a message spells them."""
        self._users_own = users_own
        self._recognised = lru_cache(maxsize=10_000)(self._recognise)

    def recoded(self, record: dict[str, Any]) -> dict[str, Any]:
        beside = (name for marker, names in _FIELDS_BESIDE.items() if marker in record for name in names)
        for name in record.keys() & _FIELDS.union(beside):
            held = record[name]
            record[name] = list(map(self._coded, held)) if isinstance(held, list) else self._coded(held)
        return record

    def message_of(self, english: str) -> str:
        text = english
        for option, words in _OPTIONS:
            text = option.sub(words, text)
        found = self._recognised(text) if len(text) <= _LONGEST else None
        if not isinstance(found, Message):
            return english
        return found if text == english else found.at_terminal(english)

    def _coded(self, held: object) -> object:
        """A measurement's doubts are records, whose own fields hold the text."""
        return coded(self.message_of(held)) if isinstance(held, str) else held

    def _recognise(self, text: str) -> str:
        fixed, patterns = _codes()
        if text in self._users_own:
            return as_typed(text)
        if text in fixed:
            return Message(text, {})
        for code, pattern in patterns:
            if match := pattern.fullmatch(text):
                places = {place["name"]: place for place in PLACEHOLDER.finditer(code)}
                values = {name: self._value(places[name], part) for name, part in match.groupdict().items()}
                if (found := Message(code, values)) == text:
                    return found
        for boundary in _BETWEEN_SENTENCES.finditer(text):
            if isinstance(first := self._recognised(text[: boundary.start()]), Message):
                return sentences_of([first, self._recognised(text[boundary.end() :])])
        return self._as_list(text)

    def _as_list(self, text: str) -> str:
        for joint, joined in ((" and ", both), (" or ", either), (", ", listed_words)):
            first, _, second = text.rpartition(joint)
            if first and all(isinstance(self._recognised(part), Message) for part in (first, second)):
                return joined(map(self._recognised, (first, second)))
        return text

    def _value(self, place: re.Match[str], text: str) -> Value:
        if place["format"]:
            return int(digits) if (digits := text.replace(",", "")).lstrip("-").isdigit() else float(digits)
        return text if place["name"] in _USERS_OWN else self._recognised(text)


@cache
def _codes() -> tuple[set[str], list[tuple[str, re.Pattern[str]]]]:
    """Those without values, and the others with their patterns, the wordiest first."""
    codes = [entry.id for entry in catalogue("es") if entry.id and isinstance(entry.id, str)]
    with_values = [code for code in codes if PLACEHOLDER.search(code) and _has_words_of_its_own(code)]
    with_values.sort(key=lambda code: -len(PLACEHOLDER.sub("", code)))
    return {code for code in codes if not PLACEHOLDER.search(code)}, [(code, _pattern(code)) for code in with_values]


def _has_words_of_its_own(code: str) -> bool:
    """Others, such as that of a list, would fit any text."""
    return len(PLACEHOLDER.sub("", code).strip()) >= _FEWEST_OWN_LETTERS or any(
        place["format"] for place in PLACEHOLDER.finditer(code)
    )


def _pattern(code: str) -> re.Pattern[str]:
    pattern, end = "", 0
    for place in PLACEHOLDER.finditer(code):
        name = place["name"]
        # A value never runs on into the next sentence, or the next test of a rule.
        shape = _FIGURE if place["format"] else "[<>≤≥]" if name == "sign" else r"(?:(?![.?] [A-Z]).)*?"
        group = f"(?P={name})" if f"(?P<{name}>" in pattern else f"(?P<{name}>{shape})"
        pattern += re.escape(code[end : place.start()]) + group + re.escape(place["unit"] or "")
        end = place.end()
    return re.compile(pattern + re.escape(code[end:]))
