import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from feedback.text.translation import FOREIGN, in_english, is_english, loanwords


@pytest.mark.parametrize(
    "text",
    [
        "Please add a test.",
        "typo",
        "`Py_ssize_t`",
        "Thanks, André! The café example is fine.",
        "This label should be 設定 in the Japanese catalogue, not in the template.",
        "The process will die here, per the docs.",
        "",
    ],
)
def test_english_comes_back_as_it_is(text):
    assert in_english(text) == text
    assert loanwords(text) == set()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("请删除这个函数。", {"delete", "function"}),
        ("例外のテストがありません。", {"exception", "test"}),
        ("테스트를 부탁드립니다.", {"test"}),
        ("Diese Ausnahme braucht einen Test.", {"exception", "test"}),
        ("Falta cerrar la conexión.", {"close", "connection"}),
        ("Здесь нужны тесты.", {"test"}),
    ],
)
def test_words_are_translated_in_any_script(text, words):
    assert not is_english(text)
    assert words <= set(in_english(text).split())


def test_code_is_kept_as_it_is_written():
    words = in_english("`a.b, c` ではなく　ｌｏｇｇｅｒ と get_user を使ってください。")
    assert "`a.b, c`" in words
    assert {"logger", "get_user"} <= set(words.split())


def test_forms_of_an_unknown_word_share_a_term():
    first, second = (set(in_english(text).split()) for text in ("상수로 빼 주세요", "상수를 쓰세요"))
    assert any(word.endswith(FOREIGN) for word in first & second)


@pytest.mark.parametrize(
    "text", ["ありがとうございます。確認しました。", "谢谢，看起来不错！", "Danke dir, sieht gut aus."]
)
def test_thanks_leave_nothing(text):
    assert not in_english(text).strip()


@pytest.mark.parametrize(
    "text",
    ["ありがとうございます！テストもお願いします。", "谢谢，请再加一个测试。", "Danke, aber bitte noch einen Test."],
)
def test_a_request_after_thanks_is_kept(text):
    assert "test" in in_english(text).split()


@seed(1)
@given(st.text(st.characters() | st.sampled_from("`。、. \n的テーก้상ü\ud800"), max_size=80))
def test_any_text_is_read(text):
    assert is_english(text) or "thanks" not in in_english(f"{text}\n谢谢").split("\n")[-1]
    assert loanwords(text) <= set(in_english(text).lower().split())
