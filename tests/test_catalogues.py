"""Every message in the source has a translation in every language, and no translation is left without its message."""

import json
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po

import thermovolt
from thermovolt.grading.rules import shipped_texts
from thermovolt.languages import CATALOGUES, LANGUAGE_NAMES, catalogue
from thermovolt.messages import PLACEHOLDER

SOURCE = Path(thermovolt.__file__).parent
KEYWORDS = {"message": (1,), "plural": (1, 2)}
each_language = pytest.mark.parametrize("language", [code for code in LANGUAGE_NAMES if code != "en"])


def forms(text):
    return (text,) if isinstance(text, str) else tuple(text)


@cache
def messages_in_source():
    """Each message's forms, with the first file that has it."""
    found = {}
    for method, pattern in (("python", "*.py"), ("javascript", "*.js")):
        for path in sorted(SOURCE.rglob(pattern)):
            if "vendor" not in path.parts and any(f"{word}(" in path.read_text("utf-8") for word in KEYWORDS):
                for _, code, _, _ in extract_from_file(method, path, KEYWORDS, options={"parse_template_string": True}):
                    found.setdefault(forms(code), path.relative_to(SOURCE).as_posix())
    return {(text,): "grading/standards" for text in sorted(shipped_texts())} | found


def placeholders(text):
    """With their formats and units, which a translation must keep so that figures stay the same."""
    return {(place["name"], place["format"], (place["unit"] or "").strip()) for place in PLACEHOLDER.finditer(text)}


@each_language
def test_every_message_is_translated(language):
    translated = {forms(entry.id) for entry in catalogue(language) if all(forms(entry.string)) and not entry.fuzzy}
    missing = [
        f"{path}: {json.dumps(code, ensure_ascii=False)}"
        for code, path in messages_in_source().items()
        if code not in translated
    ]
    assert not missing, "\n".join(missing)


@each_language
def test_no_translation_is_unused_or_given_twice(language):
    entries = Counter()
    for path in CATALOGUES.glob(f"{language}/*.po"):
        with path.open("rb") as file:
            entries.update(forms(entry.id) for entry in read_po(file) if entry.id)
    assert [code for code, count in entries.items() if count > 1 or code not in messages_in_source()] == []


@each_language
def test_translations_keep_every_value(language):
    changed = [
        text
        for entry in catalogue(language)
        for text in forms(entry.string)
        if entry.id and placeholders(text) not in map(placeholders, forms(entry.id))
    ]
    assert changed == []
