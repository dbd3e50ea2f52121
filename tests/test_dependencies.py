"""The tests run with every extra installed, so only this notices an import that a user's install would lack."""

import ast
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src" / "thermovolt"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
IMPORTERS_OF_EXTRA = {
    "web": ("web/",),
    "cluster": ("survey/cluster.py",),
    "mqtt": ("watch/mqtt.py",),
    "train": ("learn/",),
}
DISTRIBUTION_OF_PACKAGE = {
    "cv2": "opencv-python-headless",
    "dateutil": "python-dateutil",
    "paho": "paho-mqtt",
    "PIL": "pillow",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}


def distribution(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def extra_of(path):
    module = path.relative_to(PACKAGE).as_posix()
    return next((extra for extra, importers in IMPORTERS_OF_EXTRA.items() if module.startswith(importers)), None)


def declared_for(extra):
    return set(map(distribution, PROJECT["dependencies"] + PROJECT["optional-dependencies"].get(extra, [])))


def distribution_of(package):
    return distribution(DISTRIBUTION_OF_PACKAGE.get(package, package))


@pytest.fixture(scope="module")
def packages_of_modules():
    own = sys.stdlib_module_names | {"thermovolt"}
    return {path: set(imported_packages(path)) - own for path in PACKAGE.rglob("*.py")}


def test_each_module_imports_only_what_is_declared_for_it_and_the_core_declares_no_more(packages_of_modules):
    undeclared, used_by_core = [], set()
    for path, packages in packages_of_modules.items():
        used, extra = set(map(distribution_of, packages)), extra_of(path)
        undeclared += [f"{path.relative_to(PACKAGE)} needs {name}" for name in used - declared_for(extra)]
        if not extra:
            used_by_core |= used
    assert not undeclared, "\n".join(undeclared)
    assert declared_for(None) - used_by_core == set()


@pytest.mark.parametrize("extra", [None, "web"])
def test_no_module_reaches_another_extra_by_way_of_ours(packages_of_modules, extra):
    absent = {
        each for each in set().union(*packages_of_modules.values()) if distribution_of(each) not in declared_for(extra)
    }
    paths = [path for path in packages_of_modules if extra_of(path) == extra and path.stem != "__main__"]
    modules = [".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts) for path in paths]
    code = f"import sys; sys.modules.update(dict.fromkeys({absent})); import {', '.join(modules)}"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
