# For each entry, comments that make its request and near misses that do not. Made up and labelled by a model.
final-newline:
  asks: [no newline at end of file, EOF newline]
trailing-whitespace:
  asks: [trailing spaces]
  misses: [the parser trims leading and trailing spaces]
unused-imports:
  asks: [this import is never used, this import isn't needed]
wildcard-imports:
  asks: [no wildcard imports please]
imports-at-the-top:
  asks: [move the import to the top, avoid inline imports]
import-order:
  asks: [sort the imports]
absolute-imports:
  asks: [prefer absolute imports]
type-imports:
  asks: [could be `import type`]
qualified-names:
  asks: [avoid fully qualified names]
circular-imports:
  asks: [this introduces a circular import]
forward-declarations:
  asks: ['a header is overkill, just forward declare it']
using-namespace:
  asks: [avoid `using namespace std`]
direct-includes:
  asks: [missing include]
alphabetical-order:
  asks: [keep the list alphabetical]
spelling:
  asks: ['nit: typo']
  misses: [an enum would prevent typos]
grammar:
  asks: [small grammar fix]
full-sentences:
  asks: [end the line with a full stop]
no-closing-period:
  asks: [drop the trailing period]
sentence-case:
  asks: [headings use sentence case]
capital-letters:
  asks: [this should be capitalized]
lower-case-errors:
  asks: [error strings should be lowercase]
code-markup:
  asks: [put the flag in backticks]
code-block-language:
  asks: [add a language to the code block]
active-voice:
  asks: [rewrite in the active voice]
broken-links:
  asks: [the link is dead]
relative-links:
  asks: [use a relative link]
formatter:
  asks: [please run prettier]
  misses: [bump the version of shfmt, it crashes when running prettier]
quotes:
  asks: [use double quotes]
tabs-or-spaces:
  asks: ['tabs, not spaces']
column-limit:
  asks: [wrap at 80 columns]
indentation:
  asks: [odd indentation]
long-lines:
  asks: [this line is a bit too long]
stray-whitespace:
  asks: [stray whitespace]
spacing:
  asks: [space after the colon]
  misses: [the spacing prop is a number, the parser fails on a space after the flag]
trailing-commas:
  asks: [add a trailing comma]
extra-blank-lines:
  asks: [superfluous blank line]
separating-blank-lines:
  asks: [add a blank line between the methods]
semicolons:
  asks: [stray semicolon]
redundant-parentheses:
  asks: [the parens aren't needed]
braces:
  asks: ['why not add braces?']
regression-tests:
  asks: ['regression test?']
  misses: [I tagged the slow regression test]
sleeping-tests:
  asks: [the sleep makes it flaky, poll for it rather than sleeping]
test-failures:
  asks: [a failure would be hard to diagnose]
specific-assertions:
  asks: [use assertEqual here]
  misses: [consider asserting earlier]
weak-tests:
  asks: [this test would pass even with the bug]
parametrised-tests:
  asks: ['could these be table-driven?']
test-fixtures:
  asks: [move this into a fixture]
network-in-tests:
  asks: [tests shouldn't hit the network]
needless-mocks:
  asks: [use the real class instead of a mock]
test-names:
  asks: [the test name doesn't match what it does]
test-location:
  asks: [this test belongs in the parser suite]
separate-tests:
  asks: [split this into two tests]
duplicate-tests:
  asks: [that's already covered by the login test]
focused-tests:
  asks: [stray `it.only`]
skipped-tests:
  asks: ['why is this test skipped?']
implementation-tests:
  asks: [we shouldn't test private methods]
test-cleanup:
  asks: [restore the variable after the test]
failure-tests:
  asks: [also test the failure case]
edge-case-tests:
  asks: [a few tests for the corner cases would help]
end-to-end-tests:
  asks: [please add an integration test]
tests:
  asks: ['can we have a test for refunds?', I don't see any tests, 'is this branch tested?']
  misses: [added tests for it, no need to add a test for this, add a test helper]
secrets-in-logs:
  asks: [don't log the access token]
secrets:
  asks: [hard-coded password]
sql-injection:
  asks: [open to SQL injection]
  misses: [use dependency injection]
shell-injection:
  asks: [avoid shell=True]
  misses: [there is no command injection here]
html-escaping:
  asks: [this is open to XSS]
path-traversal:
  asks: [allows path traversal]
eval:
  asks: [never use eval on this]
permission-checks:
  asks: [missing permission check]
least-privilege:
  asks: [this role is too permissive]
secure-randomness:
  asks: [Math.random isn't cryptographically secure]
constant-time:
  asks: [needs a constant-time comparison]
certificate-checks:
  asks: [don't disable TLS verification]
input-validation:
  asks: [validate the input first]
broad-exceptions:
  asks: [bare except, catching Exception is too broad]
narrow-try:
  asks: [move the parsing out of the try]
specific-error-types:
  asks: [throw a more specific exception]
swallowed-errors:
  asks: [this swallows the error, empty catch block]
log-errors:
  asks: ['can we at least log the exception?']
raise-errors:
  asks: [throw an error instead of returning null]
  misses: [it used to fail fast]
error-context:
  asks: [wrap the error]
error-identity:
  asks: [use errors.Is here]
unchecked-errors:
  asks: [unchecked error, the return value isn't checked]
error-messages:
  asks: [give a clearer error message, mention the path in the error message]
force-unwrap:
  asks: [avoid force unwrapping]
expect-over-unwrap:
  asks: [use expect instead of unwrap]
panics:
  asks: [avoid `unwrap()`]
asserts-for-validation:
  asks: [raise ValueError rather than assert]
needless-null-checks:
  asks: [this nil check seems unnecessary]
  misses: [this assumes the id is never null]
none-identity:
  asks: [use `is not None`]
optional-chaining:
  asks: [optional chaining would do]
nullish-coalescing:
  asks: ['prefer ?? here']
null-checks:
  asks: ['nil check?', 'what if `user` is null?']
  misses: [the null check is redundant, the null check runs after the parse]
bounds:
  asks: [this will crash on an empty list]
division-by-zero:
  asks: [possible divide by zero]
integer-overflow:
  asks: ['can this overflow?']
float-equality:
  asks: [comparing floats with == is fragile]
time-zones:
  asks: [use UTC here]
context-managers:
  asks: [use try-with-resources]
deferred-cleanup:
  asks: [do this in a finally block]
listeners:
  asks: [the subscription is never cancelled, remove the listener on unmount]
leaks:
  asks: [connection leak, the stream is never closed]
smart-pointers:
  asks: ['prefer std::unique_ptr']
weak-self:
  asks: ['needs [weak self]']
races:
  asks: ['is this thread-safe?']
  misses: [there's no data race here, fixed the race condition]
missing-await:
  asks: [this call is never awaited]
  misses: [don't add await]
needless-async:
  asks: [it doesn't need to be async]
async-await:
  asks: [prefer async/await]
parallel-calls:
  asks: [these could run in parallel]
blocking-calls:
  asks: [this blocks the event loop]
timeouts:
  asks: [this request could hang forever]
  misses: [no need to add a timeout]
cancellation:
  asks: [pass the cancellation token]
backoff:
  asks: [retry with exponential backoff]
queries-in-loops:
  asks: [N+1 query, that is one query per order]
bulk-operations:
  asks: [use a bulk insert]
database-indexes:
  asks: ['do we have an index on that column?']
transactions:
  asks: [wrap both updates in a transaction]
  misses: [no need to wrap it in a transaction]
missing-migrations:
  asks: [this needs a migration]
applied-migrations:
  asks: [never edit an old migration]
select-star:
  asks: [avoid SELECT *]
filter-in-database:
  asks: [do the filtering in SQL]
pagination:
  asks: [we should paginate this]
streaming:
  asks: [this reads the whole upload into memory]
const-references:
  asks: [take it by const ref]
moves:
  asks: ['could use std::move']
copies:
  asks: [needless clone]
  misses: [no need to copy-paste it]
borrowed-parameters:
  asks: [take `&str` here]
sets-for-lookup:
  asks: [use a set instead of a list]
quadratic:
  asks: [this loop is quadratic]
preallocation:
  asks: [we can preallocate the slice]
string-builders:
  asks: [use a StringBuilder]
compiled-patterns:
  asks: [the regex is compiled on every call]
loop-invariants:
  asks: [hoist this out of the loop]
repeated-calls:
  asks: [no need to compute it twice]
cheap-checks-first:
  asks: [do the cheaper check first]
lazy-initialisation:
  asks: [load the model lazily]
deterministic-order:
  asks: [sort the keys so the file is deterministic]
benchmarks:
  asks: ['do you have benchmarks for this?']
hook-dependencies:
  asks: [add `page` to the dependency array]
needless-memoisation:
  asks: [no need for useMemo]
memoisation:
  asks: [wrap the handler in useCallback]
needless-effects:
  asks: [you don't need a useEffect for this]
list-keys:
  asks: [avoid the index as a key]
inline-styles:
  asks: [no inline styles please]
important:
  asks: ['can we avoid !important?']
theme-values:
  asks: [use a design token]
alt-text:
  asks: [missing alt text]
accessible-names:
  asks: [the icon needs an aria-label]
semantic-html:
  asks: [use a button instead of a div]
translation:
  asks: [the label must be translated]
status-codes:
  asks: [this should return a 404]
shell-quoting:
  asks: [quote the variable]
shell-strict-mode:
  asks: [add `set -euo pipefail`]
pinned-actions:
  asks: [pin the action to a commit SHA]
pinned-versions:
  asks: [please pin the image]
  misses: [it reads the old value instead of the latest state, we shouldn't pin the version]
lock-files:
  asks: [please revert the lockfile]
dev-dependencies:
  asks: [should be a dev dependency]
new-dependencies:
  asks: ['do we really need another dependency?']
root-containers:
  asks: [don't run the container as root]
variable-descriptions:
  asks: [add a description to this variable]
committed-artefacts:
  asks: [this file shouldn't be committed]
local-paths:
  asks: [hardcoded path]
path-joining:
  asks: [use filepath.Join]
pathlib:
  asks: [prefer pathlib]
portability:
  asks: ['will it work on Windows?']
minimum-version:
  asks: [that's only available in Python 3.12]
obsolete-compatibility:
  asks: [we no longer support that release]
deprecation-first:
  asks: [deprecate it first]
deprecated-interfaces:
  asks: ['that method is deprecated, use the new one']
breaking-changes:
  asks: ['isn''t this a breaking change?']
  misses: [this should not be considered a breaking change, we tag a release when there's a breaking change]
feature-flags:
  asks: ['can we put it behind a feature flag?']
logging:
  asks: [use the logger instead of print]
log-levels:
  asks: [this will spam the logs]
structured-logging:
  asks: [avoid f-strings in logging calls]
strict-equality:
  asks: [use === please]
no-var:
  asks: [use let instead of var]
constexpr:
  asks: [could be constexpr]
const:
  asks: [make it const]
  misses: [this can never be const]
final:
  asks: [can be final]
readonly:
  asks: [the field can be readonly]
static-methods:
  asks: [this can be static]
override:
  asks: [missing @Override]
explicit-constructors:
  asks: [the constructor should be explicit]
nullptr:
  asks: [use nullptr]
named-casts:
  asks: [no C-style casts]
casts:
  asks: ['is this cast needed?']
  misses: [the broadcast is needed]
any-type:
  asks: [avoid `any`, 'can we avoid `as any`?']
inferred-types:
  asks: [the type can be inferred]
type-annotations:
  asks: [add type hints, missing return type]
suppressed-warnings:
  asks: ['why the ts-ignore?']
compiler-warnings:
  asks: [this triggers a compiler warning]
enums:
  asks: ['should these be an enum?']
  misses: [don't use an enum here]
exhaustive-matches:
  asks: [make the match exhaustive]
default-case:
  asks: [add a default case]
nested-ternaries:
  asks: [nested ternaries hurt my eyes]
ternaries:
  asks: [could be a ternary]
switches:
  asks: [this could be a switch]
boolean-comparisons:
  asks: [no need to compare with true]
merged-conditions:
  asks: [combine these two ifs]
negations:
  asks: [that's a double negative]
else-after-return:
  asks: [no else after a return, drop the else]
early-return:
  asks: ['Shouldn''t we return early?']
explicit-return:
  asks: [needs an explicit return]
  misses: [give it an explicit return type]
comprehensions:
  asks: ['a job for map? use a list comprehension']
  misses: [avoid using a list comprehension]
element-loops:
  asks: [use a range-based for]
destructuring:
  asks: [we can destructure the props]
empty-checks:
  asks: [use isEmpty()]
f-strings:
  asks: [prefer an f-string]
template-literals:
  asks: [use a template literal]
mutable-defaults:
  asks: [mutable default argument]
initialisation:
  asks: ['`count` is left uninitialized']
shadowing:
  asks: [this shadows the builtin]
variable-scope:
  asks: [move it closer to where it's used]
keyword-arguments:
  asks: [use named arguments]
flag-arguments:
  asks: [avoid boolean parameters]
many-parameters:
  asks: [too many arguments]
narrow-parameters:
  asks: [pass the id rather than the whole user]
mutated-arguments:
  asks: [this mutates the input]
global-state:
  asks: [let's not add global state]
layering:
  asks: [this logic belongs in the service]
visibility:
  asks: [does not need to be public, 'does it need to be public?']
  misses: [this can't be private]
commented-out-code:
  asks: [commented-out block]
  misses: [the flag is commented out by default in the sample]
debugging-output:
  asks: [leftover debug line, remove the print statement]
todos:
  asks: ['is there a ticket for this TODO?']
leftover-todos:
  asks: ['is the TODO still relevant?']
stale-comments:
  asks: [stale comment]
  misses: [my earlier comment still applies]
obvious-comments:
  asks: [the comment just repeats the name, that comment doesn't add anything]
documented-parameters:
  asks: [document the new parameter]
documentation-comments:
  asks: [missing Javadoc]
source-links:
  asks: [please link to the upstream issue]
explaining-comments:
  asks: [worth a short comment, a comment would help here]
  misses: [see my comment above, no need to add a comment, added a comment explaining it]
usage-examples:
  asks: [an example would be useful]
changelog:
  asks: [this deserves a changelog entry]
  misses: [doesn't need a changelog entry]
documentation:
  asks: [also update the README, this needs to be documented]
licence-header:
  asks: [missing licence header]
copyright-year:
  asks: [wrong copyright year]
generated-files:
  asks: [this file is auto-generated]
squash:
  asks: [squash before merging]
sign-off:
  asks: [the DCO check fails]
rebase:
  asks: [needs a rebase]
commit-messages:
  asks: [please reword the commit message]
atomic-commits:
  asks: [this should be its own commit]
pr-description:
  asks: [update the PR description]
screenshots:
  asks: [attach a screenshot]
formatting-churn:
  asks: [please revert the whitespace changes]
unrelated-changes:
  asks: [seems unrelated]
  misses: ['unrelated to this PR, but the cache is slow', it breaks on an unrelated table]
boolean-names:
  asks: [booleans should start with is]
units-in-names:
  asks: [include the unit in the name]
abbreviations:
  asks: [avoid abbreviations]
name-prefixes:
  asks: [please prefix it like the others]
naming-convention:
  asks: [breaks our naming convention, should be snake_case]
  misses: ['happy with this naming convention?']
consistent-terms:
  asks: [inconsistent terminology]
descriptive-names:
  asks: [pick a clearer name, the naming is a bit vague]
existing-constants:
  asks: [we have a constant for that]
magic-values:
  asks: [magic number, 'could this be a constant?']
  misses: [use a constant-time algorithm]
configurable:
  asks: ['can we make the port configurable?']
standard-library:
  asks: [the stdlib has this]
existing-helper:
  asks: [we already have a helper]
long-functions:
  asks: [this method is getting too long]
large-files:
  asks: [move the class to its own file]
duplication:
  asks: [looks like copy-paste, the two branches are nearly identical]
  misses: [the list may hold duplicates, this leads to data duplication, users can copy-paste the command]
extract-function:
  asks: [extract this into a separate function]
  misses: [I moved it into a helper]
inlining:
  asks: [could be inlined]
  misses: [we can inline styles in emails, 'it''s only used once, so generalise it']
named-values:
  asks: [extract the condition into a variable]
over-engineering:
  asks: [feels over-engineered]
  misses: [five replicas is overkill]
redundant-defaults:
  asks: [that's already the default]
unused-code:
  asks: ['dead code?', 'nothing, it''s never called']
  misses: [I'm not used to this style, it costs memory even when not used, removed unused helpers]
needless-code:
  asks: ['do we still need this?']
