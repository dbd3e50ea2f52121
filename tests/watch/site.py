"""A simulated camera that fills a folder, and a watch on it that is stepped by hand."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import count

import numpy as np

from tests.formats import build
from tests.survey.cards import OTSU, SIZE
from thermovolt.context.book import ContextBook
from thermovolt.report.pictures import render_pictures
from thermovolt.simulate.scenes import Fault, render_scene
from thermovolt.survey.plan import SurveyPlan
from thermovolt.watch.watcher import WatchOptions, watching

MINOR_K, SERIOUS_K, CRITICAL_K = 8, 30, 120
_SHOTS = count()


@cache
def view(fault_k=0, seed=3, kind="disconnector"):
    faults = [Fault("hot_spot", fault_k, phase=1)] if fault_k else []
    return render_scene(seed, kind=kind, weather="night", faults=faults, size=SIZE).thermogram.celsius


def noisy(celsius):
    return (celsius + np.random.default_rng(next(_SHOTS)).normal(0, 0.03, celsius.shape)).astype(np.float32)


def shot(celsius):
    return build.npy(noisy(celsius))


class Site:
    def __init__(self, root):
        self.folder, self.out = root / "camera", root / "out"
        self.folder.mkdir()
        self._numbers = count(1)
        self._read = 0

    def save(self, content, name="{}.npy"):
        number = next(self._numbers)
        path = self.folder / name.format(number)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        os.utime(path, (number, number))
        return path

    def shoot(self, *faults_k, name="{}.npy"):
        return [self.save(shot(view(fault_k)), name) for fault_k in faults_k]

    def watching(self, context=None, measuring=OTSU, **options):
        plan = SurveyPlan(measuring, context=context or ContextBook())
        options = WatchOptions(**{"settle_s": 0} | options)
        return watching(self.folder, self.out, plan, options, render=render_pictures, executor=ThreadPoolExecutor)

    def run(self, **options):
        """Start a watch, let it catch up and stop it. Gives the new events as (event, file) pairs."""
        with self.watching(**options) as watcher:
            watcher.run_once()
        return self.news()

    def events(self):
        path = self.out / "alarms.jsonl"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    def news(self):
        events = self.events()[self._read :]
        self._read += len(events)
        return [(event["event"], event["file"]) for event in events]
