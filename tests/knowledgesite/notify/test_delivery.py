import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.db.models import F, Value
from django.db.models.functions import Concat
from django.utils import timezone

from feedback.actors import COMMAND_LINE
from feedback.collect.connect import connect
from feedback.models import Connection, Pattern
from feedback.scheduling import lease
from knowledgesite import tasks
from knowledgesite.celery import app
from knowledgesite.notify import delivery, sending
from knowledgesite.notify.channels import next_digest_at
from knowledgesite.notify.models import Channel, Notice
from promotions.decisions.service import reject
from promotions.models import Promotion
from tests.builders import TRANSLATE, advance, ask_on_github, imported
from tests.weeks import History, busy_week


def run_after(**span):
    Notice.objects.update(due_at=F("due_at") - timedelta(**span))
    tasks.send_notices()


def open_patterns(repository, *rules):
    first = repository.patterns.count()
    fields = {"repository": repository, "category": "style", "strength": "open", "pr_count": 5, "evidence_count": 5}
    return [Pattern.objects.create(rule=rule, fingerprint=f"{n:012}", **fields) for n, rule in enumerate(rules, first)]


def test_a_pattern_is_announced_once_when_it_reaches_the_threshold(repository, add_channel, chat, mail, settings):
    settings.PRECEDENT_URL = "https://precedent.example.com"
    open_patterns(repository, "Wrap strings in tr().")
    (pattern,) = open_patterns(repository, "Use the logger.")
    growing = Pattern.objects.filter(pk=pattern.pk)
    growing.update(strength="emerging")
    add_channel(chat.url, "patterns")
    add_channel(mail.url, "patterns")
    assert not delivery.due_notices().exists()  # One was open before, and one is only emerging.

    growing.update(strength="open")
    tasks.send_notices()
    growing.update(pr_count=6)
    run_after(days=1)

    (posted,), (mailed,) = chat.received, mail.received
    assert posted["title"] == mailed["Subject"] == "acme/app: 1 new pattern"
    for body in (posted["message"], mailed.get_content()):
        assert "logger" in body
        assert f"https://precedent.example.com/patterns/{pattern.pk}/" in body
        assert "tr()" not in body


def test_a_notice_says_which_rules_a_model_worded(repository, add_channel, chat):
    add_channel(chat.url, "patterns")
    by_model, reworded, _ = open_patterns(repository, "Count cents.", "Use the logger.", "Sort imports.")
    Pattern.objects.filter(pk__in=[by_model.pk, reworded.pk]).update(worded_by_model="small")
    Promotion.objects.create(repository=repository, pattern=reworded, rule="Log it.", target="agents")
    tasks.send_notices()
    assert {line for line in chat.received[0]["message"].splitlines() if line.startswith("“")} == {
        "“Count cents.” (style, 5 PRs, worded by a model)",
        "“Log it.” (style, 5 PRs)",
        "“Sort imports.” (style, 5 PRs)",
    }


def test_many_patterns_share_a_message_and_messages_are_spaced(repository, add_channel, chat):
    add_channel(chat.url, "patterns")
    rejected, *_ = open_patterns(repository, *(f"Rule {number}" for number in range(41)))
    reject(rejected, "No.", COMMAND_LINE)
    open_patterns(imported([], "acme/other"), "Of another repository")
    tasks.send_notices()
    open_patterns(repository, "A late one")
    run_after(minutes=14)
    assert [each["title"] for each in chat.received] == ["acme/app: 40 new patterns"]
    assert "And 35 more" in chat.received[0]["message"]
    run_after(minutes=2)
    assert chat.received[1]["title"] == "acme/app: 1 new pattern"


def test_nothing_is_announced_until_the_first_sync_and_the_run_are_over(add_channel, chat, github):
    remote = github.add_repository("acme/shop")
    remote.grant("maintainer", "write")
    ask_on_github(remote, TRANSLATE[:1] * 5)
    shop = connect("acme/shop", "standin")
    add_channel(chat.url, "patterns", to=shop)
    advance(shop)
    assert delivery.due_notices().exists()
    with lease(shop):
        tasks.send_notices()
    Connection.objects.update(synced_at=None)
    tasks.send_notices()
    assert chat.received == []
    advance(shop)
    tasks.send_notices()
    assert len(chat.received) == 1


def test_failures_back_off_and_hold_up_no_other_channel(repository, add_channel, chat, mail, log):
    failing = add_channel(chat.url, "patterns")
    add_channel(mail.url, "patterns")
    open_patterns(repository, "A rule")
    chat.status = 503
    attempts = []
    for minutes in (0, 0, 1, 4, 1, 29):
        run_after(minutes=minutes)
        attempts.append(len(chat.received))
    assert (attempts, len(mail.received)) == ([1, 1, 2, 2, 3, 3], 1)
    assert Channel.objects.failing().get().error == "The service answered with HTTP status 503."
    assert "503" in log.getvalue()
    assert "hush" not in log.getvalue()

    chat.status = 200
    run_after(minutes=1)
    run_after(days=1)
    failing.refresh_from_db()
    assert (len(chat.received), failing.error, bool(failing.last_sent_at)) == (4, "", True)


def test_a_notice_that_keeps_failing_is_dropped_visibly(repository, add_channel, chat):
    add_channel(chat.url, "patterns")
    open_patterns(repository, "A rule")
    chat.status = 410
    for _ in range(9):
        run_after(days=1)
    assert len(chat.received) == 7
    assert "dropped after 7 attempts" in Channel.objects.get().error


def test_a_worker_that_dies_after_sending_causes_one_repeat_at_most(repository, add_channel, chat, monkeypatch):
    def send_and_die(*arguments, send=sending.send):
        send(*arguments)
        raise SystemExit

    monkeypatch.setattr(sending, "send", send_and_die)
    add_channel(chat.url, "patterns")
    open_patterns(repository, "A rule")
    for _ in range(2):
        with pytest.raises(SystemExit):
            run_after(minutes=11)
        tasks.send_notices()  # Too early to count the sender as dead.
    run_after(minutes=11)
    run_after(days=1)
    assert len(chat.received) == 2
    assert "stopped twice" in Channel.objects.get().error


@pytest.mark.django_db(transaction=True)
def test_workers_that_see_the_same_notice_send_it_once(repository, add_channel, chat):
    add_channel(chat.url, "patterns")
    open_patterns(repository, "A rule")
    both_have_seen_it = threading.Barrier(2, timeout=30)

    def claim_together(execute, sql, *arguments):
        if sql.startswith("UPDATE") and '"open_claims" +' in sql:
            both_have_seen_it.wait()
        return execute(sql, *arguments)

    def work(_):
        with connection.execute_wrapper(claim_together):
            tasks.send_notices()
        connection.close()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, range(2)))
    assert len(chat.received) == 1


def test_a_changed_secret_key_is_explained(repository, add_channel, chat, settings):
    add_channel(chat.url, "digest")
    settings.SECRET_KEY = "another key"
    run_after(days=7)
    assert "SECRET_KEY_FALLBACKS" in Channel.objects.get().error


def test_the_tick_hands_notices_to_the_default_queue(add_channel, chat, django_capture_on_commit_callbacks):
    add_channel(chat.url, "digest")
    Notice.objects.update(due_at=timezone.now())
    with app.connection_for_read() as broker, broker.SimpleQueue("pipeline") as queue:
        queue.clear()
        with django_capture_on_commit_callbacks(execute=True):
            tasks.tick()
        woken = [queue.get_nowait().headers["task"] for _ in range(queue.qsize())]
    assert "precedent.send_notices" in woken
    assert chat.received == []


def test_the_digest_comes_once_however_many_weeks_were_missed(repository, add_channel, chat):
    add_channel(chat.url, "digest", to=busy_week("acme/busy"))
    tasks.send_notices()
    assert chat.received == []
    run_after(days=30)
    tasks.send_notices()

    (digest,) = (" ".join(each["message"].replace("\u200b", "").split()) for each in chat.received)
    for expected in (
        "The last seven days: 7 review comments on 7 PRs (1 on 1 the week before).",
        "Rules asked for again: 2 of 2, 1 the week before • “Wrap strings in `tr()` 0.”: 2 PRs, 1 the week before",
        "maintainer on PR #2 by Codex: “Please <b>wrap</b> it.”",
        "• “Use the logger 0.”: 1 PR, none the week before",
        "New or rising patterns: 1 • Rising: “Freeze the clock 0.”: 3 PRs, none the week before",
        "PRs reverted: 1, none the week before",
        "Decide: 1 for any maintainer",
    ):
        assert expected in digest


def test_the_digest_of_an_ended_history_does_not_repeat_its_last_week(repository, add_channel, chat):
    history = History("acme/old")
    history.landed("Add a test.", asked=[60])
    history.pattern("Use the logger.", asked=[70] * 5)
    add_channel(chat.url, "digest", to=history.repository)
    run_after(days=7)
    (digest,) = (each["message"] for each in chat.received)
    assert ("This history ended on" in digest, "Use the logger" in digest, "Add a test" in digest) == (
        True,
        True,
        False,
    )


def test_a_digest_stays_text_and_is_split_for_a_service_that_takes_little(repository, add_channel, chat):
    busy, acting = busy_week("acme/busy", copies=9), "@channel <!here> [a](https://a.example)\n# **bold**"
    busy.markers.update(text=acting)
    busy.comments.update(author_login=acting)
    busy.pulls.update(title=acting)
    busy.patterns.update(rule=acting)
    busy.promotions.update(landed_text=acting, attention=acting)
    busy.written_rules.update(text=Concat(Value(acting), "text"))
    add_channel(f"mmost://{chat.address}/token", "digest", to=busy)
    run_after(days=7)
    parts = [each["text"] for each in chat.received]
    assert (len(parts) > 1, max(map(len, parts)) <= 4000) == (True, True)
    assert [
        each for each in ("@channel", "<!here>", "](", "https://a.", "\n#", "**bold") if each in "".join(parts)
    ] == []
    assert "Overview: " in parts[-1]


def test_a_quiet_or_switched_off_repository_sends_no_digest(repository, add_channel, chat):
    add_channel(chat.url, "digest", to=imported([], "acme/quiet"))
    add_channel(chat.url, "digest")
    open_patterns(repository, "A rule")
    repository.enabled = False
    repository.save()
    run_after(days=7)
    assert (chat.received, delivery.due_notices().count()) == ([], 0)


@pytest.mark.parametrize(
    ("now", "expected"),
    [("2026-03-23T07:59", "2026-03-23T08:00"), ("2026-03-23T08:00", "2026-03-30T07:00")],
)
def test_the_digest_keeps_to_local_time_when_the_clocks_change(settings, now, expected):
    settings.TIME_ZONE = "Europe/Berlin"
    now, expected = (datetime.fromisoformat(each).replace(tzinfo=UTC) for each in (now, expected))
    assert next_digest_at(now) == expected


def test_other_peoples_words_stay_text(repository, add_channel, chat, mail):
    for url in (chat.url, mail.url, f"mmost://{chat.address}/token"):
        add_channel(url, "patterns")
    acting = ["@channel", "@everyone", "<!here>", "<@&1>", "<users/all>", "@**all**", "<b>", "](", "https://a.example"]
    secret = "ghp_" + "a1" * 18
    open_patterns(repository, " ".join(acting), f"x\r\nBcc: outsider@example.com\r\n.\r\n# **bold** {secret}")
    tasks.send_notices()

    (plain, markdown), (mailed,) = chat.received, mail.received
    for body in (plain["message"], markdown["text"], mailed.get_content()):
        assert [each for each in (*acting, secret, "\nBcc", "\n#") if each in body] == []
        assert "@everyone <!here>" in body.replace("\u200b", "")
    assert r"\*\*bold\*\*" in markdown["text"]
    assert mailed["Bcc"] is None
