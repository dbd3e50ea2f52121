"""Finding a survey's files, site and models again after its folder was renamed, moved or copied elsewhere."""

import os
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

from thermovolt.store.database import Database

_FOLDERS_IN_SETTINGS = ("$.site.folder", "$.segmenter_model", "$.heating_model")


def follow_move(database: Database, folder: Path) -> None:
    """Files inside the folder came with it. Any other did if it is gone from its place and lies as near as before."""
    home = os.path.abspath(folder)  # noqa: PTH100 (the files' paths keep their links too)
    if _is_same_folder(_noted_home(database), home):
        return
    with database.transaction():
        if old_home := _noted_home(database):
            flavour = PurePosixPath if old_home.startswith("/") else PureWindowsPath
            for file_id, stored in database.run("SELECT id, path FROM files"):
                if path := _followed(flavour(os.fsdecode(stored)), flavour(old_home), Path(home)):
                    database.run("UPDATE files SET path = ? WHERE id = ?", os.fsencode(path), file_id)
            for key in _FOLDERS_IN_SETTINGS:
                stored = database.value("SELECT json_extract(value, ?) FROM settings WHERE name = 'measuring'", key)
                if stored and (path := _followed(flavour(stored), flavour(old_home), Path(home))):
                    query = "UPDATE settings SET value = json_set(value, ?, ?) WHERE name = 'measuring'"
                    database.run(query, key, str(path))
        database.run("REPLACE INTO settings VALUES ('home', ?)", os.fsencode(home))


def _noted_home(database: Database) -> str:
    return os.fsdecode(database.value("SELECT value FROM settings WHERE name = 'home'") or b"")


def _is_same_folder(old: str, new: str) -> bool:
    try:
        return old == new or (bool(old) and Path(old).samefile(new))
    except OSError:
        return False


def _followed(path: PurePath, old_home: PurePath, home: Path) -> Path | None:
    if path.is_relative_to(old_home):
        return home.joinpath(*path.relative_to(old_home).parts)
    if os.path.lexists(path):
        return None
    for old_parent, parent in zip(old_home.parents, home.parents, strict=False):
        if path.is_relative_to(old_parent):
            nearby = parent.joinpath(*path.relative_to(old_parent).parts)
            return nearby if os.path.lexists(nearby) else None
    return None
