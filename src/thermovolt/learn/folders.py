"""Folders of images with no labels, in which a stray file costs only a warning."""

import logging
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeVar

from thermovolt.reading import read
from thermovolt.records.errors import ReadError
from thermovolt.records.thermogram import Thermogram
from thermovolt.survey.discovery import discover

_Image = TypeVar("_Image")


def readable(loaders: Iterable[Callable[[], _Image]]) -> Iterator[_Image]:
    for load in loaders:
        try:
            yield load()
        except ReadError as error:
            logging.getLogger(__name__).warning("Skipped a file: %s", error)


def read_folder(folder: Path) -> Iterator[Thermogram]:
    return readable(partial(read, file.path) for file in discover([folder]))
