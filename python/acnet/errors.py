"""Each exception has the message that the `acnet` command would print."""


class Error(Exception):
    """The base of all the others."""


class BadInput(Error, ValueError):
    """The request was refused, and nothing has changed."""


class UnknownName(BadInput, KeyError):
    """There is no value, node, fault, part or rule of that name."""

    # KeyError's own would put the message in quotes.
    __str__ = Exception.__str__


class NotFitted(BadInput):
    """This vehicle lacks the part, or that seat does not have acnet's own ECU."""


class ExpectationFailed(Error, AssertionError):
    """The car did not do what was expected."""


class BrokeDown(Error):
    """An ECU of yours cannot go on, and so neither can the car's time."""


class NetworkError(Error, ConnectionError):
    """A live network, or one of its nodes, is not there or does not answer."""


class Unsupported(Error):
    """This car cannot do that, or not now."""


class InternalError(Error):
    """A bug in acnet."""
