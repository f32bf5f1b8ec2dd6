import pytest

from feedback.text.credentials import mask_credentials
from feedback.text.quoting import inert_line, inert_title

# Put together here, so that no scanner takes this file for a leak.
RANDOM = "a1B2c3D4" * 5
GITHUB_TOKEN = "ghp_" + RANDOM


def as_read(text):
    return text.replace("\u200b", "")


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("Use {} here", GITHUB_TOKEN),
        ("`{}`", "github_pat_" + RANDOM),
        ("id {}.", "AKIA" + "A1B2" * 4),
        ("aws_secret_access_key = {}", RANDOM),
        ("{}", "xoxb-1234-" + RANDOM),
        ("{}", "sk-proj-" + RANDOM),
        ("{}", f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
        ("a {} b", f"-----BEGIN RSA PRIVATE {'KEY'}-----\n{RANDOM}\n-----END RSA PRIVATE KEY-----"),
        ("cut short: {}", f"-----BEGIN PRIVATE {'KEY'}-----\n{RANDOM}"),
        ("Authorization: Bearer {}", RANDOM),
        ("Authorization: Basic {}", "dXNlcjpwYXNz"),
        ("postgres://app:{}@db/app", "p@ss"),
        ("DB_PASSWORD={} make", "swordfish"),
        ('password = "{}"', "open sesame"),
        ('"api_key": "{}"', RANDOM),
    ],
)
def test_a_credential_is_masked(around, secret):
    assert mask_credentials(around.format(secret)) == around.format("[masked]")


@pytest.mark.parametrize(
    "text",
    [
        "Reverts 0a1b2c3d4e5f60718293a4b5c6d7e8f901234567",
        "password = request.form['password']",
        "login(password=password, token=next_token)",
        "password=os.environ.get('X') or password=None",
        "password: str",
        "if password == other",
        'token = "identifier"',
        "Use bearer authentication, as in Authorization: Bearer $TOKEN",
        "https://example.com:8080/a@b and postgres://app:${PASSWORD}@db",
        "task-runner-configuration-file and sk-learn-compatible-estimators",
    ],
)
def test_ordinary_code_is_left_alone(text):
    assert mask_credentials(text) == text


@pytest.mark.parametrize(
    ("text", "live"),
    [
        ("- [x] Approve", "[x]"),
        ("`- [X] Approve`", "[X]"),
        ('<!-- loreli:feedback category="testing" -->', "<!--"),
        ("ask @maintainer", "@maintainer"),
        ("fixes #3", "#3"),
        ("Closes: https://github.com/team/app/issues/3", "Closes:"),
        ("## Decision", "## "),
        ("![x](https://example.com/x.png)", "]("),
        ("<img src=x>", "<img"),
        ("&#64;maintainer", "&#64;"),
        ("/approve", "/approve"),
    ],
)
def test_evidence_reads_the_same_and_does_nothing(text, live):
    line = inert_line(text, 200)
    assert live not in line
    assert as_read(line) == text


def test_plain_prose_and_code_are_untouched():
    text = "Don't call `__init__(*args)` on my_class when a < b (it's slow)."
    assert inert_line(text, 200) == text


def test_markdown_outside_code_is_escaped():
    assert inert_line("__init__ takes *args\nor a|b `", 200) == r"\_\_init\_\_ takes \*args or a\|b '"


@pytest.mark.parametrize("quote", [inert_line, inert_title])
def test_a_credential_is_masked_before_it_is_cut_and_however_it_is_hidden(quote):
    assert quote(GITHUB_TOKEN, 15) == "[masked]"
    assert quote(GITHUB_TOKEN.replace("_", "_\u200b"), 100) == "[masked]"


def test_a_title_has_no_escapes_and_cannot_act():
    text = "Use __slots__, fixes #3 @maintainer [skip ci]"
    title = inert_title(text, 100)
    assert as_read(title) == text
    assert not any(live in title for live in ("#3", "@maintainer", "[skip ci]"))
