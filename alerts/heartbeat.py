"""A dead gateway can tell nobody, so a living one tells a monitor."""

from farm.errors import Failure


def heartbeat(url: str) -> None:
    import httpx

    try:
        answer = httpx.get(url, timeout=15, follow_redirects=True)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise Failure("cannot reach heartbeat_url") from error
    if answer.is_error:
        raise Failure(f"heartbeat_url answered {answer.status_code}")
