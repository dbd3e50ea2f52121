"""Small files of each camera format, written from known values."""

import io
import math
import struct
import zipfile

import imagecodecs
import numpy as np
import openpyxl
import tifffile
from PIL import Image

ROWS, COLUMNS = 18, 24
SCENE_C = (20 + 0.37 * np.arange(COLUMNS) + 0.83 * np.arange(ROWS)[:, None]).round(2)
SCENE_C[4, 7] = 71.25
ASSUMED = "The file states no unit, so Celsius was assumed; if that is wrong, give --input-unit."
DAYLIGHT = (120, 130, 145)
USUAL_AIR = (0.006569, 0.01262, -0.002276, -0.00667, 1.9)
R1, R2, B, F, OFFSET = 16000.0, 0.012, 1430.0, 1.0, -5000


def encode(pixels, kind="JPEG", **options):
    stream = io.BytesIO()
    Image.fromarray(np.asarray(pixels, np.uint8)).save(stream, kind, **options)
    return stream.getvalue()


def photo(rows=ROWS, columns=COLUMNS, colour=DAYLIGHT, **options):
    return encode(np.full((rows, columns, 3), colour), **options)


def exif(tags):
    block = Image.Exif()
    block.update(tags)
    return block.tobytes()


def with_segments(jpeg, *segments):
    """Insert (n, payload) pairs as APPn segments, splitting long payloads."""
    pieces = [(app, data[at : at + 65000]) for app, data in segments for at in range(0, len(data), 65000)]
    return (
        jpeg[:2] + b"".join(struct.pack(">BBH", 0xFF, 0xE0 + n, len(data) + 2) + data for n, data in pieces) + jpeg[2:]
    )


def packed(size, fields, order="<"):
    """`size` zero bytes with `fields` of offset: (layout, *values)."""
    block = bytearray(size)
    for offset, (layout, *values) in fields.items():
        struct.pack_into(order + layout, block, offset, *values)
    return bytes(block)


def flir_counts(celsius, emissivity=0.95, distance_m=10, reflected_c=15, air_c=25, humidity_pct=50, air=USUAL_AIR):
    """What the sensor would see, by the forward form of FLIR's model."""

    def signal(temperature_c):
        return R1 / (R2 * (np.exp(B / (temperature_c + 273.15)) - F)) - OFFSET

    water = humidity_pct / 100 * math.exp(1.5587 + 0.06939 * air_c - 0.00027816 * air_c**2 + 6.8455e-7 * air_c**3)
    first, second = (math.exp(-(distance_m**0.5) * (air[at] + air[at + 2] * water**0.5)) for at in (0, 1))
    tau = air[4] * first + (1 - air[4]) * second
    leaving = emissivity * signal(celsius) + (1 - emissivity) * signal(reflected_c)
    return np.rint(tau * leaving + (1 - tau) * signal(air_c)).astype(np.uint16)


def fff(counts=None, *, coding="raw", order="<", directory_order=">", air=USUAL_AIR, camera=None, records=None):
    counts = flir_counts(SCENE_C, air=air) if counts is None else counts
    pixels = {
        "raw": lambda: counts.astype(order + "u2").tobytes(),
        "png": lambda: imagecodecs.png_encode(counts.byteswap() if order == "<" else counts),
        "jpegls": lambda: _without_spiff(imagecodecs.jpegls_encode(counts)),
    }[coding]()
    constants = {
        0: ("H", 2),
        0x20: ("8f", 0.95, 10, 288.15, 298.15, 293.15, 1, 0, 0.5),
        0x58: ("3f", R1, B, F),
        0x70: ("5f", *air),
        0x90: ("2f", 393.15, 253.15),
        0xD4: ("32s", b"FLIR X1"),
        0x308: ("if", OFFSET, R2),
        0x384: ("IIh", 1_700_000_000, 0, -120),
    }
    image = packed(0x20, {0: ("3H", 2, *counts.shape[::-1])}, order) + pixels
    return fff_block(
        {0x20: packed(0x470, constants | (camera or {}), order), **(records or {}), 1: image}, directory_order
    )


def _without_spiff(coded):
    return b"\xff\xd8" + coded[coded.index(b"\xff\xf7") :]


def fff_block(records, order=">"):
    at, directory = 0x40 + 32 * len(records), b""
    for kind, record in records.items():
        directory += packed(32, {0: ("H", kind), 12: ("II", at, len(record))}, order)
        at += len(record)
    return (
        packed(0x40, {0: ("4s", b"FFF"), 0x14: ("3I", 100, 0x40, len(records))}, order)
        + directory
        + b"".join(records.values())
    )


def flir_jpeg(block=None, picture=None, piece_bytes=1000):
    block = block or fff()
    pieces = [block[at : at + piece_bytes] for at in range(0, len(block), piece_bytes)]
    segments = [(1, b"FLIR\0\1" + bytes([index, len(pieces) - 1]) + piece) for index, piece in enumerate(pieces)]
    return with_segments(picture or photo(), *segments)


def flir_extras():
    """A photo, its alignment, a position, and a spot, a box and a line."""

    def mark(kind, coordinates, label, is_last=False):
        body = struct.pack(f"<{len(coordinates)}h", *coordinates) + label.encode("utf-16-le") + b"cQ"
        sizes = (0 if is_last else 0x24 + len(body), 2 * len(coordinates), 2 * len(label) + 2, kind)
        return packed(0x24, {0: ("H2xHH2xH", *sizes)}) + body

    marks = mark(1, (7, 4), "Sp1") + mark(2, (2, 3, 10, 5), "Bx1") + mark(4, (0, 1, 5, 6), "Li1", is_last=True)
    return {
        0x0E: packed(0x20, {0: ("3H", 3, 999, 999)}) + photo(60, 80),
        0x2A: struct.pack("<fhh8x", 2, 8, -6),
        0x2B: struct.pack("<I12xddf", 1, -12.5, -77.25, 150),
        0x21: packed(12, {0: ("H", 1)}) + marks,
    }


def dlt664(celsius=SCENE_C, emissivity=0.9, reflected_c=25, screen=None):
    screen = screen or photo()
    block = struct.pack("<HHH14s", 0x100, *celsius.shape[::-1], b"20240506070809") + celsius.astype("<f4").tobytes()
    remark = "A相".encode()
    details = (
        emissivity,
        30,
        24,
        10,
        50,
        reflected_c,
        b"Maker",
        b"\xb8\xdf\xb5\xc2",
        b"7",
        120.5,
        30.25,
        100,
        len(remark),
    )
    block += struct.pack("<ffBIBf32s32s32sddiI", *details) + remark
    return screen + block + struct.pack("<I", len(screen)) + bytes.fromhex("3766071a123a4c9fa95d21d2da7d26bc")


def dji(celsius=SCENE_C, family=b"iirp", header=None, more=(), table=None):
    """Emissivity 1, and air at 25 °C that passes 75 % at every distance."""
    if family == b"iirp":
        counts = np.rint((0.75 * (celsius + 273.15) ** 4 + 0.25 * 298.15**4) ** 0.25 * 16).astype("<u2") * 4
    else:
        counts = np.resize((celsius * 100).astype("<i2"), (512, 640))
    fields = {
        0: ("4s4s", b"\xff\xd2\xd1\xff", family),
        32: ("5f", 25, 5, 1, 0.5, 25),
        0x9D: ("HH", *counts.shape[::-1]),
    }
    table = table or packed(256, {0: ("4H", 1, 300, 0xFFFF, 0xFFFF)}) + np.full(45 * 88, 12288, "<u2").tobytes()
    picture = photo(exif=exif({0x010F: "DJI", 0x0110: "Not yet made"}))
    return with_segments(picture, (3, counts.tobytes()), (4, packed(256, fields | (header or {}))), (5, table), *more)


def _varint(value):
    return bytes([value & 0x7F | 0x80]) + _varint(value >> 7) if value > 0x7F else bytes([value])


def message(*fields):
    coded = b""
    for field, value in fields:
        if isinstance(value, float):
            coded += _varint(field << 3 | 5) + struct.pack("<f", value)
        elif isinstance(value, bytes):
            coded += _varint(field << 3 | 2) + _varint(len(value)) + value
        else:
            coded += _varint(field << 3) + _varint(value)
    return coded


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def fluke_counts(celsius, emissivity=0.9):
    def signal(temperature_c):
        return 0.25 * temperature_c**2 + 50 * temperature_c + 3000

    return np.rint(emissivity * signal(celsius) + (1 - emissivity) * signal(22))


def fluke_zip(celsius=SCENE_C, counts=None, finished=None, window=1.0):
    """The image's table is the second of two. `finished` is "packed" or "repeated" for the layout without counts."""

    def table(key, c):
        segment = message((1, -50.0), (2, 300.0), (3, c), (4, 50.0), (5, 0.25))
        return 3, message((1, key), (3, -10.0), (4, 80.0), (9, segment))

    rows = ROWS if finished else ROWS + 1
    members = {
        "CameraInfo.gpbenc": message((23, b"SN1")),
        "Images/Main/IRImageInfo.gpbenc": message(
            (1, 1), (4, 2 * COLUMNS), (5, 2 * rows), (10, 0.9), (11, 22.0), (12, window)
        ),
        "Images/Main/00180012.jpg": photo(),
    }
    if finished:
        codes = [2 * abs(tenths) - (tenths < 0) for tenths in np.rint(celsius * 10).astype(int).ravel().tolist()]
        fields = [(11, b"".join(map(_varint, codes)))] if finished == "packed" else [(11, code) for code in codes]
        return zipped(members | {"CalTempDataRex.gpbenc": message((4, message(*fields)))})
    pixels = bytes(2 * COLUMNS) + (fluke_counts(celsius) if counts is None else counts).astype("<u2").tobytes()
    calibration = message(table(0, 500.0), table(1, 3000.0))
    return zipped(members | {"Images/Main/IR.data": pixels, "CalibrationData.gpbenc": calibration})


def fluke_old(counts_type=0x17):
    blocks = {
        0x16: packed(512, {2: ("HH", 2, 3)}, ">") + b"\xf8\x00" * 6,
        0x44: packed(58, {40: ("Hhhfff", 1, -500, 3000, 0.25, 50, 3000)}, ">"),
        0x40: struct.pack(">ff", 22, 0.9),
        counts_type: packed(12, {2: ("HH", ROWS, COLUMNS)}, ">") + fluke_counts(SCENE_C).astype(">i2").tobytes(),
    }
    directory = b"".join(struct.pack(">HI", kind, len(block)) for kind, block in blocks.items())
    return b"\0\1\0\1\0\0\0\0" + struct.pack(">H", len(blocks)) + directory + b"".join(blocks.values())


def bmt(celsius=SCENE_C):
    pixels = np.rint((celsius + 101) * 65535 / 1102).astype("<u2")
    groups = {
        "Environment": {"EmissivityValue": struct.pack("<f", 0.9), "ReflectedTemperature": struct.pack("<f", 293.15)},
        "Images": {"Ir": struct.pack("<6I", 2, *pixels.shape, 2, 1, 2) + pixels.tobytes(), "Vis": bytes(4) + photo()},
    }
    schema = "".join(
        f'<group name="{group}">'
        + "".join(f'<item name="{name}" size="{len(data)}"/>' for name, data in items.items())
        + "</group>"
        for group, items in groups.items()
    )
    schema = f'\n<group name="BmtMetaData">{schema}</group>'
    values = b"".join(data for items in groups.values() for data in items.values())
    header = f'<ToFo><xml size="{len(schema)}"/><data size="{len(values)}" endianness="little"/></ToFo>'
    return photo() + f"{header}{schema}\n".encode() + values


def irg(variant=b"\xca\xac", flag=0, counts_per_kelvin=16, tail=None, celsius=SCENE_C):
    fields = {
        0: ("2sHIHHB", variant, 128, celsius.size, *celsius.shape, flag),
        30: ("I", 9500),
        126: ("2s", b"\xac\xca"),
    }
    counts = np.rint((celsius + 273.15) * counts_per_kelvin).astype("<u2")
    return packed(128, fields) + bytes(celsius.size) + counts.tobytes() + (photo() if tail is None else tail)


def infiray_jpeg():
    counts = np.rint((SCENE_C + 273.15) * 64).astype("<u2").tobytes()
    descriptors = packed(0x50, {4: ("5s", b"IJPEG"), 0x20: ("Q", 10), 0x30: ("Q2xHH", len(counts), COLUMNS, 2 * ROWS)})
    return with_segments(
        photo(), (2, descriptors), (3, bytes(10) + counts), (5, struct.pack("<5f", 20, 1, 0.95, 0.5, 20))
    )


def hti():
    size = struct.pack("<HH", COLUMNS, ROWS)
    details = struct.pack("<I20s20s20s24xI", 104, b"HT-99", b"1", b"2024/11/21-01:06:39", 95)
    return (
        photo() + photo() + size + np.rint(SCENE_C * 10).astype("<i2").tobytes() + size + bytes(SCENE_C.size) + details
    )


def irb(compression=0, frames=1):
    """The table runs from 0 °C in steps of 1 K, and each frame is 1 K warmer than the last."""
    blocks = []
    for frame in range(frames):
        pixels = np.rint((SCENE_C + frame) * 256).astype("<u2")
        runs = b"".join(bytes([1, high]) for high in (pixels >> 8).ravel())
        header = packed(1728, {0: ("4H", 2, compression, COLUMNS, ROWS), 60: ("256f", *(273.15 + np.arange(256)))})
        blocks.append(header + (pixels.astype("u1").tobytes() + runs if compression else pixels.tobytes()))
    first = 64 + 32 * frames
    table = [
        packed(32, {0: ("I", 1), 12: ("II", first + at * len(block), len(block))}) for at, block in enumerate(blocks)
    ]
    return packed(64, {0: ("5s", b"\xffIRB"), 25: ("II", 64, frames)}) + b"".join(table + blocks)


def hikmicro():
    header = packed(44, {0: ("4s", b"HDRI"), 12: ("II", COLUMNS, ROWS)})
    return with_segments(photo(), (2, b"SDMP" + bytes(20))) + header + (SCENE_C * 100).astype("<u2").tobytes()


def uni_t():
    readings = packed(26, {0: ("Bhh2xhB", 1, 2120, 320, 986, 95), 14: ("6H", 7, 4, 0, 0, 12, 9)})
    return photo(kind="BMP") + SCENE_C.astype("u1").tobytes() + bytes(512) + readings


def tiff(values, **options):
    stream = io.BytesIO()
    tifffile.imwrite(stream, values, **options)
    return stream.getvalue()


def npy(values):
    stream = io.BytesIO()
    np.save(stream, values)
    return stream.getvalue()


def xlsx(*sheets):
    workbook, stream = openpyxl.Workbook(write_only=True), io.BytesIO()
    for rows in sheets:
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
    workbook.save(stream)
    return stream.getvalue()


def lines(values=SCENE_C, delimiter=",", cell="{:.2f}".format):
    return [delimiter.join(map(cell, row)) for row in values]


MEASURED = {
    "flir raw": (flir_jpeg, 0.01),
    "flir png": (lambda: flir_jpeg(fff(coding="png", records=flir_extras())), 0.01),
    "flir seq": (lambda: fff(directory_order="<") * 2, 0.01),
    "flir csq": (lambda: fff(coding="jpegls", directory_order="<") * 2, 0.01),
    "dlt664": (dlt664, 0.001),
    "dji": (dji, 0.05),
    "fluke zip": (fluke_zip, 0.01),
    "fluke packed tenths": (lambda: fluke_zip(finished="packed"), 0.051),
    "fluke old": (fluke_old, 0.01),
    "testo": (bmt, 0.01),
    "irg": (irg, 0.04),
    "infiray jpeg": (infiray_jpeg, 0.01),
    "hti": (hti, 0.051),
    "irb": (irb, 0.01),
    "irb run-length": (lambda: irb(compression=1), 0.01),
    "tiff": (lambda: tiff(SCENE_C.astype(np.float32)), 0.001),
    "tiff deflated": (lambda: tiff(SCENE_C, compression="zlib"), 0.001),
    "tiff lzw": (lambda: tiff(SCENE_C.astype(np.float32), compression="lzw"), 0.001),
    "npy": (lambda: npy(SCENE_C), 0.001),
    "csv": (lambda: "\n".join(lines()).encode(), 0.001),
    "xlsx": (lambda: xlsx(SCENE_C.tolist()), 0.001),
}
"""How to build SCENE_C in each format, and the step in kelvin that the format rounds it by."""
COUNTS_ONLY = {
    "dji girp": lambda: dji(family=b"girp"),
    "dji hirp": lambda: dji(family=b"hirp"),
    "dji high gain": lambda: dji(header={0x80: ("B", 3)}),
    "dji filter": lambda: dji(more=[(7, b"DJI-IR_ND\0" + struct.pack("<HHff", 1, 1, 3, -70))]),
    "flir uncalibrated": lambda: flir_jpeg(fff(camera={0x58: ("3f", 0, 0, 0)})),
    "hikmicro": hikmicro,
    "uni-t": uni_t,
}
