"""The sorts of thing that cameras and reports print."""

import string

from thermovolt.simulate.screens.dice import Dice

UNITS = ("°C", "°C", "°F", "C", "[°C]", "K")
MAKERS = ("FLIR", "FLIR", "FLUKE", "HIKMICRO", "testo", "Guide", "InfiRay", "UNI-T", "DALI", "Seek", "LOGO")
_NAMES = ("Max", "Min", "Avg", "Spot", "Sp1", "Cen", "MAX", "max", "min", "R01 Max", "Bx1", "P1", "Box", "Ar2", "H")
_CHINESE = "最高低温度中心平均辐射率距离环境设备名称电力红外检测报告点区域"


def number(dice: Dice, decimals: int | None = None) -> str:
    value = dice.choice([dice.uniform(-30, 12), dice.uniform(0, 99), dice.uniform(10, 60), dice.uniform(0, 300)])
    written = f"{value:.{dice.choice([0, 1, 1, 1, 2]) if decimals is None else decimals}f}"
    return written.replace(".", ",") if dice.chance(0.08) else written


def reading(dice: Dice) -> str:
    name = dice.choice(_NAMES) + dice.choice([" ", " ", ":", ": ", " = ", " ~"]) if dice.chance(0.6) else ""
    return name + number(dice) + dice.choice(["", "", "°C", " °C", "°F"])


def caption(dice: Dice, *, chinese: bool) -> str:
    if chinese:
        return "".join(dice.choices(_CHINESE, k=dice.randint(2, 6))) + dice.choice(
            ["", f":{number(dice)}", f" {number(dice)}℃"]
        )
    date = dice.choice("/-.").join(f"{dice.randint(1, top):02}" for top in (2030, 12, 28))
    time = f"{dice.randint(0, 23)}:{dice.randint(0, 59):02}{dice.choice(['', ':17', ' PM'])}"
    words = " ".join(_word(dice) for _ in range(dice.randint(1, 3)))
    return dice.choice([date, time, f"{date} {time}", f"e={dice.random():.2f}", words, f"{words} {number(dice)}"])


def _word(dice: Dice) -> str:
    word = "".join(dice.choices(string.ascii_lowercase + "aeiou", k=dice.randint(2, 8)))
    return dice.choice([word, word.title(), word.upper()])
