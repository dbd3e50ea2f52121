"""What the label formats share: their names, paths and coordinates, and how a mistake is reported."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from thermovolt.records.base import PIXEL_CENTRE, FloatArray
from thermovolt.records.equipment import kind_named
from thermovolt.records.errors import InputError
from thermovolt.records.problems import reason

SPLITS = ("train", "val", "test")
_SPLIT_SPELLINGS = {"training": "train", "valid": "val", "validation": "val"}


def split_named(name: str) -> str:
    return _SPLIT_SPELLINGS.get(name.lower(), name.lower())


def split_folders(folder: Path, split: str | None) -> list[Path]:
    """The subfolders that hold `split`, or every split if it is None; the folder itself if it is not divided."""
    parts = [part for part in sorted(folder.iterdir()) if part.is_dir() and split_named(part.name) in (*SPLITS, split)]
    return [part for part in parts if split in (None, split_named(part.name))] if parts else [folder]


def chosen_split(name: str | None) -> str | None:
    """None stands for all images."""
    return split_named(name) if name and name.lower() != "all" else None


def portable(name: str) -> Path:
    return Path(PureWindowsPath(name).as_posix())


ClassName = Annotated[str, Field(min_length=1), AfterValidator(kind_named)]


class Fields(BaseModel):
    """The keys that we use of another program's file."""

    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True, str_strip_whitespace=True)


@contextmanager
def blaming(path: Path, format_name: str) -> Iterator[None]:
    """Name the file, and the place in it, that cannot be used."""
    heading = f"cannot read {path} as {format_name} labels"
    try:
        yield
    except InputError:
        raise
    except ValidationError as error:
        problem = error.errors()[0]
        if not problem["loc"]:
            raise InputError(f"{heading}: it is empty, or holds something else") from None
        raise InputError(f"{heading}: {'/'.join(map(str, problem['loc']))}: {reason(problem)}") from None
    except UnicodeDecodeError:
        raise InputError(f"{heading}: save it as UTF-8") from None
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{heading}: {error}") from error


def files_in(folder: Path) -> list[Path]:
    """Less hidden ones, such as the `._` twins that macOS leaves on cards and in archives."""
    return sorted(path for path in folder.rglob("[!.]*") if path.is_file())


def polygon(coordinates: ArrayLike) -> FloatArray:
    return np.asarray(coordinates, np.float32).reshape(-1, 2) - np.float32(PIXEL_CENTRE)


def rectangle(left: float, top: float, right: float, bottom: float) -> FloatArray:
    return polygon([left, top, right, top, right, bottom, left, bottom])
