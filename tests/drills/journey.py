"""From an empty installation to a rule that has landed, with the web server and the workers apart."""

import random

from feedback.actors import COMMAND_LINE
from feedback.models import Pattern, Repository
from promotions.decisions.service import approve
from promotions.models import Promotion, Via
from promotions.proposals.choice import Choice
from promotions.states import State
from tests.drills.history import add_history, is_synced
from tests.installation import first_administrator, submit
from tests.servers import wait_until

RULE = "Wrap user-visible strings in `tr()`."


def run(shape, github, options):
    remote = add_history(github, "acme/app", random.Random(options.seed), pulls=20)
    shape.start()
    web = shape.installation.serve("--web-only")
    session = first_administrator(web)
    form = f"{web.address}/repositories/connect/"
    page = submit(session, form, form, name="acme/app", token="standin", depth="all").url

    wait_until(lambda: is_synced(Repository.objects.get()), "a worker to sync")
    pattern = wait_until(Pattern.objects.filter(evidence__marker__text__contains="tr()").ranked().first, "a pattern")
    assert session.get(web.address + pattern.get_absolute_url()).status_code == 200

    approve(pattern, Choice(RULE, "agents"), COMMAND_LINE, Via.PULL_REQUEST)
    promotion = wait_until(Promotion.objects.filter(state=State.PULL_OPEN).first, "a worker to open the pull request")
    remote.merge_pull(promotion.item_number)
    submit(session, page, f"{page}sync/")
    wait_until(Promotion.objects.filter(state=State.LANDED).exists, "the rule to land")

    assert remote.read_file("AGENTS.md").count(RULE) == 1
    assert "Wrap user-visible strings" in session.get(f"{web.address}/rules/").text
    assert not web.children(), "--web-only started workers of its own"
    assert "Traceback" not in shape.installation.logs()
    return "A repository was connected, and a rule was found, approved and seen to land."
