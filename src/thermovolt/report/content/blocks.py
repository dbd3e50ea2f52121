"""The pieces that a report is made of. Their text is final, and long lists are produced as they are read, once."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from thermovolt.languages import ENGLISH, Language, LanguageCode
from thermovolt.messages import Message
from thermovolt.report.options import Paper
from thermovolt.report.theme import Tone


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""
    """A quieter second line."""
    tone: Tone | None = None
    """Makes the text a coloured badge."""
    link: str | None = None
    """The anchor of a finding."""
    jpeg: bytes | None = None
    """A thumbnail, which stands in place of the text."""
    bold: bool = False


@dataclass(frozen=True)
class Column:
    title: str
    width: float
    """Relative to the other columns."""
    numeric: bool = False


def columns(language: Language, widths: Mapping[Message, float], numeric: Collection[Message] = ()) -> list[Column]:
    return [Column(language.say(title), width, title in numeric) for title, width in widths.items()]


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Iterable[Sequence[Cell]]
    note: str = ""
    """A quiet line above the columns."""
    is_worklist: bool = False
    """The list of repairs, which has a layout of its own on a phone."""


@dataclass(frozen=True)
class Fact:
    name: str
    value: str


@dataclass(frozen=True)
class FactList:
    title: str
    facts: Sequence[Fact]

    @classmethod
    def known(cls, title: Message, facts: Mapping[Message, str | None], language: Language = ENGLISH) -> "FactList":
        """Leave out what is not known."""
        return cls(language.say(title), [Fact(language.say(name), value) for name, value in facts.items() if value])


@dataclass(frozen=True)
class SideBySide:
    lists: Sequence[FactList]


@dataclass(frozen=True)
class Callout:
    title: str
    lines: Sequence[str]
    tone: Tone


@dataclass(frozen=True)
class Tile:
    name: str
    value: str
    tone: Tone | None = None


@dataclass(frozen=True)
class Tiles:
    tiles: Sequence[Tile]


@dataclass(frozen=True)
class Share:
    text: str
    count: int
    tone: Tone


@dataclass(frozen=True)
class ShareBar:
    title: str
    shares: Sequence[Share]


@dataclass(frozen=True)
class Figure:
    svg: str
    width: int
    height: int
    caption: str


@dataclass(frozen=True)
class Figures:
    """One row. Widths in proportion to the figures' own give them all one scale."""

    figures: Sequence[Figure]


@dataclass(frozen=True)
class Card:
    jpeg: bytes | None
    name: str
    lines: Sequence[str]


@dataclass(frozen=True)
class Gallery:
    cards: Iterable[Card]
    wordy: bool = False
    """The cards hold sentences, which go beside their pictures."""


@dataclass(frozen=True)
class Signatures:
    title: str
    statement: str
    signers: Sequence[Fact]
    """Each one's role, and name if known."""
    caption: str
    """Under each one's line."""


@dataclass(frozen=True)
class FindingPage:
    anchor: str
    number: int
    title: str
    subtitle: str
    badges: Sequence[Cell]
    tone: Tone
    blocks: Sequence["Block"]


Block = Table | SideBySide | Callout | Tiles | ShareBar | Figures | Gallery | Signatures | FindingPage


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    introduction: str
    blocks: Iterable[Block]
    new_page: bool = False


@dataclass(frozen=True)
class FixedWords:
    """What a document's own layout says."""

    page_of: str
    """With `{page}` and `{pages}` left in it."""
    continued: str
    """Above the rest of a finding, with `{number}` left in it."""
    logo: str
    font: str
    colon: str


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    footer: str
    logo_png: bytes | None
    paper: Paper
    language: LanguageCode
    issued: str
    words: FixedWords
    sections: Sequence[Section]
