"""Run every benchmark, or those named, one after another: python -m benchmarks [NAME...]"""

import argparse
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent
RUN_APART = ("archive_experiments", "fusion", "throughput_peer")
"""Training runs of hours, and a part of `throughput`."""


def names() -> list[str]:
    """The headline first."""
    commands = (path for path in FOLDER.glob("[!_]*.py") if 'if __name__ == "__main__"' in path.read_text("utf-8"))
    return sorted({path.stem for path in commands}.difference(RUN_APART), key=lambda name: (name != "throughput", name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(names()))
    chosen = parser.parse_args().names or names()
    if unknown := set(chosen).difference(names()):
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}")
    failures = []
    for name in chosen:
        print(f"## {name}\n", flush=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], cwd=FOLDER.parent, check=False).returncode:
            peers = Path("benchmarks", "requirements", f"{name}.txt")
            failures.append(f"{name} (its peers are in {peers})" if (FOLDER.parent / peers).exists() else name)
    if failures:
        sys.exit(f"Failed: {'; '.join(failures)}")


if __name__ == "__main__":
    main()
