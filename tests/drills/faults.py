"""Approvals under every fault at once: nothing may be lost, nothing created twice, and the synced data must be right.

The seed fixes the history, the order of routes and mishaps, and the sequence of GitHub's failures. Which request meets
which failure depends on the timing of the processes.
"""

import random
import sys
import time
from collections import Counter

from django.conf import settings
from django.utils import timezone

from feedback.actors import COMMAND_LINE
from feedback.collect.connect import client_for
from feedback.collect.sync import reread
from feedback.models import Connection, Heartbeat, Schedule
from feedback.scheduling import poll_soon
from knowledgesite.removal import remove_repository, removed_repositories
from knowledgesite.runtime.backup.service import back_up, restore
from promotions.models import UNSENT, Promotion, Write
from promotions.states import State
from tests.drills.approvals import (
    DISCUSSION,
    ISSUE,
    PULL_REQUEST,
    ROUTES,
    Approval,
    count_through,
    refuse_failed_writes,
    rules_pulls,
)
from tests.drills.clean_run import compare_with_clean_run
from tests.drills.history import add_history, connect_to, is_synced
from tests.servers import wait_until

FAILURE_RATE = 0.1
IN_FLIGHT = 20
# The request after which the sender is killed, and a route that makes it.
KILL_POINTS = (
    (ISSUE, {"method": "POST", "path": "/issues"}),
    (PULL_REQUEST, {"method": "POST", "path": "/pulls"}),
    (DISCUSSION, {"operation": "createDiscussion"}),
    (DISCUSSION, {"operation": "addDiscussionComment"}),
    (PULL_REQUEST, {"operation": "createCommitOnBranch"}),
    (PULL_REQUEST, {"method": "POST", "path": "/git/refs"}),
)
# The write whose answer is lost while every list lags, and a route that makes it.
LAG_POINTS = KILL_POINTS[:4]
LAG_IN_SETTLING_TIMES = 3
APPROVALS_PER_ROUND_OF_MISHAPS = 100


def run(shape, github, options):
    drill = Drill(shape, github, options.seed)
    drill.connect(repositories=2 + options.approvals // 200, pulls=60)
    drill.sync_and_kill()
    drill.approve(options.approvals)
    drill.poll_without_faults()
    drill.check_github()
    names = [remote.full_name for _, remote in drill.pairs]
    compared = compare_with_clean_run(shape.installation.folder / "clean", github, names)
    assert all(drill.mishaps.values()), f"Every kill of one kind came too late: {drill.mishaps}"
    routes = Counter(str(approval.route) for approval in drill.approvals)
    return "\n".join(
        [
            f"Seed {options.seed}, {options.shape}: {options.approvals} approvals, none lost and none created twice.",
            f"Routes: {_tally(routes)}.",
            f"Mishaps: {_tally(drill.mishaps)}.",
            f"GitHub failed {drill.failures.total():,} of {drill.requests:,} requests: {_tally(drill.failures)}.",
            f"All {compared:,} synced rows equal a clean run's.",
        ]
    )


def _tally(counts):
    return "; ".join(f"{name} {number}" for name, number in sorted(counts.items()))


class Drill:
    def __init__(self, shape, github, seed):
        self.shape = shape
        self.github = github
        self.dice = random.Random(seed)
        self.approvals = []
        self.mishaps = Counter()
        self._polled_at = 0
        self._lagged = []  # Discussions that changed while lists lagged.

    def connect(self, repositories, pulls):
        self.github.hourly_limit = 1_000_000
        remotes = [add_history(self.github, f"acme/app-{index}", self.dice, pulls) for index in range(repositories)]
        self.pairs = [(connect_to(remote), remote) for remote in remotes]

    def sync_and_kill(self):
        for is_first in (True, False):
            fault = self._arm(self.github.faults.timeout, path="/graphql", skip=self.dice.randint(2, 4))
            if is_first:
                self.shape.start()
            wait_until(fault.reached.is_set, "a sync to begin")
            self.shape.kill_workers("pipeline")
            was_in_time = Schedule.objects.exclude(lease="").exists() and not self._is_synced()
            self.mishaps["kills in mid-sync"] += was_in_time
        self._arm()
        self._wait(self._is_synced, "the first sync to finish")

    def approve(self, total):
        rounds = -(-total // APPROVALS_PER_ROUND_OF_MISHAPS)
        lags = [("lag", *point) for point in LAG_POINTS]
        mishaps = [*KILL_POINTS, *lags, "restart", "flush", "restore", "reconnect"] * rounds
        # A restore takes four approvals, a reconnection two, and any other mishap one.
        calm = total - len(mishaps) - 4 * rounds
        plan = [*mishaps, *(ROUTES[index % len(ROUTES)] for index in range(calm))]
        self.dice.shuffle(plan)
        for step in plan:
            self._wait(lambda: len(self.approvals) - count_through() < IN_FLIGHT, "the outbox to catch up")
            if step in KILL_POINTS:
                self._kill_before_recording(*step)
            elif step in lags:
                self._lose_answer_while_lists_lag(*step[1:])
            elif step == "restore":
                self._restore_older_backup()
            elif step == "reconnect":
                self._remove_and_reconnect()
            elif step == "restart":
                self.shape.restart_broker(meanwhile=lambda: self._begin(ISSUE))
                self._wait_for_a_tick()
                self.mishaps["broker restarts"] += 1
            elif step == "flush":
                self._begin(PULL_REQUEST)
                self.shape.flush_broker()
                self._wait_for_a_tick()
                self.mishaps["broker flushes"] += 1
            else:
                self._begin(step)
        self._wait(lambda: count_through() == total, "every approval to go through")

    def poll_without_faults(self):
        self.github.faults.clear()
        self.requests = len(self.github.requests)
        self.failures = Counter(request.fault for request in self.github.requests if request.fault)
        # What a sync read from a lagging list is put right by its slow walk, which a drill cannot wait for.
        for repository, number in self._lagged:
            with client_for(repository) as client:
                reread(repository, client, [number])
        wait_until(lambda: not removed_repositories().exists(), "removed repositories to be deleted")
        for _ in range(2):  # The first to end may have begun before the last write.
            began = timezone.now()
            for repository, _remote in self.pairs:
                poll_soon(repository)
            behind = Connection.objects.exclude(synced_at__gt=began)
            running = Schedule.objects.exclude(lease="", finished_at__gt=began)
            wait_until(lambda left=(behind, running): not any(rows.exists() for rows in left), "a last poll")

    def check_github(self):
        for approval in self.approvals:
            approval.check()
        wait_until(lambda: not Write.objects.filter(status__in=UNSENT).exists(), "the outbox to empty")
        for _, remote in self.pairs:
            branches = [name for name in remote.git.branches if name.startswith("precedent/")]
            assert branches == [pull.head_ref for pull in rules_pulls(remote)]
            assert all(pull.merged for pull in rules_pulls(remote)[:-1])

    def _begin(self, route, pair=None):
        approval = Approval(len(self.approvals), *(pair or self.dice.choice(self.pairs)), route)
        approval.begin()
        self.approvals.append(approval)
        if len(self.approvals) % 50 == 0:
            print(f"{len(self.approvals)} approvals begun", file=sys.stderr)
        return approval

    def _merge_rules_pulls(self):
        """Only the first rule after a merge creates a branch and a PR."""
        self._wait(lambda: count_through() == len(self.approvals), "the outbox to empty")
        for _, remote in self.pairs:
            for pull in rules_pulls(remote):
                if not pull.closed:
                    remote.merge_pull(pull)

    def _kill_before_recording(self, route, request):
        if route == PULL_REQUEST and "path" in request:
            self._merge_rules_pulls()
        fault = self._arm(self.github.faults.stored_then_hang, **request)
        self._begin(route)
        self._wait(fault.reached.is_set, f"GitHub to store {request}")
        self.shape.kill_workers("outbox")
        was_in_time = Write.objects.filter(status=Write.Status.SENDING, may_exist=True).exists()
        self.mishaps["kills between sending and recording"] += was_in_time
        self._arm()

    def _lose_answer_while_lists_lag(self, route, request):
        if route == PULL_REQUEST:
            self._merge_rules_pulls()
        with self.github.lock:
            lost = self._arm(self.github.faults.stored_then, **request)
            lag = self.github.faults.lag(times=None)
        began = timezone.now().replace(microsecond=0)
        self._begin(route)
        self._wait(lost.reached.is_set, f"GitHub to store {request}")
        end = time.monotonic() + LAG_IN_SETTLING_TIMES * settings.OUTBOX_SETTLE_SECONDS
        self._wait(lambda: lag.hits and time.monotonic() > end, "the lag to outlast the settling time")
        self._arm()
        for repository, remote in self.pairs:
            self._lagged += [(repository, each.number) for each in remote.discussions if each.updated_at >= began]
        self.mishaps["long lags with a lost answer"] += 1

    def _restore_older_backup(self):
        """One write is in the backup and is sent afterwards. Three decisions are forgotten, and are made again."""
        self._wait(lambda: count_through() == len(self.approvals), "the outbox to empty")
        backup = self.shape.installation.folder / f"backup-{len(self.approvals)}.gz"
        with self.github.lock:  # GitHub answers nothing meanwhile, so the write is still unsent in the backup.
            self._begin(ISSUE)
            back_up(backup)
        forgotten = [self._begin(route) for route in (ISSUE, PULL_REQUEST, DISCUSSION)]
        forgotten[-1].is_decided = True  # Its discussion stays open until after the restore.
        self._wait(lambda: not Write.objects.filter(status__in=UNSENT).exists(), "the writes after the backup")
        self.shape.stop()
        restore(backup)
        for approval in forgotten:
            approval.is_decided = False
            approval.begin()
        self.shape.start()
        self._wait_for_a_tick()
        self.mishaps["restores of an older backup"] += 1

    def _remove_and_reconnect(self):
        """In a repository of its own, since a removal forgets all of its decisions."""
        remote = add_history(self.github, f"acme/removed-{len(self.approvals)}", self.dice, pulls=5)
        repository = self._connect_and_sync(remote)
        forgotten = [self._begin(route, (repository, remote)) for route in (ISSUE, PULL_REQUEST)]
        self._wait(lambda: count_through(repository=repository) == len(forgotten), "the writes before the removal")
        remove_repository(repository, COMMAND_LINE)
        repository = self._connect_and_sync(remote)
        self.pairs.append((repository, remote))
        for approval in forgotten:
            approval.repository = repository
            approval.begin()
        self.mishaps["removals and reconnections"] += 1

    def _connect_and_sync(self, remote):
        self.github.faults.clear()  # A person would simply try again.
        repository = connect_to(remote)
        self._wait(lambda: is_synced(repository), f"{remote.full_name} to be synced")
        self._arm()
        return repository

    def _arm(self, add_fault=None, **match):
        """Of the faults that match a request the first applies, so the random one is added anew after the other."""
        with self.github.lock:
            self.github.faults.clear()
            fault = add_fault and add_fault(**match)
            self.github.faults.at_random(self.dice.getrandbits(32), FAILURE_RATE)
        return fault

    def _wait_for_a_tick(self):
        self._wait(Heartbeat.objects.filter(seen_at__gt=timezone.now()).exists, "beat to reach a worker again")

    def _is_synced(self):
        return all(is_synced(repository) for repository, _ in self.pairs)

    def _wait(self, condition, what):
        try:
            wait_until(lambda: condition() or self._carry_on(), what, 300)
        except TimeoutError as error:
            error.add_note(f"Unsent: {list(Write.objects.filter(status__in=UNSENT).values_list('key', 'error'))}")
            error.add_note(f"States: {Counter(Promotion.objects.values_list('state', 'attention'))}")
            raise

    def _carry_on(self):
        """What people do meanwhile. Votes are read by polls, which are asked for as a webhook would."""
        assert not self.shape.ended(), f"These ended by themselves: {self.shape.ended()}"
        refuse_failed_writes()
        crashes = list(Schedule.objects.filter(error__contains="Precedent failed").values_list("error", flat=True))
        assert not crashes, crashes
        if time.monotonic() < self._polled_at + 1:
            return
        self._polled_at = time.monotonic()
        for approval in self.approvals:
            approval.decide_once_discussed()
        for repository, _ in self.pairs:
            awaits_votes = repository.promotions.filter(state=State.DISCUSSING).exclude(discussion_number=None).exists()
            # Files that could not be read are left for the next poll too.
            if awaits_votes or Schedule.objects.filter(repository=repository).exclude(error="").exists():
                poll_soon(repository)
