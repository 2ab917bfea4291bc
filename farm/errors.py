"""Errors whose message is written for the admin, and is shown without a traceback."""


class Failure(Exception):
    """The request was sound, but could not be carried out."""

    exit_status = 1


class BadInput(Failure):
    """The usage, config or input is wrong. The message names the cause and the fix."""

    exit_status = 2
