"""While GitHub hangs for one repository and rate-limits another, a third is synced and its approvals go out."""

import random

from feedback.models import Connection
from feedback.scheduling import poll_soon
from tests.drills.approvals import ISSUE, Approval, count_through
from tests.drills.history import add_history, connect_to, is_synced
from tests.servers import wait_until

APPROVALS_EACH = 4  # More than there are senders.


def run(shape, github, options):
    dice, pairs = random.Random(options.seed), {}
    for name in ("slow", "limited", "healthy"):
        github.add_user(name, token=name)
        remote = add_history(github, f"acme/{name}", dice, pulls=3)
        remote.grant(name, "admin")
        pairs[name] = (connect_to(remote, name), remote)
    shape.start()
    wait_until(lambda: all(is_synced(repository) for repository, _ in pairs.values()), "the first syncs")

    hang = github.faults.delay(600, token="slow", times=None)
    github.faults.rate_limit(seconds=3600, token="limited", times=None)
    for name in ("slow", "limited"):
        poll_soon(pairs[name][0])
        _approve(*pairs[name])
    wait_until(lambda: hang.hits >= 2, "a sync and a write to hang")
    wait_until(Connection.objects.filter(repository=pairs["limited"][0]).exclude(error="").exists, "the rate limit")

    repository, remote = pairs["healthy"]
    pull = remote.add_pull("News")
    poll_soon(repository)
    approvals = _approve(repository, remote)
    wait_until(repository.pulls.filter(number=pull.number).exists, "the healthy repository's sync", 60)
    wait_until(lambda: count_through(repository=repository) == APPROVALS_EACH, "the healthy repository's writes", 60)
    assert count_through() == APPROVALS_EACH
    for approval in approvals:
        approval.check()

    hang.release()
    wait_until(lambda: count_through(repository=pairs["slow"][0]) == APPROVALS_EACH, "the slow repository's writes")
    return "Neither a hanging nor a rate-limited repository held up a third."


def _approve(repository, remote):
    approvals = [Approval(number, repository, remote, ISSUE) for number in range(APPROVALS_EACH)]
    for approval in approvals:
        approval.begin()
    return approvals
