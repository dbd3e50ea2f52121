"""The tests run with every extra installed, so only this notices an import that a user's install would lack."""

import ast
import re
import sys
import tomllib
from pathlib import Path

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


def test_each_module_imports_only_what_is_declared_for_it_and_the_core_declares_no_more():
    core = set(map(distribution, PROJECT["dependencies"]))
    undeclared, used_by_core = [], set()
    for path in PACKAGE.rglob("*.py"):
        module = path.relative_to(PACKAGE).as_posix()
        extras = [extra for extra, importers in IMPORTERS_OF_EXTRA.items() if module.startswith(importers)]
        declared = core | {distribution(each) for extra in extras for each in PROJECT["optional-dependencies"][extra]}
        packages = set(imported_packages(path)) - sys.stdlib_module_names - {"thermovolt"}
        used = {distribution(DISTRIBUTION_OF_PACKAGE.get(package, package)) for package in packages}
        undeclared += [f"{module} needs {name}" for name in used - declared]
        if not extras:
            used_by_core |= used
    assert not undeclared, "\n".join(undeclared)
    assert core - used_by_core == set()
