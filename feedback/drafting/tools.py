"""The formatter or linter that would make a written rule needless."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from feedback.markers import MarkerRecord
from feedback.text.stock import StockRequest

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
    (".md .json .yml .yaml .css .scss .html", "Prettier", "", ""),
)
_TOOLS = {
    suffix: dict(zip(("formatter", "linter", "imports"), tools, strict=True))
    for suffixes, *tools in _LANGUAGES
    for suffix in suffixes.split()
}
_ANY_LANGUAGE = {"editorconfig": "pre-commit's `end-of-file-fixer`", "spelling": "codespell"}


def tooling(stock_request: StockRequest | None, markers: Sequence[MarkerRecord]) -> str:
    if not stock_request or not stock_request.tool:
        return ""
    suffixes = Counter(PurePosixPath(marker.path).suffix.lower() for marker in markers if marker.path)
    tools = _TOOLS.get(suffixes.most_common(1)[0][0], {}) if suffixes else {}
    tool = _ANY_LANGUAGE.get(stock_request.tool) or tools.get(stock_request.tool)
    tool = tool or ("a formatter" if stock_request.tool == "formatter" else "a linter")
    return f"Running {tool} in CI would {stock_request.job} more reliably than a written rule."
