"""Floors on accuracy, so that a loss is noticed. The seeds of the simulated scenes were not fitted to."""

import json
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.heating.drawn import bay, inspected, with_joints
from thermovolt.grading.levels import LEVEL_RANK
from thermovolt.grading.rules import load_rulebook
from thermovolt.learn.diagnosis.truth import read_truth, score_findings
from thermovolt.pipeline import inspect
from thermovolt.records.thermogram import Thermogram
from thermovolt.simulate.scenes import SCENE_KINDS, Fault, render_scene

COLUMN_KINDS = ("arrester", "current_transformer", "bushing", "insulator_string")


def is_found(seed, kind, fault, rulebook=None):
    scene = render_scene(seed, kind=kind, faults=[fault])
    findings = inspected(scene.thermogram, scene.equipment, rulebook).findings
    return any(abs(scene.faults[0].added_k[found.y, found.x]) > fault.size_k / 2 for found in findings)


@pytest.mark.parametrize(
    ("pattern", "size_k", "kinds", "least"),
    [("hot_spot", 8, SCENE_KINDS, 0.9), ("local_band", 3, COLUMN_KINDS, 0.75), ("local_spot", 5, COLUMN_KINDS, 0.75)],
)
def test_simulated_faults_are_found(pattern, size_k, kinds, least):
    neta = load_rulebook(["neta"])
    found = [is_found(seed, kinds[seed % len(kinds)], Fault(pattern, size_k, seed % 3), neta) for seed in range(20)]

    assert np.mean(found) >= least


def test_healthy_simulated_scenes_are_called_healthy():
    scenes = (render_scene(seed) for seed in range(100, 140))
    verdicts = [inspected(scene.thermogram, scene.equipment).verdict for scene in scenes]

    assert verdicts.count("findings") <= 2
    assert verdicts.count("healthy") >= 34


@cache
def rank(*joints_c):
    """Of the finding on the first joint."""
    findings = inspected(*with_joints(bay(joints_c)), ambient_c=20).findings
    return max((LEVEL_RANK[found.severity] for found in findings if found.equipment == 1), default=0)


@settings(max_examples=30)
@given(st.integers(22, 130), st.integers(1, 60), st.integers(21, 90))
def test_a_joint_made_hotter_is_never_milder(hot_c, more_k, neighbour_c):
    assert rank(hot_c + more_k, neighbour_c, 22) >= rank(hot_c, neighbour_c, 22)


@settings(max_examples=30)
@given(st.lists(st.integers(21, 130), min_size=3, max_size=3))
def test_of_like_parts_the_hotter_is_never_milder(joints_c):
    findings = inspected(*with_joints(bay(joints_c)), ambient_c=20).findings
    ranks = {found.equipment: LEVEL_RANK[found.severity] for found in findings}

    in_order = [
        ranks.get(number + 1, 0) for number in sorted(range(3), key=lambda n: (joints_c[n], ranks.get(n + 1, 0)))
    ]
    assert in_order == sorted(in_order)


@pytest.mark.parametrize("seed", range(6))
def test_a_mirrored_scene_gets_the_same_findings(seed):
    scene = render_scene(seed, faults=[Fault("hot_spot", 12 + 8 * seed, seed % 3)])
    right = scene.thermogram.warmth.shape[1] - 1

    def mirrored(points):
        return tuple((right - x, y) for x, y in points)

    equipment = [
        item.model_copy(
            update={
                "outline": mirrored(item.outline),
                "insulation": item.insulation and tuple(map(mirrored, item.insulation)),
            }
        )
        for item in scene.equipment
    ]
    plain = inspected(scene.thermogram, scene.equipment).findings
    turned = inspected(Thermogram.from_celsius(scene.thermogram.celsius[:, ::-1]), equipment).findings

    assert (
        [(found.severity, found.max_c) for found in turned] == [(found.severity, found.max_c) for found in plain] != []
    )


def test_real_frames_keep_their_figures(real_data):
    """Every other frame with a sure fault, and every third clean one. The model was fitted to them: it is a guard."""
    truth = read_truth(real_data / "substations" / "equipment.json")
    faulty = [path for path, image in truth.items() if any(fault.sure for fault in image.faults)]
    clean = [path for path, image in truth.items() if image.is_clean]

    scored = score_findings((truth[path], inspect(path)) for path in (*faulty[::2], *clean[::3]))

    figures = {name: share for name, (share, _) in scored.items()}
    floors = {
        "current_faults_found": 0.88,
        "voltage_faults_found": 0.7,
        "references_right": 0.88,
        "clean_frames_called_healthy": 0.8,
    }
    ceilings = {"clean_frames_flagged": 0.08, "findings_false": 0.12, "faulty_frames_called_healthy": 0.06}
    assert all(figures[name] >= floor for name, floor in floors.items()), json.dumps(figures)
    assert all(figures[name] <= ceiling for name, ceiling in ceilings.items()), json.dumps(figures)
