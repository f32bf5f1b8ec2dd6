"""Makes up review comments: mostly one-offs, with recurring requests planted among them."""

import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import TypedDict

START = datetime(2020, 1, 1, tzinfo=UTC)
YEARS = 4
COMMENTS_PER_PR = 4
COMMON_SHARE, HOUSE_SHARE, CHATTER_SHARE = 0.16, 0.08, 0.08
COMMENTS_PER_HOUSE_RULE = 150  # A longer history has more rules of its own.

COMMON_REQUESTS = {
    "timeout": (
        "The request to the {noun} service has no timeout.",
        "Please pass a timeout, or `{name}` can hang forever.",
        "Every outgoing call needs a timeout.",
        "What timeout applies to this request? Set one explicitly.",
    ),
    "unused": (
        "`{name}` is unused now.",
        "Nothing uses `{name}` any more, please remove it.",
        "This looks like unused code.",
        "Unused variable `{name}`.",
    ),
    "changelog": (
        "The {noun} change needs a changelog entry.",
        "Add a line about this to the changelog.",
        "Users will notice this, so mention it in the changelog.",
    ),
    "secrets": (
        "This logs the access token.",
        "Mask the token before `{name}` writes it to the log.",
        "Tokens and passwords must stay out of the logs.",
    ),
    "utc": (
        "Store the {noun} timestamp in UTC.",
        "`{name}` is a naive datetime; make it UTC.",
        "We keep all times in UTC and convert for display.",
    ),
    "transaction": (
        "Both {noun} writes belong in one transaction.",
        "Wrap `{name}` in a transaction.",
        "Without a transaction, a failure here leaves half of the rows written.",
    ),
    "translation": (
        "The {noun} label has to be translatable.",
        "Run this text through the translation function.",
        "User-facing strings need translating.",
    ),
    "money": (
        "Use Decimal for the {noun} amount, floats round badly.",
        "Money should be a Decimal, not a float.",
        "`{name}` is a price, so make it a Decimal.",
    ),
    "docstring": (
        "`{name}` is public and needs a docstring.",
        "Add a docstring that says what it returns.",
        "Docstring missing on the new {noun} function.",
    ),
    "pagination": (
        "The {noun} list needs pagination.",
        "Paginate this, `{name}` can return thousands of rows.",
        "List endpoints are always paginated.",
    ),
}
HOUSE_WORDINGS = (
    "Use `{new}` instead of `{old}`.",
    "`{old}` is on its way out, call `{new}`.",
    "We have `{new}` for this, no need for `{old}`.",
    "Switch this from `{old}` to `{new}`.",
)
CHATTER = ("Same here.", "Is this needed?", "Typo.", "Nice, thanks!", "Please rebase.", "Why this change?", "Ditto")
OPENINGS = ("", "", "", "", "nit: ", "Minor: ", "Hmm. ", "One more thing. ")
ONE_OFFS = (
    "The {adjective} {noun} {verb}s the {other} before its {part} is {state}.",
    "Does `{name}` {verb} the {other} {part} when the {noun} is {state}?",
    "A {state} {noun} would {verb} every {adjective} {other}.",
    "I'd {verb} the {noun} {part} after the {other}, since it may be {state}.",
    "With a {adjective} {part}, `{name}` leaves the {other} {state}.",
    "{number} seems {adjective} for a {noun} {part}.",
    "Who gets to {verb} a {state} {other} once the {noun} has a {part}?",
    "The {other} team expects a {adjective} {part} from `{name}`.",
)
_WORDS = {
    "noun": """account address album alert archive article badge basket batch booking branch browser bucket budget
        calendar camera campaign carrier channel chart cluster contract coupon course customer dashboard device domain
        draft driver editor employee event feed folder forecast gateway image inbox invoice journal ledger lesson
        licence locale mailbox map meeting member menu message meter node order parcel partner patient payment player
        playlist printer profile project queue receipt recipe refund region report route scanner schedule sensor session
        shipment socket subscription supplier survey tenant ticket vehicle vendor video voucher wallet warehouse""",
    "part": """balance border capacity checksum colour cursor deadline depth footer header height icon margin offset
        owner payload position preview priority quota radius rank rating revision score signature slug status summary
        thumbnail title total version volume weight width""",
    "verb": """accept activate approve assign cancel clear collect combine convert count decode deliver detach discard
        download expand export filter forward freeze highlight ignore load lock mirror notify open order publish refresh
        reject reload render renew reorder reset resize restart rotate sample scroll select shift submit suspend
        trim""",
    "adjective": """annual blank custom daily default distant early external final foreign global hidden huge internal
        large late local manual narrow nested optional partial primary private remote rough secondary shared small
        temporary urgent virtual weekly wide""",
    "state": """archived blocked busy cached cancelled closed complete corrupt delayed disabled empty expired frozen
        full idle locked merged offline overdue paused pending queued rejected renamed reserved retired stale unpaid""",
}
WORDS = {slot: words.split() for slot, words in _WORDS.items()}


class Comment(TypedDict):
    body: str
    path: str
    diff_hunk: str
    pr: int
    author: str
    created_at: str  # ISO 8601.
    request: str  # The name of the planted request that it makes, if any.


def generate(count: int, seed: int = 0) -> Iterator[Comment]:
    """The same comments for the same arguments, oldest first."""
    rng = random.Random(seed)
    house_rules = [(_name(rng), _name(rng)) for _ in range(1 + count // COMMENTS_PER_HOUSE_RULE)]
    for position in range(count):
        slots = {slot: rng.choice(words) for slot, words in WORDS.items()}
        slots |= {"other": rng.choice(WORDS["noun"]), "name": _name(rng), "number": str(rng.randrange(2, 5000))}
        request, body, line = _remark(rng, slots, house_rules)
        first_line = rng.randrange(1, 400)
        yield Comment(
            body=body,
            path=f"src/{slots['noun']}/{slots['part']}.{rng.choice(('py', 'py', 'ts', 'go'))}",
            diff_hunk=f"@@ -{first_line},0 +{first_line},1 @@\n+{line}",
            pr=1 + position // COMMENTS_PER_PR,
            author=f"reviewer-{rng.randrange(12)}",
            created_at=(START + timedelta(days=365 * YEARS * position / count)).isoformat(timespec="seconds"),
            request=request,
        )


def _name(rng: random.Random) -> str:
    return "_".join(rng.choice(WORDS[slot]) for slot in ("verb", "noun", "part"))


def _remark(rng: random.Random, slots: dict[str, str], house_rules: list[tuple[str, str]]) -> tuple[str, str, str]:
    """The planted request's name, the body, and the line that it is on."""
    line = "    {part} = {name}({noun}, {number})".format(**slots)
    draw = rng.random()
    if draw < COMMON_SHARE:
        request = rng.choice(list(COMMON_REQUESTS))
        body = rng.choice(OPENINGS) + rng.choice(COMMON_REQUESTS[request]).format(**slots)
        return request, f"{body} {_one_off(rng)}" if rng.random() < 0.2 else body, line
    if draw < COMMON_SHARE + HOUSE_SHARE:
        old, new = rng.choice(house_rules)
        body = rng.choice(HOUSE_WORDINGS).format(old=old, new=new)
        if rng.random() < 0.3:
            body += f"\n```suggestion\n{line.replace(slots['name'], new)}\n```"
        return new, body, line.replace(slots["name"], old)
    if draw < COMMON_SHARE + HOUSE_SHARE + CHATTER_SHARE:
        return "", rng.choice(CHATTER), line
    return "", " ".join(_one_off(rng) for _ in range(rng.choice((1, 2, 2, 3, 4)))), line


def _one_off(rng: random.Random) -> str:
    slots = {slot: rng.choice(words) for slot, words in WORDS.items()}
    return rng.choice(ONE_OFFS).format(
        **slots, other=rng.choice(WORDS["noun"]), name=_name(rng), number=rng.randrange(2, 5000)
    )
