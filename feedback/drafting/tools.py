"""The formatter or linter that would make a written rule needless."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from feedback.drafting.commonplaces import Commonplace
from feedback.remarks import Remark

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


def tooling(commonplace: Commonplace | None, remarks: Sequence[Remark]) -> str:
    if not commonplace or not commonplace.tool:
        return ""
    suffixes = Counter(PurePosixPath(remark.path).suffix.lower() for remark in remarks if remark.path)
    tools = _TOOLS.get(suffixes.most_common(1)[0][0], {}) if suffixes else {}
    tool = _ANY_LANGUAGE.get(commonplace.tool) or tools.get(commonplace.tool)
    tool = tool or ("a formatter" if commonplace.tool == "formatter" else "a linter")
    return f"Running {tool} in CI would {commonplace.job} more reliably than a written rule."
