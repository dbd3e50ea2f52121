"""Finding the files to inspect."""

import glob
import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from thermovolt.formats import SUFFIXES
from thermovolt.formats.pairing import is_named_as_photo, is_paired_photo
from thermovolt.names import printable, sort_key
from thermovolt.records.errors import InputError
from thermovolt.store.database import STORE_FILE

HIDDEN_PREFIXES = (".", "~$", "__MACOSX", "$RECYCLE.BIN", "System Volume Information")
ENDINGS = tuple(SUFFIXES)
OUTPUT_PREFIXES = ("report", "results.", "findings.")


@dataclass(frozen=True, slots=True)
class Found:
    path: str
    name: str
    """The path from the inputs' common folder, with forward slashes."""
    named: bool
    """The user named this file, rather than a folder that holds it."""


class Stamp(NamedTuple):
    size: int
    modified_ns: int


def stamp_of(path: str) -> Stamp | None:
    """Changes when a file does; None if it cannot be seen."""
    try:
        status = os.stat(path)  # noqa: PTH116 (a watch does this for every file, and a Path would triple the cost)
    except OSError:
        return None
    return Stamp(status.st_size, status.st_mtime_ns)


def discover(inputs: Sequence[Path], excluded: Collection[Path] = ()) -> list[Found]:
    """The files named, and those in the folders named at any depth, in the order of their names."""
    paths = [absolute(path) for pattern in inputs for path in _expanded(pattern)]
    folders = [path for path in paths if path.is_dir()]
    visited: set[str] = set()
    files = {path: False for folder in folders for path in walk(str(folder), visited)}
    files |= {str(path): True for path in set(paths).difference(folders)}
    for path in excluded:
        files.pop(str(absolute(path)), None)
    root = _common_folder([*folders, *(path.parent for path in set(paths).difference(folders))])
    found = [
        Found(path, name_within(root, path), named)
        for path, named in files.items()
        if not (is_named_as_photo(Path(path)) and is_paired_photo(Path(path)))
    ]
    if not found:
        raise InputError(printable(f"found no thermal images in {', '.join(map(str, inputs[:3]))}"))
    return sorted(found, key=lambda file: (sort_key(file.name), file.name))


def name_within(root: str, path: str) -> str:
    return printable(path[len(root) :].lstrip(os.sep).replace(os.sep, "/"))


def absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (resolving links would rename the user's files)


def _expanded(pattern: Path) -> list[Path]:
    """Windows shells pass wildcards on as they are."""
    if os.path.lexists(pattern):
        return [pattern]
    if matches := glob.glob(str(pattern), recursive=True):  # noqa: PTH207 (Path.glob takes no absolute pattern)
        return [Path(match) for match in matches]
    raise InputError(printable(f"there is no file or folder {pattern}"))


def _common_folder(folders: Sequence[Path]) -> str:
    try:
        return os.path.commonpath(folders)
    except ValueError:  # Folders on different Windows drives have none.
        return ""


def walk(top: str, visited: set[str]) -> Iterator[str]:
    """Follows links, entering each folder once. A folder that cannot be listed is given as a file, to be reported."""
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        if (real := os.path.realpath(folder)) in visited:
            continue
        visited.add(real)
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name, reverse=True)
        except OSError:
            yield folder
            continue
        holds_survey = any(entry.name == STORE_FILE for entry in entries)
        for entry in entries:
            if entry.name.startswith(HIDDEN_PREFIXES + (OUTPUT_PREFIXES if holds_survey else ())):
                continue
            if os.path.isdir(entry):  # noqa: PTH112 (unlike the entry's own method, it does not raise on a link loop)
                # Links wait until last, so that a folder goes by its own name.
                waiting.insert(0 if entry.is_symlink() else len(waiting), entry.path)
            elif entry.name.lower().endswith(ENDINGS):
                yield entry.path
