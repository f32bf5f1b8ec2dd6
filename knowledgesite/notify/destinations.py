"""Keeps channels from reaching the server's own network.

The check is made on the name resolution that each connection is opened from. So it covers HTTP, mail, redirects and
hosts that a service names in its answer, and a name cannot resolve to one address for the check and another for use.
"""

import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

from django.conf import settings

GLOBAL_UNICAST = ip_network("2000::/3")
NAT64 = ip_network("64:ff9b::/96")


@dataclass
class Guard:
    has_refused: bool = False


_guard: ContextVar[Guard | None] = ContextVar("guard", default=None)


@contextmanager
def public_only() -> Iterator[Guard]:
    """Inside, a connection fails unless its host is public or allowed. The process's other threads are unaffected."""
    # Apprise opens its own connections, and takes no session or resolver from us.
    if not isinstance(socket.getaddrinfo, _GuardedResolver):
        socket.getaddrinfo = _GuardedResolver(socket.getaddrinfo)
    guard = Guard()
    earlier = _guard.set(guard)
    try:
        yield guard
    finally:
        _guard.reset(earlier)


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        embedded = IPv4Address(address.packed[-4:]) if address in NAT64 else address.ipv4_mapped or address.sixtofour
        if embedded is None and address not in GLOBAL_UNICAST:
            return False
        address = embedded or address
    return address.is_global and not address.is_multicast


@dataclass(frozen=True)
class _GuardedResolver:
    resolve: Callable[..., list[Any]]

    def __call__(self, host: Any, port: Any, *args: Any, **kwargs: Any) -> list[Any]:
        answers = self.resolve(host, port, *args, **kwargs)
        guard = _guard.get()
        if guard and not _is_allowed(host, port) and not all(is_public(address[0]) for *_, address in answers):
            guard.has_refused = True
            raise PermissionError("The host is not public.")
        return answers


def _is_allowed(host: object, port: object) -> bool:
    name = str(host).lower().removesuffix(".")
    return any(name == allowed and only_port in (None, port) for allowed, only_port in settings.NOTIFY_HOSTS)
