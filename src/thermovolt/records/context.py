"""What the user knows about an image and the camera does not."""

from pydantic import Field, field_validator

from thermovolt.messages import message
from thermovolt.records.base import Record
from thermovolt.records.equipment import FAMILY_OF_KIND, kind_named
from thermovolt.records.errors import InputError

HOTTEST_AMBIENT_C = 60
"""Above the hottest air on record."""
HIGHEST_LOAD_PCT = 200
"""Above the emergency loading of any transformer."""
_OTHER_NAMES = {
    "ct": "current_transformer",
    **dict.fromkeys(("vt", "pt", "cvt"), "voltage_transformer"),
    **dict.fromkeys(("surge arrester", "lightning arrester"), "arrester"),
    "circuit breaker": "breaker",
    "isolator": "disconnector",
    "transformer": "transformer_tank",
}


class Context(Record):
    """What an image shows, its load and its weather."""

    asset: str | None = None
    bay: str | None = None
    phase: str | None = None
    kind: str | None = None
    """Of the image's main subject. It overrules the network."""
    voltage_kv: float | None = Field(default=None, gt=0)
    load_a: float | None = Field(default=None, ge=0)
    rating_a: float | None = Field(default=None, gt=0)
    load_pct: float | None = Field(default=None, ge=0)
    """Load as a share of the rating, where the currents themselves are not given."""
    ambient_c: float | None = Field(default=None, ge=-90, le=100)
    wind_m_s: float | None = Field(default=None, ge=0)
    humidity_pct: float | None = Field(default=None, ge=0, le=100)

    @field_validator("kind")
    @classmethod
    def _is_a_kind(cls, name: str | None) -> str | None:
        kind = name and kind_named(_OTHER_NAMES.get(" ".join(name.lower().split()), name))
        if kind and kind not in FAMILY_OF_KIND:
            raise ValueError(message("the kinds are {kinds}", kinds=", ".join(FAMILY_OF_KIND).replace("_", " ")))
        return kind or None

    @property
    def load_share(self) -> float | None:
        """Load over rating, or None if not known."""
        if self.load_a is not None and self.rating_a is not None:
            return self.load_a / self.rating_a
        return None if self.load_pct is None else self.load_pct / 100

    def check(self) -> None:
        """Raise InputError for a value that can only be in another unit. Stored surveys may hold such values."""
        if self.load_pct is not None and self.load_pct > HIGHEST_LOAD_PCT:
            raise InputError(
                message(
                    "a load of {load_pct:g} % of the rating is impossible; if it is in amperes, give it with the "
                    "rating in a context sheet",
                    load_pct=self.load_pct,
                )
            )
        if self.ambient_c is not None and self.ambient_c > HOTTEST_AMBIENT_C:
            raise InputError(
                message(
                    "an ambient of {degrees:g} °C is impossible; if it is in °F, write {degrees:g}F or convert it",
                    degrees=self.ambient_c,
                )
            )

    @property
    def load_of_rating_pct(self) -> float | None:
        return None if self.load_share is None else round(100 * self.load_share, 2)

    def overridden_by(self, other: "Context") -> "Context":
        """A load in one form replaces a load in the other."""
        loads = {} if other.load_a is None and other.load_pct is None else {"load_a": None, "load_pct": None}
        return self.model_copy(update=loads | other.model_dump(exclude_none=True))
