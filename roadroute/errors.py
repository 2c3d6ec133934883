"""The one family of errors. Each message names the cause and the cure."""


class RoadrouteError(Exception):
    """Something is wrong with an argument, a file or a download."""


class LimitError(RoadrouteError):
    """The input is larger than a stated limit."""


class DownloadError(RoadrouteError):
    """A network could not be downloaded whole."""


class RoadrouteWarning(UserWarning):
    """A part of the input had no effect, such as an edit that matches no road."""
