from . import accounts, contents, issues, pulls
from .routing import dispatch

ROUTES = [*accounts.routes, *issues.routes, *pulls.routes, *contents.routes]


def respond(world, request):
    return dispatch(ROUTES, world, request)
