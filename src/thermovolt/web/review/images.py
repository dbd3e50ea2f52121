"""One image: its result, its temperatures and its pictures. Images go by id, so no request names a path."""

import io
from http import HTTPStatus

import numpy as np
from fastapi import APIRouter, HTTPException, Response
from PIL import Image

from thermovolt.equipment.registration import TRUSTED_CONFIDENCE, register
from thermovolt.heating.examine import heating_map
from thermovolt.messages import message
from thermovolt.pipeline import MeasureSettings, instruments_for
from thermovolt.records.base import ByteArray
from thermovolt.records.errors import InputError
from thermovolt.web.review.language import PageLanguage
from thermovolt.web.review.requests import Id
from thermovolt.web.review.views import ImageView, image_view
from thermovolt.web.review.workspace import OpenStore, reviewer_of

router = APIRouter(prefix="/images/{image}")

_BYTES = "application/octet-stream"
_PHOTO_SIDE_PX, _PHOTO_QUALITY = 1280, 88


@router.get("")
def view(image: Id, store: OpenStore, language: PageLanguage) -> ImageView:
    return image_view(store, image, language)


@router.get("/pixels")
def pixels(image: Id, store: OpenStore) -> Response:
    """Little-endian 32-bit floats, row by row: Celsius, or warmth if the file gives no temperatures."""
    thermogram = reviewer_of(store).thermogram(image)
    values = thermogram.warmth if thermogram.celsius is None else thermogram.celsius
    return Response(values.astype("<f4", copy=False).tobytes(), media_type=_BYTES)


@router.get("/heating")
def heating(image: Id, store: OpenStore) -> Response:
    """The probability of voltage heating at each pixel, as a byte."""
    model = instruments_for(store.settings.get("measuring", MeasureSettings)).heating
    probability = heating_map(reviewer_of(store).thermogram(image), store.inspection(image).equipment, model)
    return Response(np.rint(255 * probability).astype(np.uint8).tobytes(), media_type=_BYTES)


@router.get("/photo")
def photo(image: Id, store: OpenStore) -> Response:
    """The part of the photo that the thermogram shows; all of it, if that part cannot be found."""
    thermogram = reviewer_of(store).thermogram(image)
    if thermogram.visible is None:
        raise InputError(message("this image has no photo"))
    registration = register(thermogram)
    if registration is None:
        return _jpeg(thermogram.visible, alignment="none")
    scale = _PHOTO_SIDE_PX / max(registration.size)
    width, height = (max(1, round(side * scale)) for side in registration.size)
    aligned = registration.aligned(thermogram.visible, (width, height))
    return _jpeg(aligned, alignment="trusted" if registration.confidence >= TRUSTED_CONFIDENCE else "guessed")


@router.get("/pictures/{name}")
def picture(image: Id, name: str, store: OpenStore) -> Response:
    """A picture from the store, which needs no camera file."""
    if (jpeg := store.pictures(image).get(name)) is None:
        raise HTTPException(HTTPStatus.NOT_FOUND, message("the survey has no such picture"))
    return Response(jpeg, media_type="image/jpeg")


def _jpeg(rgb: ByteArray, alignment: str) -> Response:
    picture, encoded = Image.fromarray(rgb), io.BytesIO()
    picture.thumbnail((_PHOTO_SIDE_PX, _PHOTO_SIDE_PX))
    picture.save(encoded, "JPEG", quality=_PHOTO_QUALITY)
    return Response(encoded.getvalue(), media_type="image/jpeg", headers={"X-Alignment": alignment})
