"""What the classifier sees of a comment: named features, each with a strength."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise

from feedback.classify.lexicon import topics_of
from feedback.text.markdown import BlockKind, split_blocks

# A feature's name starts with its kind.
WORD, PAIR, CODE, PATH, SHAPE, TOPIC = "w:", "b:", "c:", "p:", "s:", "t:"

MAX_CHARACTERS = 4000
MAX_WORDS = 200
MAX_CODE_CHARACTERS = 400
STEM_LENGTH = 6

_NOISE = re.compile(r"<!--.*?(?:-->|\Z)|https?://\S+|@(?<!\w@)[\w/-]+", re.DOTALL)
_CODE_SPAN = re.compile(r"`[^`\n]{1,80}`")
_COMMIT = re.compile(r"(?=[a-f]*\d)[0-9a-f]{7,40}")
# Words of praise that ask for something: "would be nice", "not good", "good practice".
_WISH = re.compile(
    r"(?:be|not|n't)(?: look| seem)?(?: a| very| so| really)? (?:nice|good|great|cool|awesome)\b"
    r"|nice.to.have|good (?:practice|style|idea to)"
)
_LIKING = re.compile(r"i (?:really |do |quite )?like\b")
# Chinese and Japanese have no spaces, so each of their characters counts as a word. So does an emoji.
_WORD = re.compile(r"n?\+1|[\u3040-\u9fff]|\w{1,40}(?:'[a-z]{1,2}|\(\))?|->|[`?!.,:#\u2190-\U0001faff]")
_IDENTIFIER_PART = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_CODE_COMMENT = re.compile(r'\s*(?:# |//|/\*|\* |--+ |"""|<!--)')
_WORD_GAP = re.compile(r"[a-z] [a-z]")
_PATH_ROLES = ("test", "spec", "doc", "bench", "change", ".github")


@dataclass(frozen=True, slots=True)
class Tokens:
    words: list[str]  # Of the prose, in lower case. Code spans, commit ids and numbers are placeholders.
    code_words: list[str]  # From the identifiers in code spans and fences.
    suggestion: str | None

    @property
    def is_blank(self) -> bool:
        return not self.words and not self.code_words and self.suggestion is None


def tokenise(text: str) -> Tokens:
    """Quotes are left out: they are what someone else said."""
    blocks = split_blocks(text[:MAX_CHARACTERS])
    fences = [block for block in blocks if block.kind is BlockKind.FENCE]
    suggestion = next((fence.text for fence in fences if fence.language.startswith("suggestion")), None)
    fenced_code = "\n".join(fence.text for fence in fences)[:MAX_CODE_CHARACTERS]

    prose = _NOISE.sub(" ", "\n".join(block.text for block in blocks if block.kind is BlockKind.PROSE))
    code = " ".join([*_CODE_SPAN.findall(prose), fenced_code])
    prose = _CODE_SPAN.sub(" ` ", prose).lower().replace("’", "'")
    prose = _LIKING.sub("i love", _WISH.sub(" should", prose))
    words = [_generalised(word) for word in _WORD.findall(prose)[:MAX_WORDS]]
    return Tokens(words, _identifier_words(code)[:MAX_WORDS], suggestion)


def features(tokens: Tokens, path: str) -> dict[str, float]:
    stems = [word[:STEM_LENGTH] for word in tokens.words]
    return {
        **_shared_strength(WORD, tokens.words),
        **_shared_strength(PAIR, map(" ".join, pairwise(["^", *stems, "$"]))),
        **_shared_strength(CODE, tokens.code_words, damping=3),
        **{SHAPE + shape: 1.0 for shape in _suggestion_shapes(tokens)},
        **_path_features(path),
        **_topic_features(tokens),
        SHAPE + "length": math.log1p(len(tokens.words)) / 2,
    }


@lru_cache(maxsize=50_000)
def _generalised(word: str) -> str:
    if word.endswith("()"):
        return "`"
    if _COMMIT.fullmatch(word):
        return "sha"
    return "0" if word.isdigit() else word


def _identifier_words(code: str) -> list[str]:
    return [part.lower() for part in _IDENTIFIER_PART.findall(code)]


def _shared_strength(kind: str, terms: Iterable[str], damping: int = 1) -> dict[str, float]:
    """Each term is weaker the more there are, so that a long comment does not score higher than a short one."""
    distinct = dict.fromkeys(terms)
    strength = 1 / math.sqrt(len(distinct) + damping)
    return {kind + term: strength for term in distinct}


def _suggestion_shapes(tokens: Tokens) -> list[str]:
    if tokens.suggestion is None:
        return []
    shapes = ["suggestion"]
    if not tokens.suggestion.strip():
        shapes.append("deletion")
    if _CODE_COMMENT.match(tokens.suggestion):
        shapes.append("code comment")
    if len(_WORD_GAP.findall(tokens.suggestion)) >= 4:
        shapes.append("sentence")
    if len(tokens.words) < 2:
        shapes += [f"bare {shape}" for shape in shapes]
    return shapes


@lru_cache(maxsize=1000)
def _path_features(path: str) -> Mapping[str, float]:
    if not path:
        return {}
    shapes = [f".{path.lower().rpartition('.')[2]}", *(f"{role} file" for role in _PATH_ROLES if role in path.lower())]
    return _shared_strength(PATH, _identifier_words(path)) | {SHAPE + shape: 1.0 for shape in shapes}


def _topic_features(tokens: Tokens) -> dict[str, float]:
    in_prose = Counter(chain.from_iterable(map(topics_of, tokens.words)))
    in_code = Counter(chain.from_iterable(map(topics_of, tokens.code_words)))
    found = {f"{TOPIC}{topic} in code": math.log1p(count) / 2 for topic, count in in_code.items()}
    for topic, count in in_prose.items():
        found[TOPIC + topic] = math.log1p(count)
        found[f"{TOPIC}{topic} density"] = 2 * count / math.sqrt(len(tokens.words) + 1)

    # "Nice tests" asks for nothing and "Nice, but add tests" does, which no sum over single words can tell.
    is_friendly = "praise" in in_prose or "acknowledging" in in_prose
    asks = "asking" in in_prose or "objecting" in in_prose or tokens.suggestion is not None
    if is_friendly or asks:
        found[f"{TOPIC}friendly={is_friendly} asks={asks}"] = 2.0
    return found
