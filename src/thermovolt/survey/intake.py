"""Which stored file each file on disk is, which of them need measuring, and keeping what was measured."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, count
from pathlib import Path, PurePosixPath
from typing import Literal

from thermovolt.formats.pairing import find_thermograms, is_paired_photo
from thermovolt.names import some_of
from thermovolt.reading import read
from thermovolt.records.errors import ReadError, ResultsAtRiskError
from thermovolt.store.files import REMOVED, Files, StoredFile
from thermovolt.store.folder import UPLOADS_FOLDER
from thermovolt.store.store import Store
from thermovolt.survey.discovery import Found, Stamp, absolute, stamp_of
from thermovolt.survey.measuring import PAIRED_PHOTO, Job, Outcome, content_digest, photo_stamp

Others = Literal["refuse", "keep", "drop"]
"""What a run does about the survey's files that are not among its own."""


@dataclass(frozen=True, eq=False)
class _OnDisk:
    found: Found
    stamp: Stamp

    @classmethod
    def of(cls, found: Found) -> "_OnDisk":
        return cls(found, stamp_of(found.path) or Stamp(0, 0))  # The worker will meet a missing file, and report it.

    @cached_property
    def digest(self) -> str | None:
        return content_digest(Path(self.found.path))


@dataclass(frozen=True)
class Entered:
    jobs: list[Job]
    dropped: int
    """Files with results that the survey no longer shows."""
    out_of_reach: int
    """Files that need measuring again, but are gone or changed, and so keep the measurements that they have."""


def has_stamp(file: StoredFile, stamp: Stamp) -> bool:
    return (file.size, file.modified) == (stamp.size, str(stamp.modified_ns))


def moved_to(path: str, files: Files) -> list[StoredFile]:
    """The stored files that have left their places, and look like the one here without reading it."""
    stamp = stamp_of(path)
    alike = files.stamped(stamp.size, str(stamp.modified_ns)) if stamp else []
    return [file for file in alike if not os.path.lexists(file.path)]


def is_another_survey(found: Sequence[Found], files: Files) -> bool:
    """Whether the store has results, and none of them is of these files."""
    held = [file for file in files.present() if files.has_results(file.id)]
    sizes, contents = {file.size for file in held}, {(file.size, file.digest) for file in held}
    given = (file for file in map(_OnDisk.of, found) if file.stamp.size in sizes)
    return bool(held) and not any((file.stamp.size, file.digest) in contents for file in given)


@dataclass(frozen=True)
class Intake:
    """Call it within a transaction."""

    store: Store
    fingerprint: str
    """Of the settings and models now in use."""
    _pieces_out: Counter[int] = field(default_factory=Counter)
    """By file: the pieces of a sequence that have yet to come in, which they do in any order."""

    def stake_in(self, found: Found) -> int:
        """2 if the file at this path was reviewed, 1 if it only has results, and otherwise 0."""
        files, corrections = self.store.files, self.store.log.corrections_by_frame
        shown = (row.id for row in files.at(found.path) if row.present)
        return max((files.has_results(row) + bool(corrections(row)) for row in shown), default=0)

    def enter(
        self, found: Sequence[Found], repeats: Mapping[Found, str], others: Others, *, remeasure_others: bool
    ) -> Entered:
        """Make the survey show `found`, less the `repeats` of a shot, and return the jobs that are left to do.

        Raises ResultsAtRiskError.
        """
        files, given = self.store.files, {file.path for file in found}
        # Repeats come last, so that a copy does not take over the row of a file that moved.
        matched = self._match(list(map(_OnDisk.of, sorted(found, key=repeats.__contains__))))
        found_again = {row.id for row in matched.values()}
        kept, dropped = [], []
        for row in (row for row in files.present() if row.id not in found_again):
            if self._stays(row, others, is_overwritten=row.path in given):
                kept.append(row)
            else:
                files.put(replace(row, present=False))
                dropped += [row.name] * files.has_results(row.id)
        if dropped and others == "refuse":
            raise ResultsAtRiskError(self._refusal(dropped))
        settled = {file for file, row in matched.items() if self._is_settled(row, file, others)}
        unsettled = {file: row for file, row in matched.items() if file not in settled or file.found in repeats}
        jobs, unplaced = [], {row.id for row in unsettled.values()}
        for file, row in unsettled.items():
            unplaced.remove(row.id)
            is_added = others == "keep" and (row.added or not row.present)
            is_in_place = others == "keep" and row.present and row.path == file.found.path
            name = self._free_name(row.name if is_in_place else self._name(file.found), unplaced, row.id)
            named = replace(row, name=name, added=is_added)
            if row.skipped == REMOVED:
                self._place(named, file, is_done=True)
            elif file.found in repeats and not self.store.log.corrections_by_frame(row.id):
                self._place(files.pass_over(named, repeats[file.found]), file, is_done=True)
            else:
                jobs += self._place(named, file, is_done=self._is_done(row, file.found))
        due = [row for row in kept if row.pending or (remeasure_others and self._is_outdated(row))]
        more = {job.file_id: job for row in due for job in self._measure_if_at_hand(row)}
        out_of_reach = sum(row.id not in more and files.has_results(row.id) for row in due)
        return Entered([*jobs, *more.values()], len(dropped), out_of_reach)

    def enter_arrival(self, found: Found) -> list[Job]:
        """Add a watched file, at a cost that does not grow with the survey. Other settings do not outdate it."""
        files, file = self.store.files, _OnDisk.of(found)
        here = files.at(found.path)
        row = (
            _untouched(file, here)
            or _with_same_content(file, [*here, *moved_to(found.path, files)])
            or self._saved_again(file, here, is_watched=True)
            or files.new(found.path)
        )
        for earlier in here:
            if earlier.id != row.id and earlier.added:
                files.put(replace(earlier, present=False))
        placed = replace(row, name=self._free_name(found.name, set(), row.id), added=True)
        return self._place(placed, file, is_done=row.measured_with is not None or row.skipped == REMOVED)

    def enter_late_photo(self, photo: Found) -> list[Job]:
        """The watched thermograms that were measured before their photo arrived."""
        path = Path(photo.path)
        rows = (row for found in find_thermograms(path, path.parent) for row in self.store.files.at(str(found)))
        due = [row for row in rows if row.present and not row.pending and self._has_new_photo(row)]
        return [self._job(row, named=False) for row in due]

    def keep(self, outcome: Outcome) -> list[int]:
        """Store an outcome, and return the ids of its images, which are yet to be graded."""
        files, file_id = self.store.files, outcome.job.file_id
        if not outcome.job.start:
            files.begin_measuring(file_id)
        images = []
        for result in outcome.frames:
            taken = result.measured.original.capture.taken if result.measured else None
            images.append(files.keep_frame(file_id, result.frame, taken, result.error))
            files.keep_measurement(images[-1], result.measured, result.pictures)
        pieces_out = self._pieces_out.pop(file_id, 0) + len(outcome.rest) - bool(outcome.job.start)
        if is_unfinished := pieces_out > 0:
            self._pieces_out[file_id] = pieces_out
        # A failure may pass, so that file is tried again in the next run.
        fingerprint = None if is_unfinished or files.has_failed(file_id) else self.fingerprint
        row = files.get(file_id)
        row = replace(row, digest=outcome.digest or row.digest, photo=outcome.photo, skipped=outcome.skipped)
        files.put(replace(row, pending=is_unfinished, measured_with=fingerprint))
        return images

    def _match(self, given: list[_OnDisk]) -> dict[_OnDisk, StoredFile]:
        """Every file gets the surer ways of matching before any gets a weaker one, so swapped names come out right."""
        files, taken = self.store.files, set[int]()

        def free(rows: Iterable[StoredFile]) -> list[StoredFile]:
            return [row for row in rows if row.id not in taken]

        def alike(file: _OnDisk) -> list[StoredFile]:
            return files.holding(file.stamp.size, file.digest) if files.has_size(file.stamp.size) else []

        ways: tuple[Callable[[_OnDisk], StoredFile | None], ...] = (
            lambda file: _untouched(file, free(files.at(file.found.path))),
            lambda file: _with_same_content(file, free(alike(file))),
            lambda file: self._saved_again(file, free(files.at(file.found.path))),
            lambda file: files.new(file.found.path),
        )
        matched: dict[_OnDisk, StoredFile] = {}
        for way in ways:
            for file in given:
                if file not in matched and (row := way(file)):
                    matched[file] = row
                    taken.add(row.id)
        return {file: matched[file] for file in given}

    def _saved_again(self, file: _OnDisk, here: list[StoredFile], *, is_watched: bool = False) -> StoredFile | None:
        """New content takes over a row that has nothing to lose, or that is of the same shot."""
        if not here:
            return None
        files, row = self.store.files, here[0]
        is_reviewed = bool(self.store.log.corrections_by_frame(row.id))
        # Of a name that a camera overwrites, a watch keeps the last version.
        is_precious = is_reviewed or (files.has_results(row.id) and not (is_watched and row.added))
        if is_precious and not self._is_same_shot(file, row):
            return None
        if not is_reviewed:
            files.delete_images(row.id)
        return replace(row, measured_with=None, digest=None, skipped=None if row.skipped == REMOVED else row.skipped)

    def _is_same_shot(self, file: _OnDisk, row: StoredFile) -> bool:
        if (taken := self.store.files.first_taken(row.id)) is None:
            return False
        try:
            return read(file.found.path).capture.taken == taken
        except ReadError:
            return False

    def _stays(self, row: StoredFile, others: Others, *, is_overwritten: bool) -> bool:
        if is_overwritten:  # Even of a file that was added, this may mean another card.
            return others == "keep" and self.store.files.has_results(row.id)
        if others == "drop":
            return row.added and Path(row.path).is_relative_to(self._uploads)
        return others == "keep" or row.added

    def _refusal(self, dropped: list[str]) -> str:
        return (
            f"the survey in {self.store.folder} has results for files that are not in this run, or are now other"
            f" shots: {some_of(dropped)}. Nothing was changed. Give a new --out for a new survey, --add to keep those"
            " results beside the new ones, or --replace to drop them"
        )

    def _name(self, found: Found) -> str:
        """A dropped file goes by the name that it was dropped with."""
        drop, _, name = found.name.partition("/")
        return name if name and Path(found.path).is_relative_to(self._uploads / drop) else found.name

    @cached_property
    def _uploads(self) -> Path:
        return absolute(self.store.folder) / UPLOADS_FOLDER

    def _free_name(self, wanted: str, unplaced: set[int], own: int) -> str:
        """Two cards may each have an IR_0001.jpg. Files that are yet to be placed will give up their names."""
        path = PurePosixPath(wanted)
        names = chain([wanted], (str(path.with_stem(f"{path.stem} ({number})")) for number in count(2)))
        shown_as = self.store.files.shown_as
        return next(name for name in names if all(other == own or other in unplaced for other in shown_as(name)))

    def _is_settled(self, row: StoredFile, file: _OnDisk, others: Others) -> bool:
        """Whether the run has nothing to measure or change for this file, as for most files of a rerun."""
        is_in_place = row.present and not row.pending and row.path == file.found.path and has_stamp(row, file.stamp)
        keeps_its_name = others == "keep" or (not row.added and row.name == self._name(file.found))
        return is_in_place and keeps_its_name and self._is_done(row, file.found)

    def _is_done(self, row: StoredFile, found: Found) -> bool:
        if row.measured_with != self.fingerprint:
            return False
        # A photo may have come before its thermogram.
        if (row.skipped == PAIRED_PHOTO) != is_paired_photo(path := Path(found.path)):
            return False
        return row.photo == photo_stamp(path) if row.skipped is None else not found.named

    def _has_new_photo(self, row: StoredFile) -> bool:
        stamp = stamp_of(row.path)
        is_at_hand = stamp is not None and has_stamp(row, stamp) and self.store.files.has_results(row.id)
        return is_at_hand and row.photo != photo_stamp(Path(row.path))

    def _is_outdated(self, row: StoredFile) -> bool:
        has_other_settings = row.measured_with != self.fingerprint and self.store.files.has_images(row.id)
        return has_other_settings or self._has_new_photo(row)

    def _measure_if_at_hand(self, row: StoredFile) -> list[Job]:
        file = _OnDisk.of(Found(row.path, row.name, named=False))
        if _untouched(file, [row]) or _with_same_content(file, [row]):
            return self._place(row, file, is_done=False)
        self.store.files.put(replace(row, pending=False, present=self.store.files.has_images(row.id)))
        return []

    def _place(self, row: StoredFile, file: _OnDisk, *, is_done: bool) -> list[Job]:
        found, (size, modified_ns) = file.found, file.stamp
        row = replace(row, path=found.path, size=size, modified=str(modified_ns))
        self.store.files.put(replace(row, pending=not is_done, present=True))
        return [] if is_done else [self._job(row, named=found.named)]

    def _job(self, row: StoredFile, *, named: bool) -> Job:
        return Job(
            row.id, row.path, named, self.store.log.corrections_by_frame(row.id), options=row.own_options.given()
        )


def _untouched(file: _OnDisk, here: list[StoredFile]) -> StoredFile | None:
    return next((row for row in here if has_stamp(row, file.stamp)), None)


def _with_same_content(file: _OnDisk, rows: list[StoredFile]) -> StoredFile | None:
    copies = (row for row in rows if row.digest and row.size == file.stamp.size and row.digest == file.digest)
    return max(
        copies, key=lambda row: (row.path == file.found.path, row.name == file.found.name, row.present), default=None
    )
