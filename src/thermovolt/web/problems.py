"""Errors as answers: a status and one sentence that names the cause."""

from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exception_handlers import http_exception_handler
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from thermovolt.languages import LANGUAGE_NAMES, Language
from thermovolt.messages import words_of
from thermovolt.names import printable
from thermovolt.records.base import Record
from thermovolt.records.errors import InputError, StaleError
from thermovolt.records.problems import worded

_STATUSES = {
    StaleError: HTTPStatus.CONFLICT,
    InputError: HTTPStatus.UNPROCESSABLE_ENTITY,
    RequestValidationError: HTTPStatus.UNPROCESSABLE_ENTITY,
    ClientDisconnect: HTTPStatus.BAD_REQUEST,
    OSError: HTTPStatus.INTERNAL_SERVER_ERROR,
}


class Problem(Record):
    """Why a request was not carried out."""

    detail: str


def status_of(error: Exception) -> int:
    if isinstance(error, HTTPException):
        return int(error.status_code)
    statuses = (status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return next(statuses, HTTPStatus.INTERNAL_SERVER_ERROR).value


def language_of(request: Request) -> Language:
    """As the page names it: in a header, or in the address of a link or a picture."""
    named = request.headers.get("x-language") or request.query_params.get("language")
    return Language(next((code for code in LANGUAGE_NAMES if code == named), "en"))


def answer_errors(app: FastAPI) -> None:
    async def answer(request: Request, error: Exception) -> JSONResponse:
        words = worded(error) if isinstance(error, RequestValidationError) else words_of(error)
        return JSONResponse({"detail": printable(_for_its_reader(words, request))}, status_of(error))

    @app.exception_handler(HTTPException)
    async def refuse(request: Request, error: HTTPException) -> Response:
        error.detail = _for_its_reader(error.detail, request)
        return await http_exception_handler(request, error)

    for kind in _STATUSES:
        app.add_exception_handler(kind, answer)


def _for_its_reader(words: str, request: Request) -> str:
    """The API is for programs, and stays in English."""
    return language_of(request).say(words) if request.url.path.startswith("/review/") else words
