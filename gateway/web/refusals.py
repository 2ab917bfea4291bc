"""The one place where errors become answers: a page for a browser, and JSON for a program."""

from dataclasses import dataclass
from urllib.parse import urlencode

import apsw
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.exceptions import HTTPException

from farm.errors import BadInput, Failure
from farm.text import one_line
from gateway.pages.rendering import render

EXPECTED = (HTTPException, RequestValidationError, Failure, apsw.Error)


@dataclass(frozen=True)
class Refused:
    detail: str


def refuse(request: Request, error: Exception) -> Response:
    refusal = _as_http(error)
    status, detail = refusal.status_code, one_line(refusal.detail)
    if "text/html" not in request.headers.get("accept", ""):
        return JSONResponse(vars(Refused(detail)), status, refusal.headers)
    if status == 401:
        path, query = request.scope["raw_path"], request.scope["query_string"]
        back = b"?".join(filter(None, (path, query))) if request.method == "GET" else "/"
        return RedirectResponse(f"/login?{urlencode({'next': back})}", 303)
    return render(request, "error.html", status, detail=detail)


def _as_http(error: Exception) -> HTTPException:
    match error:
        case HTTPException():
            return error
        case RequestValidationError():
            return HTTPException(
                422, "; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())
            )
        case apsw.Error():
            return HTTPException(503, f"the store cannot be used: {error}; run `cropsentry status`")
    return HTTPException(422 if isinstance(error, BadInput) else 503, str(error))
