"""Whole pictures: a scene alone, set in a photo, beside a margin or on a page, with what is drawn over it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.layers import CELL_PX, LAYERS
from thermovolt.records.base import ByteArray, FloatArray
from thermovolt.simulate.screens import markers, painting, wording
from thermovolt.simulate.screens.bars import draw_bar
from thermovolt.simulate.screens.dice import BLACK, WHITE, Colour, Dice, opposite
from thermovolt.simulate.screens.sheet import Pen, Sheet

_SIZES = ((320, 240), (240, 320), (384, 288), (480, 360), (480, 360), (640, 480), (640, 512), (480, 640), (800, 500))
_LAYOUT_ODDS = {"whole": 10, "inset": 3, "margin": 5, "page": 2}


@dataclass(frozen=True, eq=False)
class Materials:
    scenes: Sequence[Sequence[FloatArray]]
    """Real thermograms without gaps, in groups that are drawn from equally often."""
    photos: Sequence[ByteArray]
    fonts: Sequence[Path]
    chinese_fonts: Sequence[Path] = ()


@dataclass(frozen=True, eq=False)
class RenderedScreen:
    rgb: ByteArray
    layers: ByteArray
    """(rows, columns, layers): how much of each cell is part of each of LAYERS, up to 255."""
    hot_details: ByteArray
    """On the same cells, how far the scene stands above its surroundings."""
    lines: list[tuple[Box, str]]
    """The text that can be seen whole, with the box of its capitals."""


def render_screen(materials: Materials, seed: int) -> RenderedScreen:
    return _Drawing(materials, Dice(seed)).render()


class _Drawing:
    def __init__(self, materials: Materials, dice: Dice) -> None:
        self.materials, self.dice = materials, dice
        self.whole = Box(0, 0, *dice.choice(_SIZES))
        self.sheet = Sheet(np.zeros((self.whole.height, self.whole.width, 3), np.uint8))
        self.levels = np.zeros(self.sheet.rgb.shape[:2], np.uint8)
        self.palette = painting.random_palette(dice)
        self.zoom = dice.choices([1, dice.uniform(0.45, 1), dice.uniform(1, 1.5)], (5, 4, 1))[0]
        self.pen = self._random_pen()

    def render(self) -> RenderedScreen:
        dice = self.dice
        layout = dice.choices(list(_LAYOUT_ODDS), list(_LAYOUT_ODDS.values()))[0]
        scene = {"whole": self._whole, "inset": self._inset, "margin": self._margin, "page": self._page}[layout]()
        if dice.chance(0.9):
            self._measuring_tools(scene)
            self._readouts(self.whole if layout == "inset" else scene)
        return self._saved()

    def _random_pen(self) -> Pen:
        dice = self.dice
        colour, panelled = dice.ink(), dice.chance(0.45)
        return Pen(
            font=dice.choice(self.materials.fonts),
            size_px=round(dice.scale(max(6.5 / self.zoom, 9), 28)),
            colour=colour,
            outlined=dice.chance(0.1 if panelled else 0.4),
            smooth=dice.chance(0.8),
            panel=(dice.grey(120, 255) if sum(opposite(colour)) else dice.grey(0, 90)) if panelled else None,
            panel_opacity=min(dice.uniform(0.3, 1.2), 1),
            padding=dice.uniform(0.1, 0.5),
            stretch=dice.choice([1, 1, dice.uniform(0.7, 1.25)]),
        )

    def _whole(self) -> Box:
        self._scene(self.whole)
        self._bar_on_scene()
        return self.whole

    def _inset(self) -> Box:
        dice, whole = self.dice, self.whole
        self._photo(whole)
        if self.palette[:, 0].tolist() != self.palette[:, 2].tolist() and dice.chance(0.2):
            self.sheet.rgb[:] = self.sheet.rgb[..., 1:2]
        scene = whole.grown(-dice.uniform(0.08, 0.28) * whole.width, -dice.uniform(0.08, 0.28) * whole.height)
        scene = scene.moved(dice.randint(-12, 12), dice.randint(-12, 12))
        self._scene(scene)
        self._bar_on_scene()
        return scene

    def _margin(self) -> Box:
        self.sheet.fill(self.whole, paper := self.dice.paper(), layer="outside")
        return self._figure(self.whole.grown(*[-self.dice.choice([0, 0, 0, 2, 8, 25])] * 2), paper)

    def _page(self) -> Box:
        dice, whole = self.dice, self.whole
        self.sheet.fill(whole, paper := dice.choice([dice.paper(), dice.grey(235, 255)]), layer="outside")
        for _ in range(dice.randint(2, 14)):
            cell = self._box_in(whole, 0.04, 0.6)
            self.sheet.fill(cell.grown(1, 1), dice.colour(0, 160), layer="outside")
            self.sheet.fill(cell, paper if dice.chance(0.7) else dice.colour(90, 255), layer="outside")
        if dice.chance(0.7):
            self._photo(self._box_in(whole, 0.2, 0.45))
        figure = self._box_in(whole, 0.45, 0.75)
        self.sheet.taken.append(figure)
        pen = replace(self.pen, colour=opposite(paper), panel=None, outlined=False, size_px=min(self.pen.size_px, 15))
        for _ in range(dice.randint(5, 25)):
            self._caption(dice.uniform(0, whole.width), dice.uniform(0, whole.height), pen)
        self.sheet.taken.remove(figure)
        self.sheet.fill(figure, paper, layer="outside")
        return self._figure(figure, paper)

    def _figure(self, area: Box, paper: Colour) -> Box:
        """A scene with its bar in a margin."""
        dice = self.dice
        upright, outward = dice.chance(0.8), 1 if dice.chance(0.85) else -1
        turned = area if upright else area.transposed
        size_px = min(self.pen.size_px, 18)
        thickness, gap = round(dice.scale(3, 34)), dice.choice([0, dice.randint(2, 24), dice.randint(2, 24)])
        margin = min(gap + thickness + round(size_px * dice.uniform(2.2, 5)), turned.width // 2)
        scene = turned._replace(**{"right": turned.right - margin} if outward > 0 else {"left": turned.left + margin})
        left = scene.right + gap if outward > 0 else scene.left - gap - thickness
        bar = Box(left, turned.top, left + thickness, turned.bottom)
        bar = bar.grown(0, -dice.choice([0, 0.06, 0.1, 0.2]) * dice.uniform(0.7, 1.3) * turned.height)
        scene, bar = (scene, bar) if upright else (scene.transposed, bar.transposed)
        self._scene(scene)
        pen = replace(self.pen, colour=opposite(paper), panel=None, outlined=False, size_px=size_px)
        if max(bar.width, bar.height) > 3 * thickness:
            draw_bar(self.sheet, dice, bar, self.palette, pen, outward, ticked=dice.chance(0.65))
        return scene

    def _scene(self, box: Box) -> None:
        dice = self.dice
        levels = painting.random_levels(dice, dice.choice(dice.choice(self.materials.scenes)), box.width, box.height)
        colours = self.palette.copy()
        if dice.chance(0.22):  # What lies beyond the scale may get colours that are not on the bar.
            colours[0] = dice.choices([BLACK, dice.ink()], (5, 1))[0]
            colours[-1] = dice.choices([WHITE, dice.ink()], (5, 1))[0]
        rgb = np.asarray(cv2.applyColorMap(levels, colours[:, None]), np.uint8)
        if dice.chance(0.12):
            rgb = painting.etched(dice, rgb, dice.choice(self.materials.photos))
        self.sheet.paste(box, rgb)
        self.levels[box.window] = levels

    def _photo(self, box: Box) -> None:
        photo = painting.random_photo(self.dice, self.dice.choice(self.materials.photos), box.width, box.height)
        self.sheet.paste(box, photo, "outside")

    def _bar_on_scene(self) -> None:
        dice = self.dice
        if dice.chance(0.12):
            return
        upright, at_far_side = dice.chance(0.8), dice.chance(0.75)
        turned = self.whole if upright else self.whole.transposed
        thickness, length = round(dice.scale(4, 26)), round(dice.uniform(0.3, 0.86) * turned.height)
        inset = round(dice.scale(1, 50)) - 1
        left = turned.right - inset - thickness if at_far_side else inset
        top = round((turned.height - length) * dice.uniform(0.35, 0.7))
        bar = Box(left, top, left + min(thickness, length // 4), top + length)
        bar, outward = bar if upright else bar.transposed, -1 if at_far_side != (inset > 35) else 1
        draw_bar(self.sheet, dice, bar, self.palette, self.pen, outward, ticked=dice.chance(0.12))

    def _measuring_tools(self, scene: Box) -> None:
        dice, sheet = self.dice, self.sheet
        for _ in range(dice.choice([0, 0, 1, 1, 2])):
            area = self._box_in(scene, 0.1, 0.45)
            markers.draw_area(sheet, dice, area, dice.ink())
            if dice.chance(0.5):
                sheet.write(wording.reading(dice), area.left, area.top - 4, self._tag_pen(), (0, 1))
        for _ in range(dice.randint(0, 5)):
            area = self._box_in(scene, 0.1, 0.4)
            # Half of them stand on heat, as the markers of a maximum do.
            x, y = cv2.minMaxLoc(self.levels[area.window])[3] if dice.chance(0.5) else (0, 0)
            x, y, radius, pen = x + area.left, y + area.top, round(dice.scale(4 / self.zoom, 26)), self._tag_pen()
            if dice.chance(0.8):
                markers.draw_crosshair(sheet, dice, x, y, radius, pen.colour)
            else:
                markers.draw_pointer(sheet, dice, x, y, radius := dice.randint(3, 8))
            if dice.chance(0.65):
                label = dice.choice([wording.number(dice), wording.reading(dice), "Sp1"])
                place = dice.choice([(x, y - radius - 2, (0.5, 1)), (x + radius + 3, y, (0, dice.random()))])
                sheet.write(label, place[0], place[1], pen, place[2])

    def _tag_pen(self) -> Pen:
        pen = self._random_pen()
        return replace(pen, size_px=min(pen.size_px, self.pen.size_px), panel=pen.panel if pen.outlined else None)

    def _readouts(self, area: Box) -> None:
        """Blocks of readings and captions, logos and icons, along the top and the bottom."""
        dice, sheet = self.dice, self.sheet
        for across, down in dice.sample([(x, y) for x in (0, 0.5, 1) for y in (0, 1)], dice.randint(1, 5)):
            pen = self.pen if dice.chance(0.7) else self._random_pen()
            inner = area.grown(-dice.uniform(3, 22), -dice.uniform(3, 22))
            x, y, form = inner.left + across * inner.width, inner.top + down * inner.height, dice.random()
            if form < 0.25:
                pen = replace(pen, size_px=round(dice.scale(14, 40)), stretch=dice.uniform(1, 1.3))
                line = sheet.write(dice.choice(wording.MAKERS), x + 20 * (not across), y, pen, (across, down))
                size = round(1.4 * line.height)
                markers.draw_icon(sheet, dice, line.left - round(1.6 * size), line.top - size // 7, size, pen.colour)
            elif form < 0.35:
                markers.draw_icon(sheet, dice, round(x - 30 * across), round(y - 20 * down), 20, pen.colour)
            elif form < 0.55:
                large = replace(pen, size_px=round(pen.size_px * dice.scale(1, 1.9)))
                line = sheet.write(wording.reading(dice), x, y, large, (across, down))
                sheet.write(
                    dice.choice(wording.UNITS), line.right + large.size_px * dice.uniform(0.4, 2), line.top, pen
                )
            else:
                self._block(x, y, pen, (across, down))

    def _block(self, x: float, y: float, pen: Pen, anchor: tuple[float, float]) -> None:
        dice = self.dice
        rows, pitch = dice.choice([1, 1, 2, 3, 4]), pen.size_px * dice.uniform(1, 1.5)
        if pen.panel:
            width, height = round(pen.size_px * dice.uniform(6, 16)), round(rows * pitch)
            panel = Box(0, 0, width, height).moved(round(x - anchor[0] * width), round(y - anchor[1] * height))
            if not any(panel.overlap(other) for other in self.sheet.taken):
                self.sheet.fill(panel.grown(4, 4), pen.panel, pen.panel_opacity)
                pen = replace(pen, panel=None)
        for row in range(rows):
            self._caption(x, y + (1 - 2 * anchor[1]) * row * pitch, pen, anchor)

    def _caption(self, x: float, y: float, pen: Pen, anchor: tuple[float, float] = (0, 0)) -> None:
        dice, fonts = self.dice, self.materials.chinese_fonts
        if fonts and dice.chance(0.12):
            string, pen = wording.caption(dice, chinese=True), replace(pen, font=dice.choice(fonts))
        else:
            string = wording.reading(dice) if dice.chance(0.5) else wording.caption(dice, chinese=False)
        self.sheet.write(string, x, y, pen, anchor)

    def _box_in(self, area: Box, least_share: float, most_share: float) -> Box:
        dice = self.dice
        width, height = (
            max(round(dice.scale(least_share, most_share) * side), 8) for side in (area.width, area.height)
        )
        left, top = dice.randint(area.left, area.right - width), dice.randint(area.top, area.bottom - height)
        return Box(left, top, left + width, top + height)

    def _saved(self) -> RenderedScreen:
        """Resized and compressed, in either order."""
        dice, rgb = self.dice, self.sheet.rgb
        cells = round(self.whole.width * self.zoom / CELL_PX), round(self.whole.height * self.zoom / CELL_PX)
        if dice.chance(0.15):
            rgb = np.asarray(cv2.GaussianBlur(rgb, (0, 0), dice.uniform(0.4, 0.9)))
        if self.zoom != 1 and dice.chance(0.5):
            rgb = _compressed(rgb, dice)
        smoothing = cv2.INTER_AREA if self.zoom < 1 else cv2.INTER_CUBIC
        rgb = np.asarray(cv2.resize(rgb, (cells[0] * CELL_PX, cells[1] * CELL_PX), interpolation=smoothing))
        layers = {
            name: cv2.resize(layer, cells, interpolation=cv2.INTER_AREA) for name, layer in self.sheet.layers.items()
        }
        # A cell that ink only touches is spoilt all the same.
        layers["ink"] = cv2.convertScaleAbs(layers["ink"], alpha=6)
        levels = cv2.resize(self.levels, cells, interpolation=cv2.INTER_AREA)
        return RenderedScreen(
            _compressed(rgb, dice) if dice.chance(0.75) else rgb,
            np.stack([layers[name] for name in LAYERS], axis=2),
            np.asarray(cv2.morphologyEx(levels, cv2.MORPH_TOPHAT, np.ones((9, 9), np.uint8)), np.uint8),
            [(box.scaled(self.zoom), string) for box, string in self.sheet.lines],
        )


def _compressed(rgb: ByteArray, dice: Dice) -> ByteArray:
    sampling = cv2.IMWRITE_JPEG_SAMPLING_FACTOR_420 if dice.chance(0.75) else cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444
    settings = [cv2.IMWRITE_JPEG_QUALITY, dice.randint(50, 98), cv2.IMWRITE_JPEG_SAMPLING_FACTOR, sampling]
    encoded = cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), settings)[1]
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB), np.uint8)
