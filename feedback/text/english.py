"""A little English grammar: verbs and their forms, stems, and words that carry no meaning alone."""

from functools import lru_cache

import snowballstemmer


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


VERBS = word_set("""
    abort abstract accept access account acquire adapt add address adhere adjust adopt alias align allocate allow
    alphabetize amend annotate append apply ask assert assign assume attach automate avoid await backport bail base
    batch benchmark bind break bring build bump bundle cache calculate call cancel capitalise capitalize capture cast
    catch centralize chain change check choose cite clamp clarify clean clear clone close collapse collect combine
    comment commit compare compile compute concatenate configure confirm consolidate constrain construct convert copy
    correct cover create declare decode decouple decrease dedent deduplicate default defer define delegate delete
    depend deprecate derive describe destructure detect disable discard dispatch display dispose distinguish do
    document drop duplicate edit eliminate embed emit emphasize enable encapsulate enclose encode encrypt end enforce
    ensure escape evaluate exclude execute exit expand explain export expose express extend extract factor fail fall
    favor favour fetch fill filter finish fix flag flatten flip flush fold follow force format forward free freeze
    gate generalize generate get give group guard handle hard-code hardcode hash hide highlight hoist hold ignore
    implement import improve include increase increment indent indicate infer inherit initialise initialize inject
    inline insert install instantiate introduce invert invoke isolate iterate join keep label leave let lift limit
    link list load localize lock log look loop lower lowercase maintain make map mark mask match measure memoize
    mention merge migrate minimize mirror mix mock modify move mutate name narrow nest normalise normalize notify omit
    open optimise optimize order organize output overload override overwrite paginate parameterize parametrize parse
    pass patch perform persist pick pin place point populate preallocate precompute prefer prefix prepend present
    preserve prevent print propagate protect provide publish pull push put qualify query quote raise re-export re-use
    read rebase record redact reduce refactor refer reference reflect reformat regenerate register reject release rely
    remove rename render reorder repeat rephrase replace report request require reserve reset resolve respect restore
    restrict restructure retain rethrow retrieve retry return reuse reverse revert reword rework rewrite run sanitise
    sanitize save scope select send separate serialize set share shorten show sign silence simplify skip sort specify
    spell split squash start state stay stick stop store stream strip stub subclass substitute suffix support suppress
    surface surround swallow swap switch sync take tell terminate test throw tidy touch track translate treat trigger
    trim truncate try turn type undo unify unwrap update upgrade uppercase use validate verify wait warn wrap write
    yield discourage elaborate guarantee leverage reraise shadow standardize utilize
""")
_IRREGULAR = {
    "bound": "bind", "broken": "break", "brought": "bring", "built": "build", "cast": "cast", "caught": "catch",
    "chosen": "choose", "done": "do", "frozen": "freeze", "given": "give", "held": "hold", "hidden": "hide",
    "kept": "keep", "left": "leave", "made": "make", "overridden": "override", "overwritten": "overwrite",
    "put": "put", "read": "read", "reset": "reset", "rewritten": "rewrite", "run": "run", "sent": "send",
    "set": "set", "shown": "show", "spelt": "spell", "split": "split", "taken": "take", "thrown": "throw",
    "undone": "undo", "written": "write", "inline": "inline",
}  # fmt: skip
FINITE = word_set("""
    is are was were isn't aren't wasn't weren't has hasn't does doesn't did didn't will won't would wouldn't should
    shouldn't could couldn't can can't cannot may might must seems seem looks sounds needs makes works fails matters
    it's that's there's means gets goes becomes tend tends wants requires contains appears feels allows exists
    happens belongs causes affects
""")
SUBORDINATORS = word_set("""
    that which who whose what when whenever where whether why how if unless until while because since as so once
    before after sure ensure case than like we you they i it and but
""")
PRONOUNS = word_set("this that it these those them they both all one")
DETERMINERS = word_set("a an the this that these those our your its their some any all each every")
PREPOSITIONS = word_set("""
    about above across after against as at before behind below between by for from in inside instead into like near
    next of on onto out outside over through to under up via with within without
""")
FUNCTION_WORDS = FINITE | SUBORDINATORS | PRONOUNS | DETERMINERS | PREPOSITIONS | word_set("""
    or not no nor do don't be been being have had having here there then also too just only very really more most less
    much many such same other else rather please maybe perhaps probably think guess need want let's i'd i'm we're me my
    us now still already even well good better nice ok okay yes thanks nit use using used make add way thing things
    something anything like get see know e.g i.e etc actually though however again always never keep put code change
""")  # fmt: skip


_NOT_ACTIONS = FUNCTION_WORDS | word_set("""
    say agree hope expect imagine understand find believe wonder argue notice care mind worry bother discuss talk go
    come work happen help live exist seem mean forget remember consider suggest recommend love feel decide figure hit
    become lose encounter appreciate either first almost often ever sometimes somehow later
""")


def _without_suffix(word: str, suffix: str) -> str:
    if not word.endswith(suffix):
        return ""
    root = word.removesuffix(suffix)
    guesses = [root, root + "e"]
    if root[-1:] == root[-2:-1]:
        guesses.append(root[:-1])
    if root.endswith("i"):
        guesses.append(root[:-1] + "y")
    return next((verb for verb in guesses if verb in VERBS), "")


def could_be_verb(word: str) -> bool:
    """Whether a word can be the verb that grammar expects after "should" or "let's"."""
    if word in VERBS:
        return True
    is_inflected = word.endswith(("ly", "ed", "ing", "s"))
    return word.isascii() and word.isalpha() and word.islower() and not is_inflected and word not in _NOT_ACTIONS


def from_gerund(word: str) -> str:
    """The verb behind "moving", or nothing."""
    return _without_suffix(word.lower(), "ing")


def has_finite_verb(phrase: str) -> bool:
    """Whether the main clause has a verb of its own: "test looks good" is a statement, "test that it is" an order."""
    for word in phrase.lower().split():
        if word in FINITE:
            return True
        if word in SUBORDINATORS or word.endswith((",", ":", ";")) or word.startswith("("):
            break
    return False


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """The Snowball stem of a lower-case word. It is a key to compare by, and not always a prefix of the word."""
    # A stemmer holds the word that it is working on, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(_IRREGULAR.get(word, word)))
