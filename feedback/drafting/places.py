"""What the files in a pattern's evidence say: the scope of its rule, and the tool that would make it needless."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from feedback.markers import MarkerRecord
from feedback.text.changes import token_change
from feedback.text.stock import StockRequest

MIN_PRS = 5
MIN_PRS_IN_ONE_FILE = 10  # Fewer land in one busy file by chance too often.
MIN_FILES = 3
SHARE = 0.9  # Leaves room for a stray.
MIN_INLINE_SHARE = 0.75  # Of the PRs, on which the evidence must name a file.
MAX_LANGUAGE_SHARE = 0.85  # Of a repository's source files. Above it, the repository is not mixed.
MAX_CHANCE = 0.05  # That a request which is made everywhere fell on one language by accident.
_PLAIN_PATH = re.compile(r"[\w./+@-]+")  # Anything else would need escaping in a glob.
# Most comments fall on the main source folder, so only a place with a purpose of its own is a scope.
_SPECIAL_FOLDER = re.compile(
    r"docs?|documentation|tests?|__tests__|specs?|e2e|examples?|samples?|bench(?:es|marks?)?|migrations|scripts|tools"
    r"|\.github|ci|locales?|i18n|translations|templates|charts|frontend|backend|web",
    re.IGNORECASE,
)
_SPECIAL_KINDS = (
    {".md", ".mdx", ".rst", ".adoc"},
    {".yml", ".yaml"},
    {".css", ".scss", ".less"},
    {".sh", ".bash"},
    {".sql"},
    {".proto"},
    {".tf"},
)
# Suffixes, then the formatter, the linter and the import sorter.
_LANGUAGES = (
    (".py .pyi", "`ruff format`", "Ruff", "Ruff's `I` rules"),
    (".js .jsx .mjs .cjs .ts .tsx .vue .svelte", "Prettier", "ESLint", "ESLint's `import/order`"),
    (".c .h .cc .cpp .cxx .hpp .m .mm", "clang-format", "clang-tidy", "clang-format"),
    (".go", "gofmt", "golangci-lint", "goimports"),
    (".rs", "rustfmt", "Clippy", "rustfmt"),
    (".java", "google-java-format", "Checkstyle", "Spotless"),
    (".kt .kts", "ktlint", "detekt", "ktlint"),
    (".cs", "`dotnet format`", "the Roslyn analyzers", "`dotnet format`"),
    (".rb", "RuboCop", "RuboCop", ""),
    (".php", "PHP-CS-Fixer", "PHPStan", "PHP-CS-Fixer"),
    (".swift", "SwiftFormat", "SwiftLint", "SwiftFormat"),
    (".scala", "Scalafmt", "Scalafix", "Scalafix"),
    (".dart", "`dart format`", "`dart analyze`", "`dart fix`"),
    (".ex .exs", "`mix format`", "Credo", "Credo"),
    (".lua", "StyLua", "Luacheck", ""),
    (".sh .bash", "shfmt", "ShellCheck", ""),
    (".tf", "`terraform fmt`", "TFLint", ""),
)
_MARKUP = (".md .json .yml .yaml .css .scss .html", "Prettier", "", "")
_TOOLS = {
    suffix: dict(zip(("formatter", "linter", "imports"), tools, strict=True))
    for suffixes, *tools in (*_LANGUAGES, _MARKUP)
    for suffix in suffixes.split()
}
_ANY_LANGUAGE = {"editorconfig": "pre-commit's `end-of-file-fixer`", "spelling": "codespell"}
_FAMILIES = {
    suffix: min(family) for family in (*_SPECIAL_KINDS, *(row[0].split() for row in _LANGUAGES)) for suffix in family
}


def language_of(path: str) -> str:
    """One name for all files of a language, such as C's sources and its headers."""
    name = PurePosixPath(path.lower())
    return _FAMILIES.get(name.suffix, name.suffix or name.name)


def _dominant(values: Sequence[str]) -> str:
    value, count = Counter(values).most_common(1)[0]
    return value if count >= SHARE * len(values) else ""


def _folder(paths: Sequence[PurePosixPath]) -> str:
    depths = (_dominant(["/".join(path.parent.parts[:depth]) for path in paths]) for depth in range(1, 5))
    return next((folder for folder in depths if _SPECIAL_FOLDER.fullmatch(folder.rpartition("/")[2])), "")


def scope_of(markers: Sequence[MarkerRecord], file_types: Mapping[str, int], *, is_general: bool) -> tuple[str, ...]:
    """Globs for the file, folder or language that holds the evidence. General advice gets a language at most."""
    places = sorted({(marker.number, marker.path) for marker in markers if _PLAIN_PATH.fullmatch(marker.path)})
    prs = len({number for number, _ in places})
    if prs < MIN_PRS or prs < MIN_INLINE_SHARE * len({marker.number for marker in markers}):
        return ()
    paths = [PurePosixPath(path) for _, path in places]
    if is_general:
        return _language(paths, file_types, min(MAX_LANGUAGE_SHARE, MAX_CHANCE ** (1 / prs)))
    return _special_place(paths, prs) or _language(paths, file_types, MAX_LANGUAGE_SHARE)


def _language(paths: Sequence[PurePosixPath], file_types: Mapping[str, int], max_share: float) -> tuple[str, ...]:
    languages = [[suffix for suffix in row[0].split() if suffix in file_types] for row in _LANGUAGES]
    sizes = [sum(file_types[suffix] for suffix in suffixes) for suffixes in languages]
    for suffixes, size in zip(languages, sizes, strict=True):
        if size <= max_share * sum(sizes) and sum(path.suffix in suffixes for path in paths) >= SHARE * len(paths):
            return tuple(f"**/*{suffix}" for suffix in suffixes)
    return ()


def _special_place(paths: Sequence[PurePosixPath], prs: int) -> tuple[str, ...]:
    if prs >= MIN_PRS_IN_ONE_FILE and (file := _dominant(list(map(str, paths)))):
        return (file,)
    if len(set(paths)) < MIN_FILES:
        return ()
    if folder := _folder(paths):
        return (f"{folder}/**",)
    for kind in _SPECIAL_KINDS:
        suffixes = [path.suffix for path in paths if path.suffix in kind]
        if len(suffixes) >= SHARE * len(paths):
            return tuple(f"**/*{suffix}" for suffix in sorted(set(suffixes)))
    return ()


def tooling(stock: StockRequest | None, markers: Sequence[MarkerRecord], *, names_code: bool) -> str:
    """A sentence that names the tool whose job this is. A linter's stock rule knows nothing of the team's own code."""
    if stock and stock.tool and not (names_code and stock.tool == "linter"):
        role, job = stock.tool, stock.job
    elif 2 * sum(token_change(marker).is_layout for marker in markers) > len(markers):
        role, job = "formatter", "settle the layout"
    else:
        return ""
    suffixes = Counter(PurePosixPath(marker.path).suffix.lower() for marker in markers if marker.path)
    tools = _TOOLS.get(suffixes.most_common(1)[0][0], {}) if suffixes else {}
    tool = _ANY_LANGUAGE.get(role) or tools.get(role) or ("a formatter" if role == "formatter" else "a linter")
    return f"Running {tool} in CI would {job} more reliably than a written rule."
