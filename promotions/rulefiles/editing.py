"""Plans to add, sharpen or retire a rule. A plan is only text: nothing here writes anywhere."""

import re
from collections.abc import Collection

from promotions.rulefiles import section
from promotions.rulefiles.document import Document
from promotions.rulefiles.links import follow_links
from promotions.rulefiles.locate import Excerpt, find_words, locate_in
from promotions.rulefiles.ownership import generated, managed_blocks
from promotions.rulefiles.placement import place_rule, writable_path
from promotions.rulefiles.records import FileEdit, Files, RepoFile, Rule, RuleFileError
from promotions.rulefiles.scoped import front_matter
from promotions.rulefiles.sizes import size_warnings
from promotions.rulefiles.targets import target_of
from promotions.rulefiles.wording import continuation_of, rule_lines


def plan_addition(
    files: Files, target_key: str, rule: Rule, custom_path: str = "", *, tree_paths: Collection[str] = ()
) -> FileEdit:
    """Plans to add the rule. `tree_paths` keeps a file that is not among `files` from being taken for a new one."""
    place = place_rule(files, target_key, rule, custom_path, tree_paths)
    for file in files.values():
        excerpt = locate_in(file, rule)
        if excerpt and (file.path == place.path or excerpt.passage.rule_id):
            return _unchanged(file, f"{file.path} already has this rule, on line {excerpt.line}.")

    notes, warnings = list(place.notes), list(place.warnings)
    target = target_of(place.path)
    scoped_key = target.key if target and target.takes_scope else ""
    before = files[place.path].text if place.path in files else None
    if before is None:
        after = section.new_file(front_matter(scoped_key, rule) if scoped_key else [], rule, with_scope=not scoped_key)
        notes.append(f"{place.path} does not exist yet and will be created.")
    else:
        document = Document(before)
        after = section.with_rule(document, rule)
        if unclosed := document.unclosed_block:
            notes.append(f"The block that opens on line {unclosed.start + 1} is never closed, so the rule goes above.")
    if scoped_key:
        warnings += _scope_warnings(rule)
    warnings += size_warnings(files, place.path, after)
    addition = None if scoped_key else section.addition_of(before, rule)
    return _verified(FileEdit(place.path, before, after, tuple(notes), tuple(warnings), addition), rule)


def plan_rewording(files: Files, path: str, old_line: str, rule: Rule) -> FileEdit:
    """Puts the rule in place of `old_line`, which is found by its words and so may have moved."""
    file = files.get(writable_path(files, path))
    if file is None:
        raise RuleFileError(f"{path} no longer exists. Add the rule instead.")
    document = Document(file.text)
    excerpt = locate_in(file, rule)
    if excerpt is None or not excerpt.passage.rule_id:
        excerpt = find_words(document.passages, re.sub(r"^\s*\d+[.)] |^[\s>+]+", "", old_line))
    if excerpt is None:
        raise RuleFileError(f"{file.path} no longer has the line “{old_line}”. Add the rule instead.")
    passage = excerpt.passage
    _require_unmanaged(file, excerpt, "Add the rule instead, and it is written outside the block.")
    if passage.is_table_row:
        raise RuleFileError(f"Line {excerpt.line} of {file.path} is in a table. Edit it by hand, or add the rule.")

    warnings = []
    lines = rule_lines(rule, passage.prefix, with_scope=True)
    end = passage.end + passage.example_lines
    if passage.rule_id not in ("", rule.id):
        warnings.append("This line is an earlier rule, which the new one replaces.")
    elif not excerpt.is_whole:
        # An id claims its whole paragraph, so the sentences around it are set apart.
        gap = [] if passage.prefix.strip(" \t>") else [passage.prefix.rstrip()]
        lines = [*lines, *gap, *_lines_without(document, excerpt)]
        end = passage.end
    if passage.is_negated:
        warnings.append("The line is in a list of things not to do. Check that the new wording reads right there.")
    if rule.example and not passage.prefix:
        warnings.append("The example is left out, because the line is not a list item.")
    after = document.with_lines(passage.start, end, lines)
    warnings += size_warnings(files, file.path, after)
    return _verified(FileEdit(file.path, file.text, after, warnings=tuple(warnings)), rule)


def plan_retirement(files: Files, path: str, rule: Rule) -> FileEdit:
    """Takes the rule out of `path`, or out of the file that its id has moved to."""
    path = follow_links(files, path)
    file = files.get(path)
    excerpt = locate_in(file, rule) if file else None
    if file is None or excerpt is None or not excerpt.passage.rule_id or generated(file):
        # A generated file holds only a copy, so its source comes first.
        for other in sorted(files.values(), key=lambda each: generated(each) is not None):
            if (moved := locate_in(other, rule)) and moved.passage.rule_id:
                file, excerpt = other, moved
                break
    if file and (excerpt or not file.is_editable):
        writable_path(files, file.path)
    if file is None:
        return FileEdit(path, None, None, notes=(f"{path} no longer exists.",))
    if excerpt is None:
        return _unchanged(file, f"{path} no longer has this rule.")

    _require_unmanaged(file, excerpt, "Take the rule out where that tool reads it from.")
    document, passage = Document(file.text), excerpt.passage
    if not excerpt.is_whole:
        remaining = _lines_without(document, excerpt)
        return FileEdit(file.path, file.text, document.with_lines(passage.start, passage.end, remaining))
    end = passage.end + passage.example_lines
    after = section.without_lines(document, passage.start, end)
    notes = (f"{file.path} holds nothing else and will be deleted.",) if after is None else ()
    has_lines_under = not document.is_blank(end) and document.lines[end].startswith(continuation_of(passage.prefix))
    warnings = ("The lines indented under the rule are kept.",) if passage.prefix and has_lines_under else ()
    return FileEdit(file.path, file.text, after, notes, warnings)


def _require_unmanaged(file: RepoFile, excerpt: Excerpt, advice: str) -> None:
    for block in managed_blocks(Document(file.text)):
        if block.overlaps(excerpt.passage.start, excerpt.passage.end):
            raise RuleFileError(
                f"Line {excerpt.line} of {file.path} is in a block that another tool manages (`{block.mark}`), "
                f"where a change would be lost. {advice}"
            )


def _unchanged(file: RepoFile, note: str) -> FileEdit:
    return FileEdit(file.path, file.text, file.text, notes=(note,))


def _lines_without(document: Document, excerpt: Excerpt) -> list[str]:
    """Returns the passage's lines without the excerpt. Those that it does not touch stay as they are."""
    passage, (start, end) = excerpt.passage, excerpt.span
    head, tail = passage.text[:start], passage.text[end:]
    if head and tail:
        text = head.rstrip() + "\n" + tail.lstrip() if tail.lstrip(" ").startswith("\n") else head + tail.lstrip()
    else:
        text = (head + tail).strip()
    first, *rest = (line.strip() for line in text.split("\n"))
    originals = document.lines[passage.start + 1 : passage.end]
    as_written = {line.lstrip(" \t>").rstrip(): line for line in originals}
    indent = continuation_of(passage.prefix)
    opening = document.lines[passage.start]
    if opening.rstrip() != passage.prefix + first:
        opening = passage.prefix + first
    return [opening, *(as_written.get(line, indent + line) for line in rest)]


def _scope_warnings(rule: Rule) -> list[str]:
    return [
        f"{glob} matches only the top folder. For every folder, write **/{glob}."
        for glob in rule.scope
        if glob.startswith("*.") and "/" not in glob
    ]


def _verified(edit: FileEdit, rule: Rule) -> FileEdit:
    """Checks that the rule can be found again after the edit, or it would never be seen to land."""
    file = RepoFile(edit.path, edit.after or "")
    excerpt = locate_in(file, rule)
    if excerpt is None or not excerpt.passage.rule_id:
        raise RuleFileError(f"The rule would not be read as a line of its own in {edit.path}. Add it by hand.")
    _require_unmanaged(file, excerpt, "Add it by hand, outside the block.")
    return edit
