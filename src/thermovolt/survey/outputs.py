"""Writing files into a survey's folder, where users keep files of their own and edit ours."""

import hashlib
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from thermovolt.files import check_not_open, replacing
from thermovolt.messages import message
from thermovolt.store.store import Store


def publish(store: Store, writers: Mapping[str, Callable[[Path], str | None]]) -> list[str]:
    """Write each named file, and only then put them all in place. Returns notices, the writers' own among them."""
    paths = [store.folder / name for name in writers]
    with ExitStack() as stack:
        scratches = [stack.enter_context(replacing(path)) for path in paths]
        notices = [write(scratch) for write, scratch in zip(writers.values(), scratches, strict=True)]
        for path in paths:  # One may have been opened while a long report was written.
            check_not_open(path)
        notices += [_keep_if_not_ours(store, path) for path in paths]
    with store.transaction():
        for path in paths:
            store.settings.note_output(path.name, _digest(path))
    return list(filter(None, notices))


def _keep_if_not_ours(store: Store, path: Path) -> str | None:
    """Move aside a file that is the user's own, or that was edited or signed since it was written."""
    written = store.settings.output_digest(path.name)
    if not path.exists() or _digest(path) == written:
        return None
    stem = f"{path.stem}-{'edited' if written else 'kept'}"
    kept = next(name for number in count(1) if not (name := path.with_stem(f"{stem}-{number}")).exists())
    path.rename(kept)
    if written:
        return message("{name} had been edited, so that copy is now {kept}.", name=path.name, kept=kept.name)
    return message("{name} was already there, so that copy is now {kept}.", name=path.name, kept=kept.name)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
