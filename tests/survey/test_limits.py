"""Files past the stated limits are refused by the command, quickly and in little memory."""

import io
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import tifffile
from PIL import Image

from tests.formats import build
from tests.survey.cards import results, save
from thermovolt.formats.binary import MAX_FILE_BYTES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")

SIDE = 9000
# The cap leaves less room than any of these files would take if it were read or unpacked.
CAPPED_COMMAND = """
import re, resource, sys
from thermovolt.pipeline import inspect
from thermovolt.cli.main import app
inspect(sys.argv[2] + "/sound.jpg")
used = int(re.search(r"VmData:\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
resource.setrlimit(resource.RLIMIT_DATA, (used + (120 << 20),) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
app()
"""


def zip_bomb(*members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in members[1:]:
            archive.writestr(name, "")
        with archive.open(members[0], "w") as member:
            for _ in range((MAX_FILE_BYTES >> 20) + 1):
                member.write(bytes(1 << 20))
    return stream.getvalue()


def test_each_is_refused_with_its_limit_and_the_rest_is_inspected(tmp_path, out):
    card = save(tmp_path / "card" / "sound.jpg").parent
    with (card / "long.jpg").open("wb") as sparse:
        sparse.truncate(MAX_FILE_BYTES + (1 << 20))
    tifffile.imwrite(card / "wide.tiff", np.zeros((6000, 6000), np.float32), compression="zlib")
    Image.new("1", (SIDE, SIDE)).save(card / "wide.png")
    (card / "wide.fff").write_bytes(
        build.fff_block({0x20: bytes(0x400), 1: build.packed(64, {0: ("3H", 2, SIDE, SIDE)})})
    )
    with zipfile.ZipFile(io.BytesIO(build.fluke_zip())) as fluke:
        (card / "bomb.is2").write_bytes(zip_bomb(*fluke.namelist()))
    (card / "bomb.xlsx").write_bytes(zip_bomb("xl/workbook.xml"))
    (card / "long.csv").write_bytes(b"21.5,22.5,23.5\n" * 200_000)

    command = [sys.executable, "-c", CAPPED_COMMAND, "inspect", card, "--out", out]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (run.returncode, run.stderr) == (1, "")
    causes = {image["file"]: image["error"] for image in results(out)["images"]}
    causes |= {file["file"]: file["reason"] for file in results(out)["skipped"]}
    assert causes.pop("sound.jpg") is None
    limits = dict.fromkeys(("long.jpg", "bomb.is2", "bomb.xlsx"), "256 MiB")
    limits |= {"wide.tiff": "25,000,000", "wide.fff": "25,000,000", "wide.png": "9000 x 9000", "long.csv": "100,000"}
    assert {name: limits[name] if limits[name] in cause else cause for name, cause in causes.items()} == limits
