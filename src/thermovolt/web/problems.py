"""Errors as answers: a status and one sentence that names the cause."""

from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from thermovolt.names import printable
from thermovolt.records.base import Record
from thermovolt.records.errors import InputError, StaleError
from thermovolt.records.problems import worded
from thermovolt.report.wording import without_options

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


def answer_errors(app: FastAPI) -> None:
    async def answer(request: Request, error: Exception) -> JSONResponse:
        detail = worded(error) if isinstance(error, RequestValidationError) else str(error)
        if request.url.path.startswith("/review/"):
            detail = without_options(detail)
        return JSONResponse({"detail": printable(detail)}, status_of(error))

    for kind in _STATUSES:
        app.add_exception_handler(kind, answer)
