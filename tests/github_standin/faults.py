"""Ways for GitHub to go wrong. An effect takes the request and `respond`, which would handle it normally."""

import fnmatch
import random
import threading
import time
from http import HTTPStatus

from .messages import Refusal, Response

GRAPHQL_TIMEOUT = "Something went wrong while executing your query. This may be the result of a timeout."


class Fault:
    def __init__(self, name, effect, *, method=None, path=None, operation=None, token=None, times=1, skip=0):
        self.name = name
        self.effect = effect
        self.method = method
        self.path = path
        self.operation = operation
        self.token = token
        self.times = times
        self.skip = skip
        self.hits = 0
        self.reached = threading.Event()
        self.released = threading.Event()

    def release(self):
        self.released.set()

    def applies_to(self, request):
        if self.released.is_set() or self.hits == self.times:
            return False
        if self.method and self.method.upper() != request.method:
            return False
        if self.path and not fnmatch.fnmatchcase(request.path, f"*{self.path}"):
            return False
        if self.operation and self.operation not in (request.operation, *request.root_fields):
            return False
        if self.token and request.headers.get("Authorization", "").partition(" ")[2] != self.token:
            return False
        if self.skip:
            self.skip -= 1
            return False
        return True


class Faults:
    def __init__(self, world):
        self._world = world
        self._faults = []
        self._lags = []

    def clear(self):
        with self._world.lock:
            for fault in self._faults:
                fault.release()
            self._faults, self._lags = [], []

    def status(self, status, message=None, headers=None, **match):
        return self._add(f"status {status}", _answer(status, message, headers), match)

    def rate_limit(self, status=403, *, seconds=60, error_type="RATE_LIMITED", **match):
        return self._add("rate limit", _rate_limit(status, seconds, error_type), match)

    def secondary_rate_limit(self, status=403, *, seconds=60, **match):
        return self._add("secondary rate limit", _secondary_rate_limit(status, seconds), match)

    def delay(self, seconds, **match):
        return self._add("delay", _delay(seconds), match)

    def timeout(self, seconds=None, **match):
        return self._add("timeout", _timeout(seconds), match)

    def drop(self, **match):
        return self._add("drop", _timeout(0), match)

    def empty(self, **match):
        return self._add("empty", _empty, match)

    def partial(self, **match):
        return self._add("partial", _partial, match)

    def truncate(self, **match):
        return self._add("truncate", _truncate, match)

    def stored_then(self, status=502, **match):
        return self._add(f"stored, then {status}", _stored_then(_answer(status)), match)

    def stored_then_drop(self, **match):
        return self._add("stored, then drop", _stored_then(_timeout(0)), match)

    def stored_then_hang(self, **match):
        return self._add("stored, then hang", _stored_then_hang, match)

    def broken_item(self, number, *, field="number", **match):
        """Every GraphQL request for that field of that PR or discussion fails."""

        def effect(fault, request, respond):
            is_asked = request.is_graphql and number in (request.json.get("variables") or {}).values()
            if is_asked and field in request.json["query"]:
                return Response(200, {"data": None, "errors": [{"message": GRAPHQL_TIMEOUT}]})
            request.fault = ""
            return respond()

        return self._add("broken item", effect, {"times": None} | match)

    def lag(self, **match):
        fault = Fault("lag", None, **match)
        self._lags.append((fault, self._world.last_id))
        return fault

    def at_random(self, seed, rate=0.1, *, seconds=1, **match):
        effects = {
            **{f"status {status}": _answer(status) for status in (500, 502, 503)},
            "rate limit 403": _rate_limit(403, seconds, "RATE_LIMITED"),
            "rate limit 429": _rate_limit(429, seconds, "RATE_LIMITED"),
            "RATE_LIMITED": _rate_limit(200, seconds, "RATE_LIMITED"),
            "RATE_LIMIT": _rate_limit(200, seconds, "RATE_LIMIT"),
            "secondary rate limit": _secondary_rate_limit(403, seconds),
            "timeout": _timeout(seconds),
            "drop": _timeout(0),
            "empty": _empty,
            "partial": _partial,
            "truncate": _truncate,
            "stored, then 502": _stored_then(_answer(502)),
            "stored, then drop": _stored_then(_timeout(0)),
        }
        dice = random.Random(seed)

        def effect(fault, request, respond):
            with self._world.lock:
                request.fault = dice.choice(list(effects)) if dice.random() < rate else ""
            return effects[request.fault](fault, request, respond) if request.fault else respond()

        return self._add("random", effect, {"times": None} | match)

    def _add(self, name, effect, match):
        fault = Fault(name, effect, **match)
        self._faults.append(fault)
        return fault

    def apply(self, request, respond):
        """The answer to send, or None to drop the connection."""
        with self._world.lock:
            fault = next((fault for fault in self._faults if fault.applies_to(request)), None)
            if fault:
                fault.hits += 1
                request.fault = fault.name
        if fault is None:
            return self._with_lag(request, respond)
        response = fault.effect(fault, request, lambda: self._with_lag(request, respond))
        fault.reached.set()
        return response

    def _with_lag(self, request, respond):
        with self._world.lock:
            for fault, last_id in self._lags:
                if fault.applies_to(request):
                    request.newest_listed_id = last_id
                    response = respond()
                    if request.lagged:
                        fault.hits += 1
                        fault.reached.set()
                    return response
            return respond()


def primary_limit_response(request, status, reset, error_type="RATE_LIMITED"):
    message = "API rate limit exceeded for this user."
    headers = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": reset}
    if status == 200 and request.is_graphql:
        return Response(200, {"errors": [{"type": error_type, "message": message}]}, headers)
    return Response(403 if status == 200 else status, {"message": message}, headers)


def _answer(status, message=None, headers=None):
    def effect(fault, request, respond):
        response = Refusal(status, message or HTTPStatus(status).phrase).response()
        response.headers.update(headers or {})
        return response

    return effect


def _rate_limit(status, seconds, error_type):
    def effect(fault, request, respond):
        return primary_limit_response(request, status, int(time.time() + seconds), error_type)

    return effect


def _secondary_rate_limit(status, seconds):
    message = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."
    return _answer(status, message, {} if seconds is None else {"retry-after": round(seconds)})


def _delay(seconds):
    def effect(fault, request, respond):
        fault.reached.set()
        fault.released.wait(seconds)
        return respond()

    return effect


def _timeout(seconds):
    def effect(fault, request, respond):
        fault.reached.set()
        fault.released.wait(seconds)

    return effect


def _stored_then(failure):
    def effect(fault, request, respond):
        respond()
        return failure(fault, request, respond)

    return effect


def _stored_then_hang(fault, request, respond):
    response = respond()
    fault.reached.set()
    fault.released.wait()
    return response


def _empty(fault, request, respond):
    return Response(200)


def _truncate(fault, request, respond):
    response = respond()
    response.is_truncated = True
    return response


def _partial(fault, request, respond):
    if not request.is_graphql:
        return _truncate(fault, request, respond)
    response = respond()
    if not response.content.get("data"):
        return response
    path, nodes = _outermost_page(response.content["data"])
    if nodes:
        lost = range(len(nodes) // 2, len(nodes))
        nodes[lost.start :] = [None] * len(lost)
        message = "Resource limits for this query exceeded."
        errors = [{"type": "RESOURCE_LIMITS_EXCEEDED", "path": [*path, index], "message": message} for index in lost]
        response.content["errors"] = errors
    else:
        response.content = {"data": None, "errors": [{"message": GRAPHQL_TIMEOUT}]}
    return response


def _outermost_page(data):
    waiting = [((), data)]
    for path, value in waiting:
        if isinstance(value, list) and value:
            return path, value
        if isinstance(value, dict):
            waiting.extend(((*path, key), inner) for key, inner in value.items())
    return (), None
