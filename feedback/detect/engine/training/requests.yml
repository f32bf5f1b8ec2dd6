# Common review requests, each in several wordings. Made up and labelled by a model.
remove unused code:
- This import is unused.
- Nothing calls this function any more, so it can go.
- Dead code, please delete.
- This variable is never read.
- Is this parameter still used anywhere?
- Looks like a leftover from an earlier version.
- Unused?
- This helper is no longer used after your change, drop it.
- We assign this but never use it.
- Please clean up the unused arguments.
- This branch is unreachable now and can be removed.
- I can't find any callers of this method.
remove debug output:
- Leftover debug print.
- Please remove the console.log before merging.
- Did you mean to leave this debugging statement in?
- Drop the println, it was only for debugging.
- Stray breakpoint here.
- This debug output shouldn't be committed.
- Take out the temporary logging you added while debugging.
- Debug leftovers?
remove commented-out code:
- Please delete the commented-out code.
- Don't comment it out, remove it; git has the history.
- Why keep these lines commented out?
- We don't check in disabled code.
- Either restore this commented block or drop it.
- Commented out code should go.
keep unrelated changes out:
- This change is unrelated to the PR.
- Please move this to a separate pull request.
- Unrelated change, please revert.
- Was this file changed by accident?
- This looks like an unintended edit.
- Let's not reformat lines that you don't otherwise touch.
- That's out of scope here, could you send it as its own PR?
- Please keep the diff focused and avoid needless churn.
- Why is this in the diff? It has nothing to do with the fix.
- Drive-by refactoring makes this harder to review, split it off.
- Accidental change?
- Unnecessary whitespace changes, please undo them.
add tests:
- Please add a test for this.
- This needs test coverage.
- Is this new branch covered by any test?
- Could you add a regression test that fails without the fix?
- We should also test the failure case.
- Missing unit tests for the new function.
- It would be good to have a test case for empty input too.
- Can we exercise this code path in the test suite?
- I don't see any tests for the edge cases.
- Worth testing the other variants as well.
- No test checks this behaviour yet.
- Do we have tests for this?
assert on results in tests:
- This test doesn't assert anything.
- Check the returned value, not just that it doesn't throw.
- The test would pass even if the feature were broken.
- Please verify the actual result in the test.
- Assert on the contents rather than only the length.
- This only shows that it runs; we should check that the output is right.
- Make the assertion stricter.
make test failures informative:
- Use assertEqual so that a failure shows both values.
- Add a message to the assertion, otherwise a failure tells us nothing.
- assertTrue(a == b) hides the values when it fails.
- Prefer the specific matcher, it gives better failure output.
- If this test fails we won't see what the actual value was.
- Include the actual result in the assert message.
no sleeps in tests:
- Don't sleep in tests, wait for the condition.
- This fixed delay will make the test flaky.
- Can we poll instead of using a hard-coded timeout in the test?
- Use fake timers rather than really waiting.
- time.sleep makes the suite slow and unreliable.
- waitForTimeout is flaky, wait for the element.
parametrize tests:
- These tests differ only in input, parametrize them.
- Could this be a table-driven test?
- Use test.each instead of repeating the test body.
- Fold these near-identical test cases into one parameterized test.
- A table of cases would be shorter than five test functions.
reuse test fixtures:
- Use the existing fixture for this setup.
- Move the repeated test setup into beforeEach.
- We have a factory for building these objects in tests.
- Please use the shared test helper instead of constructing it by hand.
- This setup belongs in a fixture.
mock external services in tests:
- Tests must not hit the real network.
- Please mock the HTTP call here.
- Stub the external API so that the test runs offline.
- This test talks to the live service, use a fake.
- Unit tests shouldn't depend on a real third-party server.
name tests clearly:
- The test name should say what it checks.
- test_2 isn't a helpful name for a test.
- Please rename the test after the behaviour that it verifies.
- Give this test case a descriptive title.
- The name of this test doesn't match what it tests.
put tests in the right file:
- This test belongs in the existing test file.
- No need for a new test module, add it next to the related tests.
- Please move these tests to the suite for that component.
- Can this case go with the other tests of this feature?
do not skip tests:
- Don't skip this test, fix it.
- Why is this test disabled?
- Remove the .only before merging.
- Please re-enable the ignored test.
- We shouldn't mark failing tests as skipped.
explain why in a comment:
- Please add a comment explaining why this is needed.
- This deserves a comment.
- It's not obvious why we do this, can you note the reason in the code?
- Worth a short comment on this workaround.
- Could you put that explanation into a code comment?
- A future reader will wonder about this special case, so document why.
- Needs a comment.
- Maybe leave a note here saying why the order matters.
- I'd add a line of explanation, this is surprising.
- Can you mention in a comment what this is for?
drop redundant comments:
- This comment just repeats the code.
- The comment is redundant, the name says it all.
- No need for this comment.
- The code is self-explanatory, drop the comment.
- These comments don't add anything.
- Please remove comments that state the obvious.
- I don't think this comment is useful.
- Comments should say why, not what.
update stale comments:
- This comment is now out of date.
- Please update the comment above to match the change.
- The docstring no longer describes what the function does.
- Stale comment.
- The comment still mentions the old behaviour.
- Is this comment still true?
- That comment is wrong now and needs adapting.
- The comment doesn't apply any more after this change.
document functions:
- Please add a docstring.
- Public functions need a doc comment.
- Missing JSDoc for this method.
- Could you document the parameters and the return value?
- Add Javadoc to the new class.
- Exported types should have a godoc comment.
- This new method is undocumented.
- Describe in the docstring what this helper takes and returns.
update user documentation:
- Please document this option in the README.
- The docs need updating for this feature.
- Can you add this to the user guide?
- Users won't discover this unless it's documented.
- This new setting should be mentioned in the documentation.
- Add a section to the manual on how to use it.
- Is this behaviour described in the docs anywhere?
add a usage example:
- Could you add an example to the docs?
- A short usage example would help here.
- Show sample input and output.
- Please include a code snippet that demonstrates it.
- An example would make this clearer.
link to the source:
- Please link to the upstream issue here.
- Add a link to the spec that this follows.
- Can you reference the official documentation?
- Include the URL of the bug that this works around.
- A link to where this comes from would help.
add a changelog entry:
- Please add a changelog entry.
- This needs a release note.
- Don't forget to update CHANGELOG.md.
- Missing changeset.
- User-facing changes should be listed in the release notes.
- Could you add a news fragment for this?
- Mention this in the change log.
track todos:
- Please link this TODO to an issue.
- Don't leave a TODO without a ticket.
- Can you file an issue for this FIXME?
- Resolve the TODO or track it.
- Every TODO needs an owner.
write full sentences:
- Missing full stop at the end of the sentence.
- Start the comment with a capital letter and end it with a period.
- Please write complete sentences with punctuation.
- Add a trailing period.
- Sentences in docs should be capitalised and punctuated.
use descriptive names:
- Please use a more descriptive name.
- Avoid single-letter variable names.
- Spell out the abbreviation.
- '`data` is too generic, name it after what it holds.'
- What does `tmp` stand for? A clearer name would help.
- This name doesn't tell me what the value is.
- Can we find a more meaningful variable name?
- Let's not abbreviate, it's hard to read.
- The name is misleading, rename it to say what it does.
follow the naming convention:
- Use camelCase for variables.
- This should be snake_case.
- Please follow our naming convention.
- Constants are UPPER_CASE here.
- Class names should be PascalCase.
- The casing of this identifier doesn't match the style guide.
- 'Naming style: lower case with underscores.'
prefix names:
- This name needs the usual prefix.
- Please prefix it to avoid name collisions.
- All of these should start with the same prefix.
- Namespace the identifier so that it can't clash.
- Add our prefix to the name, like the others.
name booleans as predicates:
- Booleans should start with is or has.
- Name this flag so that it reads as a yes/no question.
- The name sounds like a boolean but it isn't one.
- Call it `isEnabled`, since it returns true or false.
- A predicate should be named like one.
avoid negations:
- Double negatives are hard to read.
- Can we phrase this condition positively?
- Invert the flag so that we don't need `not disabled`.
- Swap the branches and drop the negation.
- Negated names are confusing, use the positive form.
use consistent terms:
- Please use the same term everywhere.
- We call this a workspace elsewhere, keep the terminology consistent.
- Don't mix two words for the same concept.
- The wording should match what the rest of the product calls it.
no magic values:
- Please extract this magic number into a named constant.
- What does 86400 mean? Give it a name.
- Don't hardcode this string in several places, define a constant.
- Use the existing constant instead of the literal.
- Where does this number come from? It should be a constant.
- Avoid magic values.
- These repeated literals should be constants.
- Hard-coded value; a named const would be clearer.
use enums:
- Use an enum instead of raw strings.
- These states should be an enum.
- An enum would be safer than integer codes.
- Prefer a union of literals or an enum over a plain string.
- Stringly typed; please model it as an enum.
make it configurable:
- This should be configurable rather than hardcoded.
- Read the URL from the settings.
- Please move this value to an environment variable.
- Don't hardcode the host, take it from config.
- The limit belongs in the configuration file.
no machine-specific paths:
- Don't hardcode an absolute path.
- This path only exists on your machine.
- Avoid assuming where it is installed.
- Build the path relative to the project instead of hard-coding it.
- /home/me won't work for anyone else.
work on every platform:
- Will this work on Windows?
- Path separators differ between platforms.
- This isn't portable to macOS.
- Use a cross-platform way to join paths.
- This assumes a Unix shell and breaks on other operating systems.
remove duplication:
- This duplicates the code above, extract a helper.
- Copy-pasted logic; can we share it?
- The same block appears three times, factor it out into a function.
- Please DRY this up.
- There's a lot of repetition here.
- These two methods are nearly identical and could be merged.
- Let's avoid the code duplication.
- Could the common part move into a shared function?
- Same logic as in the other file, we shouldn't maintain two copies.
- This is repeated often enough to deserve a helper.
reuse existing helpers:
- We already have a helper for this.
- There's an existing utility that does exactly that.
- Please reuse the function in utils instead of reimplementing it.
- Isn't this what our existing method does?
- No need to write your own, use the one we have.
- This reinvents something that is already in the code base.
- Can't you just call the existing function?
- Have a look at the shared helpers, one of them covers this.
use the standard library:
- The standard library has a function for this.
- Use the built-in instead of rolling your own.
- No need to hand-roll this, the language provides it.
- There's a builtin that does the same.
- Prefer the stdlib implementation.
- The framework already offers this out of the box.
split long functions:
- This function is too long, please split it up.
- It does several things at once; break it into smaller functions.
- Could you extract this block into its own method?
- This method is getting hard to follow, pull out some steps.
- One function, one responsibility.
- The class is too big and should be divided.
inline single-use values:
- This variable is only used once, inline it.
- No need for a separate variable here.
- Just return the expression directly.
- This one-line wrapper adds nothing and can be inlined.
- The temporary is unnecessary.
- Why the extra indirection? Put the value where it's used.
- Could be inlined.
name intermediate values:
- This expression is hard to read, split it with a named variable.
- Please pull the condition out into a well-named local.
- Too much going on in one line, use intermediate variables.
- Assign the parts to variables first for readability.
- Break up this long condition.
avoid repeated lookups:
- Store this in a local variable instead of looking it up repeatedly.
- We call the getter three times, call it once.
- Compute it once and reuse the result.
- No need to evaluate this twice.
- Keep the value in a variable rather than fetching it again.
hoist out of loops:
- Move this out of the loop, it doesn't change.
- This is rebuilt on every call, make it a module-level constant.
- Compile the regex once rather than on each iteration.
- Loop-invariant work should be hoisted.
- Create this once up front instead of each time.
return early:
- Use an early return to reduce nesting.
- A guard clause would flatten this.
- Invert the condition and bail out first.
- Too deeply nested; return early.
- Handle the simple case first and `continue`, which saves a level of indentation.
- No need for else after return.
- Exit early here instead of wrapping everything in an if.
return explicitly:
- Return a value on every path.
- Please make the `return None` explicit.
- This falls off the end without returning anything.
- Inconsistent return statements.
- Missing return in this branch.
order checks by cost:
- Do the cheap check first.
- Reorder the conditions so that the expensive call is short-circuited.
- Test the faster condition before the slow one.
- Swap these so we usually skip the costly lookup.
simplify boolean expressions:
- No need to compare with true.
- Just return the condition instead of if/else with true and false.
- This boolean expression can be simplified.
- These nested ifs can be combined into one condition.
- The ternary is redundant, it's already a bool.
no nested ternaries:
- Nested ternaries are hard to read.
- Please use if/else instead of chaining conditional expressions.
- Avoid the ternary inside a ternary.
- 'This chain of ?: should be a switch.'
handle every case:
- The switch should be exhaustive.
- Drop the default so the compiler warns about new enum values.
- What about the other enum variants? Handle all cases.
- Avoid the wildcard arm in this match.
- Missing case in the switch.
avoid flag arguments:
- Boolean parameters make the call hard to read; use two functions.
- Don't add a flag to this function for one caller.
- This extra option changes what the function does entirely, split it instead.
- I'd rather not add another mode argument.
- Let the caller handle that special case rather than passing a flag.
name arguments at the call:
- Pass this as a keyword argument.
- What does `true` mean at this call site? Name it.
- Use named arguments for the literals.
- Positional booleans are unreadable, label them.
- Make these parameters keyword-only.
pass only what is needed:
- Pass just the id, not the whole object.
- This function only needs one field, so don't hand it the entire context.
- Narrow the parameter to what is really used.
- Why take the full request if we only read one value?
too many parameters:
- Too many parameters, group them in an options object.
- Use a struct for these arguments.
- This long argument list should be a config type.
- Bundle these into a dataclass.
put logic where it belongs:
- This logic belongs in the service layer, not the controller.
- Keep business logic out of the view.
- The handler shouldn't query the database directly, go through the repository.
- This breaks the layering; the UI must not reach into internals.
- Move this into the model.
- This module shouldn't know about that one.
use polymorphism:
- Make this a method on the class instead of checking the type here.
- Let subclasses override it rather than special-casing.
- This isinstance chain calls for polymorphism.
- Generic code shouldn't special-case one type.
- Each type should implement this itself.
keep internals private:
- This doesn't need to be public.
- Make this helper private.
- Don't export it if it's only used in this file.
- Let's not grow the public API for this.
- Reduce the visibility, it's an implementation detail.
- Can be file-local.
- Should be unexported.
keep backward compatibility:
- This is a breaking change for existing users.
- We can't remove a public function without deprecating it first.
- Keep the old name working as an alias.
- Please preserve backwards compatibility.
- Renaming this will break downstream callers.
- Add a deprecation warning rather than dropping it.
avoid deprecated interfaces:
- This API is deprecated, use its replacement.
- Please don't use the legacy function in new code.
- That's the old way, we're migrating off it.
- Deprecated; switch to the new one.
- This method is going away in the next release.
support the minimum version:
- This isn't available in the oldest version that we support.
- That function was only added in a later release, so it needs a version check.
- We still support older versions, where this syntax fails.
- Does this work on our minimum supported version?
- Too new for us, please guard it or add a fallback.
drop obsolete compatibility:
- We no longer support that version, so drop the fallback.
- This compatibility shim isn't needed any more.
- No need for the polyfill now that we require a newer runtime.
- That workaround was for old versions and can go.
- Legacy idiom from a version we've dropped.
avoid global state:
- Please avoid global mutable state.
- Inject this dependency instead of using a singleton.
- Pass it in through the constructor rather than reaching for a global.
- Module-level state makes this hard to test.
no work at import time:
- Don't run this at import time.
- This is evaluated when the module loads; do it lazily.
- Defer this until it's actually needed.
- Avoid side effects on load.
- Initialise it on first use instead of at startup.
avoid side effects:
- A getter shouldn't modify state.
- Don't mutate the argument, return a copy.
- This side effect is surprising in a function that looks like a query.
- Keep this function pure.
- Modifying the input in place will surprise callers.
avoid over-engineering:
- This seems over-engineered for what we need.
- YAGNI, let's not add the option until someone asks.
- Do we need this abstraction? Keep it simple.
- I'd rather not add more knobs.
- Too much machinery for a single use.
avoid new dependencies:
- Do we really need a new dependency for this?
- Let's not pull in a whole library for one function.
- Please avoid adding this package.
- This should be a dev dependency at most.
pin versions:
- Please pin the version.
- Don't use latest, pin to an exact release.
- Pin the action to a commit SHA.
- Unpinned dependencies make builds irreproducible.
- Lock this image to a specific tag.
do not edit generated files:
- This file is generated, don't edit it by hand.
- Change the source and regenerate instead.
- Your edit will be overwritten by the generator.
- Please don't commit generated output.
- Auto-generated; revert and modify the template.
- Build artifacts shouldn't be checked in.
check for null:
- This can be null here.
- Please add a nil check before dereferencing.
- What happens if it's undefined?
- Guard against None.
- Possible null pointer dereference.
- This will crash when the lookup returns nothing.
- Use optional chaining, the value may be missing.
- Check that the pointer is valid first.
compare with none explicitly:
- Use `is None` rather than `== None`.
- Test `is not None`, since zero and empty are falsy too.
- Don't rely on truthiness here, compare with null explicitly.
- An empty string would be treated as missing by this check.
use strict equality:
- Use === instead of ==.
- Please use strict equality.
- Loose comparison coerces types, use !==.
- Triple equals here.
check errors:
- The return value isn't checked.
- This call can fail, please handle the error.
- Missing error handling.
- Don't ignore the returned err.
- We need to check for failure before using the result.
- What if this fails? The error should be propagated.
- Needs an error check.
- Unchecked result.
do not swallow errors:
- Don't swallow the exception silently.
- An empty catch block hides failures.
- This should raise an error instead of just warning.
- Fail loudly rather than returning a default.
- At least log the error before carrying on.
- Silently ignoring this will make it hard to debug.
- Please rethrow it.
catch specific exceptions:
- Catch a specific exception, not everything.
- Bare except is too broad.
- Narrow this try block to the call that can throw.
- Catching Exception will hide real bugs.
- Which error do you expect? Only catch that one.
wrap errors with context:
- Wrap the error with context.
- Use %w so that the cause is kept.
- Please chain the original exception.
- Returning the bare err loses where it came from.
- Raise from the original error to keep the traceback.
write helpful error messages:
- The error message should say what went wrong.
- Include the offending value in the message.
- Can we make this error more helpful to the user?
- '"Invalid input" isn''t actionable; say what was expected.'
- Please mention the file name in the error text.
do not panic:
- Don't unwrap here, return the error.
- Avoid panicking in library code.
- Use ? instead of unwrap().
- This expect will crash the process on bad input.
- No force unwrapping please.
validate input:
- Please validate this input.
- We can't trust what the client sends, check it first.
- Reject negative or out-of-range values.
- Missing validation of the request body.
- Sanitize the user-supplied value.
check bounds:
- This will fail on an empty list.
- Check the length before indexing.
- Possible index out of range.
- Off-by-one at the end of the array.
- Make sure there is a first element before taking it.
release resources:
- This leaks the file handle.
- Use a context manager so that it's always closed.
- Please free this on the error path too.
- 'Memory leak: it''s never released.'
- Add a defer to close the response body.
- Clean up in a finally block.
- The connection isn't closed if this throws.
- We leak it when returning early.
remove listeners:
- Remove the event listener on unmount.
- The subscription is never cancelled.
- Clear the timer in the cleanup function.
- Please unsubscribe when the component is destroyed.
use smart pointers:
- Use unique_ptr instead of raw new and delete.
- Prefer RAII to manual memory management.
- make_unique here please.
- An owning raw pointer should be a smart pointer.
guard shared state:
- This is a race condition.
- Access to this map needs the lock.
- Not thread-safe.
- Two requests could run this concurrently; protect it with a mutex.
- This counter should be atomic.
await promises:
- Missing await.
- This promise is never awaited.
- Floating promise, errors will be lost.
- Please use async/await rather than then chains.
do not block:
- This blocks the event loop.
- Don't do synchronous I/O on the main thread.
- Use the async version of this call.
- Move the slow work to a background job.
- This will freeze the UI.
set timeouts:
- Please set a timeout on this request.
- Without a deadline this call can hang forever.
- Network calls need a timeout.
- What if the server never answers? Bound the wait.
pass the context:
- Pass the caller's context instead of context.Background().
- Thread ctx through so that it can be cancelled.
- This should accept a cancellation token.
- Propagate the abort signal.
avoid queries in loops:
- This is an N+1 query.
- Don't query the database inside the loop, fetch them all at once.
- Use select_related or prefetch here.
- Batch these requests.
- One query per row won't scale; use a bulk operation.
- Eager load the association.
add an index:
- This column needs an index.
- The query will do a full table scan.
- Please add a database index for this lookup.
- Is there an index on the field that we filter by?
use transactions:
- Wrap these writes in a transaction.
- If the second update fails we're left half done; make it atomic.
- These statements must commit together.
write safe migrations:
- This model change needs a migration.
- The migration must be reversible.
- Don't edit an applied migration, add a new one.
- This migration will lock the table.
paginate:
- This loads every row into memory, please paginate.
- Add a limit to the query.
- Unbounded result set.
- Stream it instead of reading it all at once.
avoid copies:
- Pass by const reference to avoid the copy.
- Unnecessary clone.
- Take a reference here rather than a value.
- This copies the whole vector.
- Borrow it instead of allocating.
- Could be moved instead of copied.
use the right collection:
- Use a set for membership tests.
- A map lookup would avoid this linear search.
- This nested loop is quadratic.
- A dict would be faster than scanning the list each time.
preallocate:
- Preallocate the slice, we know its size.
- Reserve the capacity up front.
- Use a string builder instead of concatenating in the loop.
keep output deterministic:
- Sort these so that the output is deterministic.
- Iteration order of a set isn't stable.
- The result should be reproducible between runs.
- Map order is random, which will make this flaky.
prefer immutability:
- This can be const.
- Use const instead of let, it's never reassigned.
- Make the field final.
- Mark this method const.
- Could be readonly.
- Prefer val over var.
- It doesn't need to be mutable.
initialise variables:
- This member is left uninitialised.
- Give the field a default value.
- Initialise it at the declaration.
- The variable may be undefined if the branch isn't taken.
narrow variable scope:
- Declare the variable where it's first used.
- Move this closer to its use.
- Limit the scope of this variable to the block.
no mutable defaults:
- Mutable default argument.
- Don't use a list as a default value, it's shared between calls.
- Default to None and create the dict inside.
add type annotations:
- Please add type hints.
- Missing return type annotation.
- Annotate the parameters.
- New functions should be typed.
- Can you declare the type explicitly?
avoid any:
- Avoid `any`, use a proper type.
- Can we type this more precisely than any?
- Use unknown and narrow it.
- Please don't fall back to an untyped object.
avoid casts:
- This cast is unnecessary.
- Avoid the type assertion, fix the type instead.
- Use static_cast rather than a C-style cast.
- Casting hides real type errors.
do not silence linters:
- Don't disable the lint rule, fix the warning.
- Why the ts-ignore?
- Please remove the noqa.
- Suppressing this warning hides a real problem.
fix compiler warnings:
- This triggers a compiler warning.
- The build now warns about a signed/unsigned comparison.
- Please keep the code free of warnings.
- Clippy complains about this.
use string interpolation:
- Use an f-string here.
- Template literals are easier to read than concatenation.
- Prefer string interpolation over + and %.
- This could be a format string.
use comprehensions:
- This loop could be a list comprehension.
- Use map and filter instead of pushing in a loop.
- An iterator chain would be more idiomatic.
- Use a range-based for loop instead of indices.
use the logger:
- Use the logger instead of print.
- Please log through our logging framework, not stdout.
- No console output in production code, use the log service.
- Replace System.out with a proper logger.
- Printing bypasses the log configuration.
choose log levels:
- This should be logged at debug level.
- Too noisy for info.
- A warning, not an error, since we recover.
- Lower the log level here.
use structured logging:
- Pass the values as log fields rather than formatting them in.
- Use lazy logging arguments.
- Structured logging please, with key-value pairs.
keep secrets out of logs:
- Don't log the token.
- This writes personal data to the logs.
- Redact the password before logging.
- Sensitive values must not appear in log output.
keep secrets out of code:
- Don't commit API keys.
- Hardcoded password; load it from the secret store.
- Credentials must come from the environment.
- Please remove this token from the source and rotate it.
use query parameters:
- This is open to SQL injection.
- Use a parameterized query.
- Never build SQL by string concatenation.
- Bind the values with placeholders.
- Use a prepared statement rather than interpolating user input.
escape output:
- This is an XSS risk, escape it.
- Don't put user content into innerHTML.
- The value needs HTML escaping.
- Avoid marking untrusted text as safe.
avoid shell injection:
- Don't use shell=True with user input.
- Quote the shell variable.
- Pass the arguments as a list to avoid command injection.
- Avoid eval.
check permissions:
- This endpoint has no permission check.
- Verify that the user is authorised to see this object.
- Anyone can call this; require authentication.
- Scope the query to the current tenant.
use time zones:
- Use timezone-aware datetimes.
- Store timestamps in UTC.
- Naive local time will break across time zones.
- This goes wrong at daylight saving changes.
use exact money types:
- Don't use floats for money.
- Use Decimal for amounts.
- Store the price in integer cents to avoid rounding errors.
translate user text:
- This string needs to be translatable.
- Don't hardcode user-facing text, use i18n.
- Wrap the label in the translation function.
- Please add this message to the locale files.
- User-visible strings must be localised.
make it accessible:
- This button needs an aria-label.
- Add alt text to the image.
- Screen readers can't announce this.
- It must be reachable by keyboard.
- Use a semantic element for accessibility.
use theme values:
- Use the design tokens instead of a hex colour.
- Hardcoded colours break dark mode.
- Take the spacing from the theme.
- Please use the CSS variable.
no inline styles:
- Avoid inline styles, use a class.
- Move this styling to the stylesheet.
- Don't use !important.
list hook dependencies:
- Missing dependency in the useEffect array.
- This hook's deps are incomplete, so the closure goes stale.
- Memoize this callback to avoid re-rendering.
use stable keys:
- Don't use the index as the key.
- List items need a stable key prop.
- Missing key in this map.
use proper status codes:
- This should return 404, not 500.
- Use the right HTTP status code.
- Respond with 400 for invalid requests.
sort imports:
- Please sort the imports.
- Keep the includes in alphabetical order.
- Group standard library imports before third-party ones.
- Import order is off.
import at the top:
- Move this import to the top of the file.
- No imports inside functions, please.
- Why the local import? It can be at module level.
- Imports go at the start of the module.
import what you use:
- Missing import.
- Include the header for what you use rather than relying on a transitive include.
- Avoid wildcard imports, name what you need.
- You need to import this explicitly.
keep lists sorted:
- Please keep this list alphabetical.
- Insert the new entry in sorted order.
- These keys are ordered alphabetically.
run the formatter:
- Please run the formatter.
- Formatting is off here.
- Run prettier on this file.
- This isn't gofmt'd.
- The auto-formatter would change this, please apply it.
- Code style check fails, format the code.
fix indentation:
- Indentation is wrong.
- Use spaces, not tabs.
- This block is indented too far.
- Please align this with the lines above.
- Inconsistent indent.
space around operators:
- Missing space after the comma.
- Add spaces around the operator.
- No space before the parenthesis.
- Spacing nit.
- Extra space here.
no trailing whitespace:
- Trailing whitespace.
- Please strip the spaces at the end of the line.
- Stray whitespace on this blank line.
- There's whitespace at the line end.
separate with blank lines:
- Add a blank line between functions.
- Two empty lines before a top-level definition.
- Remove the extra blank line.
- Too many empty lines here.
end files with a newline:
- Missing newline at end of file.
- Please add a trailing newline.
- No newline at EOF.
- Files should end with a line break.
- The last line needs a line ending.
wrap long lines:
- This line is too long.
- Please wrap at 100 characters.
- Break this over several lines.
- Exceeds the line length limit.
- Long line, could you split it?
use braces:
- Always use braces, even for one-line ifs.
- Add curly brackets around the body.
- Missing braces on this conditional.
use consistent quotes:
- Use single quotes.
- We use double quotes for strings.
- Inconsistent quote style.
add trailing commas:
- Add a trailing comma.
- Missing comma after the last item.
- Trailing commas keep diffs small.
add a licence header:
- Missing licence header.
- New files need the copyright notice.
- Please add the SPDX line at the top.
- Update the year in the copyright header.
mark up code in docs:
- Put identifiers in backticks in the docs.
- Use a code block for this.
- Format it as inline code.
- Add the language to the fenced block.
write good commit messages:
- Please follow our commit message format.
- The commit subject should use the conventional prefix.
- Reword the commit message to say what changed and why.
- The PR title needs to follow the convention.
- Commit titles should be imperative and short.
describe the pull request:
- Please explain the motivation in the PR description.
- The description should say why this change is needed.
- Update the PR description to match what it does now.
- Fill in the pull request template.
keep commits atomic:
- Please squash the fixup commits.
- This change belongs in the previous commit.
- Each commit should build on its own.
- Split the refactoring into a separate commit.
- Clean up the commit history, no merge commits.
sign off commits:
- Please sign off your commits.
- The DCO check needs a Signed-off-by line.
- Commits must be signed.
attach screenshots:
- Please attach before and after screenshots.
- UI changes need a screenshot in the PR.
- Could you add a recording of the new behaviour?
measure performance claims:
- Do you have benchmark numbers for this?
- Please measure it before optimising.
- Show that it's actually faster.
use a feature flag:
- Put this behind a feature flag.
- New behaviour should be gated and off by default.
- Can we make this opt-in for the rollout?
