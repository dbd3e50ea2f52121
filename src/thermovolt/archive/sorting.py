"""Copying an archive into folders by kind."""

import filecmp
import re
import shutil
from itertools import count
from pathlib import Path

from thermovolt.files import replacing
from thermovolt.formats.pairing import find_photo

_UNSAFE_IN_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^\.|[. ]$')


def copy_by_kind(file: Path, name: str, kind: str, root: Path) -> Path:
    """Copy a file and its photo to `root/kind/name`, where `name` may have folders, and return where that is.

    Nothing is overwritten. Files whose names are taken by others go into a numbered subfolder, so that they stay
    a pair; those that are there already are left.
    """
    sources = [file, *filter(None, [find_photo(file)])]
    home = (root / (_UNSAFE_IN_NAME.sub("_", kind) or "_") / name).parent
    folders = (home / f"copy {number}" if number > 1 else home for number in count(1))
    folder = next(folder for folder in folders if all(_has_room(source, folder) for source in sources))
    for source in sources:
        if not (folder / source.name).exists():
            with replacing(folder / source.name) as scratch:
                shutil.copyfile(source, scratch)
            shutil.copystat(source, folder / source.name)
    return folder / file.name


def _has_room(source: Path, folder: Path) -> bool:
    target = folder / source.name
    return not target.exists() or filecmp.cmp(source, target, shallow=False)
