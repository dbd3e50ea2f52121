"""Finding the files to inspect."""

import glob
import os
from collections.abc import Collection, Iterator, MutableSequence, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from thermovolt.formats import SUFFIXES
from thermovolt.formats.pairing import is_named_as_photo, is_paired_photo
from thermovolt.names import printable, sort_key
from thermovolt.records.errors import InputError
from thermovolt.store.folder import is_surveys_own

_HIDDEN_PREFIXES = (".", "~$", "__MACOSX", "$RECYCLE.BIN", "System Volume Information")
_ENDINGS = tuple(SUFFIXES)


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
            names = sorted(os.listdir(folder), reverse=True)  # noqa: PTH208
        except OSError:
            yield folder
            continue
        yield from filter(None, (sort_entry(folder, name, waiting) for name in names))


def sort_entry(folder: str, name: str, waiting: MutableSequence[str]) -> str | None:
    """The entry's path if it may be a thermogram. A folder joins those `waiting`, which are taken from the end."""
    if name.startswith(_HIDDEN_PREFIXES) or is_surveys_own(folder, name):
        return None
    path = os.path.join(folder, name)  # noqa: PTH118 (Path objects would cost several times as much)
    if os.path.isdir(path):  # noqa: PTH112
        # Links wait until last, so that a folder goes by its own name.
        waiting.insert(0 if os.path.islink(path) else len(waiting), path)  # noqa: PTH114
        return None
    return path if name.lower().endswith(_ENDINGS) else None
