"""The work done for one file. A job and its outcome are plain data, so any executor can carry them."""

import hashlib
import os
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from thermovolt.formats.pairing import find_photo, is_paired_photo
from thermovolt.messages import Message, as_typed, message, with_texts, words_of
from thermovolt.names import printable
from thermovolt.pipeline import Instruments, MeasureSettings, instruments_for
from thermovolt.reading import read_frames
from thermovolt.records.corrections import Correction, Measured, SetScene
from thermovolt.records.display import Display
from thermovolt.records.errors import InputError, NotAThermogramError, ReadError
from thermovolt.records.measurement import Measurement
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import Thermogram
from thermovolt.site.choosing import Clues
from thermovolt.site.matching.sketch import Sketch
from thermovolt.store.store import SKETCH
from thermovolt.survey.correcting import apply_corrections, read_corrected
from thermovolt.survey.recognition import measure

Renderer = Callable[[Thermogram, Measurement, Display | None], dict[str, bytes]]
"""Makes the pictures that are stored with an image. Workers must be able to import it by name."""

FEWEST_FRAMES_PER_JOB = 8
_MOST_FRAMES_PER_JOB = 200
_JOBS_PER_SEQUENCE = 64
"""A longer sequence is done in several jobs, which keeps memory flat and every core busy."""
PAIRED_PHOTO = ""
"""The reason for skipping a file that is shown with its thermogram, and so needs no mention."""
_DIGESTED_BYTES = 32 << 20


@dataclass(frozen=True, slots=True)
class Job:
    file_id: int
    path: str
    named: bool
    corrections: Mapping[int, Sequence[Correction]] = field(default_factory=dict)
    """By frame."""
    start: int = 0
    length: int | None = None
    """How many frames, for a piece of a sequence. None is whatever is left, which the worker may split."""
    options: Mapping[str, object] = field(default_factory=dict)
    """For reading this one file, over the survey's."""

    def reading(self, settings: MeasureSettings) -> ReadOptions:
        return settings.reading.updated(**self.options) if self.options else settings.reading


@dataclass(frozen=True)
class FrameResult:
    frame: int
    measured: Measured | None
    pictures: Mapping[str, bytes] = field(default_factory=dict)
    error: str | None = None
    pixels: bytes | None = None
    """A digest of the pixels alone, since a frozen camera may still advance its clock."""


@dataclass(frozen=True)
class Outcome:
    job: Job
    frames: Sequence[FrameResult] = ()
    skipped: str | None = None
    digest: str | None = None
    photo: str | None = None
    rest: Sequence[Job] = ()
    """What is left of a long sequence."""

    @classmethod
    def failure(cls, job: Job, error: str) -> "Outcome":
        return cls(job, [FrameResult(job.start, None, error=error)])


def content_digest(path: Path) -> str | None:
    """Recognises a file wherever it moves; None if it cannot be read."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as stream:
            return hashlib.sha256(stream.read(min(path.stat().st_size, _DIGESTED_BYTES))).hexdigest()
    except OSError:
        return None


def photo_stamp(path: Path) -> str | None:
    """Changes when the file's separate photo comes, goes or is replaced."""
    photo = find_photo(path)
    return str(photo.stat().st_size) if photo and photo.is_file() else None


def run_job(job: Job, settings: MeasureSettings, render: Renderer, digests: bool = False) -> Outcome:
    """Measure a file. Whatever is wrong with it is in the outcome; only a fault in the set-up raises."""
    instruments = instruments_for(settings)
    instruments.load()
    path = Path(job.path)
    frames: list[FrameResult] = []
    rest: list[Job] = []
    photo = None
    try:
        if is_paired_photo(path):
            return Outcome(job, skipped=PAIRED_PHOTO)
        if path.is_dir():
            os.scandir(path).close()  # Raises the reason why the folder could not be searched.
        with closing(read_frames(path, job.reading(settings), every=settings.every, start=job.start)) as thermograms:
            for thermogram in islice(thermograms, job.length):
                if job.length is None and len(frames) == FEWEST_FRAMES_PER_JOB:
                    rest = _pieces(replace(job, start=thermogram.frame), settings)
                    break
                result = _measure_frame(job, thermogram, instruments, render)
                frames.append(replace(result, pixels=_pixel_digest(thermogram)) if digests else result)
        photo = photo_stamp(path)
    except Exception as error:  # One file must never stop the rest.
        if isinstance(error, NotAThermogramError) and not job.named:
            return Outcome(job, skipped=cause_of(error, job))
        frames.append(
            FrameResult(frames[-1].frame + settings.every if frames else job.start, None, error=cause_of(error, job))
        )
    needs_digest = not job.start and any(frame.measured for frame in frames)
    return Outcome(job, frames, digest=content_digest(path) if needs_digest else None, photo=photo, rest=rest)


def _pieces(rest: Job, settings: MeasureSettings) -> list[Job]:
    """Split a sequence, whose length no header states. The last piece is open, to meet a cut or a damaged frame."""

    def is_past_end(step: int) -> bool:
        try:
            with closing(
                read_frames(rest.path, rest.reading(settings), start=rest.start + step * settings.every)
            ) as frames:
                return next(frames, None) is None
        except ReadError:
            return True

    bound = FEWEST_FRAMES_PER_JOB
    while not is_past_end(bound):
        bound *= 2
    left = bisect_left(range(bound), True, key=is_past_end)
    length = min(max(left // _JOBS_PER_SEQUENCE, FEWEST_FRAMES_PER_JOB), _MOST_FRAMES_PER_JOB)
    last = max(0, left - FEWEST_FRAMES_PER_JOB)
    pieces = [
        replace(rest, start=rest.start + step * settings.every, length=min(length, last - step))
        for step in range(0, last, length)
    ]
    return [*pieces, replace(rest, start=rest.start + last * settings.every)]


def _measure_frame(job: Job, thermogram: Thermogram, instruments: Instruments, render: Renderer) -> FrameResult:
    corrections = job.corrections.get(thermogram.frame, ())
    try:
        sketch = Sketch.of(thermogram)
        original = measure(thermogram, instruments, Clues(job.path), corrections, sketch)
        if any(isinstance(correction, SetScene) for correction in corrections):
            thermogram = read_corrected(
                Path(job.path), thermogram.frame, job.reading(instruments.settings), corrections
            )
            sketch = Sketch.of(thermogram)
        measured = apply_corrections(thermogram, original, corrections, instruments)
        return FrameResult(thermogram.frame, measured, pictures_of(thermogram, measured, render, sketch))
    except Exception as error:  # Nor must one frame.
        return FrameResult(thermogram.frame, None, error=cause_of(error, job))


def pictures_of(thermogram: Thermogram, measured: Measured, render: Renderer, sketch: Sketch) -> dict[str, bytes]:
    return render(thermogram, measured.current, measured.display) | {SKETCH: sketch.jpeg()}


def _pixel_digest(thermogram: Thermogram) -> bytes:
    return hashlib.sha256(thermogram.warmth.tobytes()).digest()[:16]


def cause_of(error: Exception, job: Job) -> str:
    if isinstance(error, MemoryError):
        return message("there is not enough memory for this file; close other programs, or use fewer workers")
    words = words_of(error)
    if not isinstance(error, InputError | OSError):
        detail = f"{type(error).__name__}: {error}"
        words = message("thermovolt failed on this file, which is worth reporting: {detail}", detail=detail)
    elif not isinstance(words, Message):  # The operating system's words.
        words = as_typed(words)
    return with_texts(words, lambda text: printable(text.replace(job.path, Path(job.path).name)))
