"""Simulated camera screens in many layouts, with exact truth."""

import io
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from thermovolt.palettes import PALETTE_NAMES, colourise

FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"


@cache
def yard(low_c=10.0, high_c=60.0, size=(480, 360)):
    """Sky, ground, three columns under a busbar, and a hot joint on the middle one."""
    width, height = size
    y, x = np.mgrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
    share = 0.08 + 0.2 * y + 0.03 * np.sin(7 * x + 3 * y)
    for middle in (0.3, 0.5, 0.7):
        column = (np.abs(x - middle + 0.02 * y) < 0.025 + 0.008 * np.sin(130 * y)) & (y > 0.35)
        share[column] = (0.42 + 0.2 * middle - 0.1 * y)[column]
    share[np.abs(y - 0.32 - 0.06 * x) < 0.012] = 0.5
    share += 0.45 * np.exp(-(((x - 0.5) * width) ** 2 + ((y - 0.35) * height) ** 2) / (0.022 * width) ** 2)
    return (low_c + (high_c - low_c) * cv2.GaussianBlur(share, (0, 0), 1.2)).astype(np.float32)


def equalised(celsius, low_c, high_c, strength, plateau):
    """The temperatures that an equalising camera's colours would stand for on its straight bar."""
    counts, edges = np.histogram(celsius, 256, (low_c, high_c))
    spent = np.concatenate([[0], np.minimum(counts, plateau * counts.mean()).cumsum()])
    return (1 - strength) * celsius + strength * np.interp(celsius, edges, low_c + (high_c - low_c) * spent / spent[-1])


def resaved(rgb, zoom=1.0, quality=85):
    image = Image.fromarray(rgb)
    stream = io.BytesIO()
    image.resize((round(image.width * zoom), round(image.height * zoom)), Image.BICUBIC).save(
        stream, "JPEG", quality=quality
    )
    return np.asarray(Image.open(stream))


@dataclass(frozen=True)
class Screen:
    scale_c: tuple = (10.0, 60.0)
    palette: str = "iron"
    side: str = "right"
    margin: str | None = None
    """The colour of a panel beside the scene that holds the bar; None puts the bar on the scene."""
    labels: str = "ends"
    """ends, beside, ticks or none."""
    unit: str = "°C"
    unit_on_labels: bool = False
    number_format: str = "{:.1f}"
    comma: bool = False
    font: str = "DejaVuSans.ttf"
    font_px: int = 15
    thickness_px: int = 14
    length_share: float = 0.62
    frame: str | None = "white"
    bands: int = 0
    hot_first: bool = False
    spot: bool = False
    caption: str = ""
    label_texts: tuple = ()

    def render(self, celsius, shown_c=None):
        """The picture, and the true temperatures on its grid. `shown_c` is what the colours stand for, if not those."""
        rgb = self._painted(celsius if shown_c is None else shown_c)
        truth = celsius
        if self.margin:
            padding = {"right": (0, 0, 0, 90), "left": (0, 0, 90, 0), "top": (56, 0, 0, 0), "bottom": (0, 56, 0, 0)}
            colour = Image.new("RGB", (1, 1), self.margin).getpixel((0, 0))
            rgb = cv2.copyMakeBorder(rgb, *padding[self.side], cv2.BORDER_CONSTANT, value=colour)
            truth = cv2.copyMakeBorder(truth, *padding[self.side], cv2.BORDER_CONSTANT, value=np.nan)
        image = Image.fromarray(rgb)
        self._draw_bar(image)
        self._draw_readings(image, truth)
        return np.asarray(image), truth

    def bar_box(self, width, height):
        upright = self.side in ("left", "right")
        along, across = (height, width) if upright else (width, height)
        start = round(along * (1 - self.length_share) / 2)
        inset = {"ends": 30 if upright else 14}.get(self.labels, 62 if upright else 32)
        near = inset if self.side in ("left", "top") else across - inset - self.thickness_px
        far, stop = near + self.thickness_px, along - start
        return (near, start, far, stop) if upright else (start, near, stop, far)

    def _painted(self, celsius):
        low, high = self.scale_c
        if self.bands:
            band = np.clip(np.floor((celsius - low) / (high - low) * self.bands), 0, self.bands - 1)
            celsius = low + band / (self.bands - 1) * (high - low)
        return colourise(celsius, low, high, self.palette)

    def _draw_bar(self, image):
        left, top, right, bottom = box = self.bar_box(*image.size)
        upright = self.side in ("left", "right")
        ramp = np.linspace(*self.scale_c, max(right - left, bottom - top))[:: -1 if upright != self.hot_first else 1]
        if self.frame:
            ImageDraw.Draw(image).rectangle((left - 1, top - 1, right, bottom), fill=self.frame)
        strip = np.broadcast_to(ramp[:, None] if upright else ramp, (bottom - top, right - left))
        image.paste(Image.fromarray(self._painted(strip)), box)
        for index, (share, shown) in enumerate(self._marks()):
            share = 1 - share if self.hot_first else share
            x, y = left + share * (right - left), bottom - share * (bottom - top)
            text = self.label_texts[index] if self.label_texts else self._number(shown, self.unit_on_labels)
            if self.labels == "ends":
                out = 7 if share else -7
                place = ((left + right) / 2, y - out) if upright else (x + out, (top + bottom) / 2)
                self._write(image, place, text, ("mt", "mb", "rm", "lm")[round(share) + 2 * (not upright)])
                continue
            tick, anchor = {
                "right": ((right, y, right + 4, y), "lm"),
                "left": ((left, y, left - 5, y), "rm"),
                "top": ((x, top, x, top - 5), "mb"),
                "bottom": ((x, bottom, x, bottom + 4), "mt"),
            }[self.side]
            ImageDraw.Draw(image).line(tick, fill=self._ink)
            self._write(image, (2 * tick[2] - tick[0], 2 * tick[3] - tick[1]), text, anchor)

    def _marks(self):
        low, high = map(self._shown, self.scale_c)
        if self.labels != "ticks":
            return [] if self.labels == "none" else [(0, low), (1, high)]
        step = next(step for step in (0.5, 1, 2, 5, 10, 20, 50, 100) if (high - low) / step < 7)
        return [
            ((value - low) / (high - low), value) for value in np.arange(np.ceil(low / step) * step, high, step) + 0
        ]

    def _draw_readings(self, image, truth):
        corner = (image.width // 2 - 60, 64 if self.side == "top" else 8)
        if self.spot:
            x, y = image.width // 2 - 9, 2 * image.height // 3
            for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
                ImageDraw.Draw(image).line((x + 5 * dx, y + 5 * dy, x + 16 * dx, y + 16 * dy), fill="white")
            self._write(image, corner, "Spot " + self._number(self._shown(truth[y, x]), True), "lt", panel=True)
        elif self.unit and not self.unit_on_labels:
            self._write(image, corner, self.unit, "lt", panel=True)
        if self.caption:
            self._write(image, (image.width // 4, image.height - 75), self.caption, "lt", panel=False, ink="white")

    def _shown(self, celsius):
        return celsius * 1.8 + 32 if self.unit == "°F" else celsius

    def _number(self, value, with_unit):
        return self.number_format.format(value).replace(".", "," if self.comma else ".") + self.unit * with_unit

    @property
    def _ink(self):
        return "black" if self.margin == "white" else "white"

    def _write(self, image, place, text, anchor, panel=None, ink=None):
        draw, font = ImageDraw.Draw(image), ImageFont.truetype(FONTS / self.font, self.font_px)
        if panel or (panel is None and not self.margin):
            left, top, right, bottom = draw.textbbox(place, text, font, anchor)
            draw.rectangle((left - 3, top - 3, right + 3, bottom + 3), fill=(24, 24, 24))
            ink = "white"
        draw.text(place, text, ink or self._ink, font, anchor)


def random_screen(random):
    """One of very many layouts. `random` is a `random.Random`."""
    unit = random.choice(["°C", "°C", "°F"])
    low, span = round(random.uniform(-30, 35), 1), round(random.choice([4, 12, 30, 90]) * random.uniform(1, 2), 1)
    labels = random.choice(["ends", "ends", "beside", "ticks"])
    return Screen(
        scale_c=(low, low + span),
        palette=random.choice([*PALETTE_NAMES, *["iron"] * 5]),
        side=random.choice(["right", "right", "left", "top", "bottom"]),
        margin=random.choice([None, None, "white", "black"]),
        labels=labels,
        unit=unit,
        unit_on_labels=labels == "ends" and random.random() < 0.4,
        number_format="{:g}" if labels == "ticks" else "{:.1f}",
        comma=random.random() < 0.25,
        font=random.choice(["DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "DejaVuSansMono.ttf", "DejaVuSerif.ttf"]),
        font_px=random.randint(11, 17),
        thickness_px=random.randint(6, 22),
        length_share=random.uniform(0.4, 0.68),
        frame=random.choice(["white", "black", None]),
        bands=random.choice([0, 0, 0, 0, 0, 12, 32]),
        spot=random.random() < 0.5,
    )  # fmt: skip
