// Conveniences on top of pages that work without them: the keyboard, the Inbox's pane, drafts, copying and polls.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const isTyping = (element) => element.matches("textarea, select, input:not([type=checkbox], [type=radio])");
const FOCUSABLE = "a, summary, button";
const ROW_TICK = "[data-row] > [type=checkbox]";
const DECIDING_KEYS = "aders";
const PANE_DELAY = 50; // In milliseconds, so that rows which a held key passes over are not loaded.
const SHORTCUTS_OFF = "precedent.shortcutsOff";
const PENDING_KEY = "precedent.pendingKey";
const SENT_DRAFTS = "precedent.sentDrafts";
const pane = document.getElementById("detail");
const wideScreen = matchMedia("(width >= 1140px)");
const hasPane = () => Boolean(pane) && wideScreen.matches;
// A key that was pressed for a pattern which is still loading, with what was typed after it.
let pending = null;
let paneTimer;

function toast(text) {
  if (all(".toast").some((each) => each.textContent === text)) return;
  const element = Object.assign(document.createElement("div"), { className: "toast error", textContent: text });
  document.getElementById("toasts").append(element);
  setTimeout(() => element.remove(), 8000);
}

// The Inbox's pane

function selectedRow() {
  return pane && all("[data-row]").find((row) => row.dataset.row === pane.dataset.selected);
}

function markSelectedRow() {
  all("[data-row][aria-current]").forEach((row) => row.removeAttribute("aria-current"));
  selectedRow()?.setAttribute("aria-current", "true");
}

function showInPane(row) {
  pending = null;
  clearTimeout(paneTimer);
  pane.dataset.selected = row?.dataset.row ?? "";
  markSelectedRow();
  if (!row) return pane.replaceChildren();
  pane.inert = true; // What is still shown belongs to another pattern.
  // A request that fails is reported by a toast, and one that a later request replaced needs no report.
  const load = () => htmx.ajax("GET", row.dataset.address, { source: pane, target: pane }).catch(() => {});
  paneTimer = setTimeout(load, PANE_DELAY);
}

function select(row) {
  if (!hasPane() || !row || row === selectedRow()) return;
  history.replaceState(history.state, "", row.dataset.address);
  if (pane.getBoundingClientRect().top < 0) pane.scrollIntoView();
  showInPane(row);
}

function fillPane() {
  if (hasPane() && !pane.dataset.selected) showInPane(document.querySelector("[data-row]"));
}

function onListLoaded() {
  // A poll leaves the selection alone, but other filters make another list.
  const list = document.querySelector(".inbox-list").getAttribute("action");
  if ((pane.dataset.list ?? list) !== list) showInPane(null);
  pane.dataset.list = list;
  fillPane();
  markSelectedRow();
  if (hasPane()) revealInList(selectedRow());
}

function revealInList(row) {
  if (row) row.parentElement.scrollTop = row.offsetTop - row.parentElement.offsetTop - row.parentElement.clientHeight / 3;
}

document.addEventListener("focusin", (event) => select(event.target.closest("[data-row]")));
wideScreen.addEventListener("change", fillPane);

// The keyboard

function currentRow() {
  return (hasPane() && selectedRow()) || document.activeElement.closest("[data-row]");
}

function moveThroughRows(step) {
  const rows = all("[data-row]").filter((row) => row.querySelector(FOCUSABLE));
  const index = rows.includes(currentRow()) ? rows.indexOf(currentRow()) + step : 0;
  rows[Math.max(0, Math.min(rows.length - 1, index))]?.querySelector(FOCUSABLE).focus();
}

function countTicks() {
  const [boxes, ticked] = [all(ROW_TICK), all(`${ROW_TICK}:checked`)];
  for (const box of all("[data-tick-all]")) {
    box.checked = ticked.length === boxes.length;
    box.indeterminate = ticked.length > 0 && !box.checked;
    document.querySelector("[data-ticked]").textContent = ticked.length || "Select all";
  }
}

function tickAll(isTicked) {
  all(ROW_TICK).forEach((box) => (box.checked = isTicked));
  countTicks();
}

function tickOnwards(step) {
  const tick = () => currentRow()?.querySelector("[type=checkbox]:not(:checked)")?.click();
  tick();
  moveThroughRows(step);
  tick();
}

function pressPendingKey() {
  if (pending?.path && pending.path !== location.pathname) return; // It is for the page that is about to load.
  const { key, typed } = pending ?? {};
  pending = null;
  const target = key && document.querySelector(`#decision [data-key="${CSS.escape(key)}"]`);
  if (!target) return;
  activate(target);
  const field = document.activeElement;
  if (!typed || !isTyping(field)) return;
  field.value += typed;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

function activate(target) {
  if (target.matches("summary")) {
    target.parentElement.open = true;
    target.parentElement.querySelector(".menu-list :is(input:not([type=hidden]), button)").focus();
  }
  // What writes to GitHub takes a second key, Enter, so that a slip of the finger sends nothing.
  else if (isTyping(target) || target.matches("[data-confirm-key]")) target.focus();
  else target.click();
}

// It means the ticked rows while there are any, and otherwise the pattern under the cursor. It never ticks a row itself.
function pressDecidingKey(key) {
  const hasTicks = Boolean(document.querySelector(`${ROW_TICK}:checked`));
  const targets = all(`[data-key="${key}"]`);
  const forTicks = hasTicks && targets.find((each) => each.closest(".bulk"));
  const forPattern = (!pane || hasPane()) && targets.find((each) => !each.closest(".bulk"));
  const link = currentRow()?.querySelector("a");
  if (forTicks) activate(forTicks);
  else if (hasTicks && key !== "e") toast("That cannot be done to the ticked rows. Esc clears the ticks.");
  else if (hasPane() && pane.inert) pending = { key, typed: "" };
  else if (forPattern) activate(forPattern);
  else if (!hasPane() && link?.origin === location.origin) {
    pending = { key, typed: "", path: link.pathname };
    link.click();
  } else return false;
  return true;
}

function pressKey(key) {
  if (DECIDING_KEYS.includes(key)) return pressDecidingKey(key);
  const target = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (target) activate(target);
  else if ("jk".includes(key) && all("[data-row]").length) moveThroughRows(key === "j" ? 1 : -1);
  else if ("JK".includes(key) && document.querySelector(ROW_TICK)) tickOnwards(key === "J" ? 1 : -1);
  else if (key === "x" && currentRow()) currentRow().querySelector("[type=checkbox]")?.click();
  else return false;
  return true;
}

function pressEscape(target) {
  const menu = document.querySelector(".menu[open]");
  if (pending) pending = null;
  else if (menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  } else if (isTyping(target)) target.blur();
  else if (!document.querySelector("dialog[open]")) tickAll(false);
}

// On the page that approves several rules, the next stop is a rule that has no words yet, and then the button.
function focusNextWording() {
  const unworded = all("[data-wording]").find((field) => !field.value.trim());
  (unworded ?? document.querySelector(".approvals .primary"))?.focus();
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const { key, target } = event;
  if (key === "Escape") pressEscape(target);
  else if (pending && (key.length === 1 || key === "Enter")) {
    // A reason that is typed ahead must not be taken for shortcuts.
    if (key !== "Enter") pending.typed += key;
    event.preventDefault();
  } else if (key === "Enter" && target.matches("li > [type=checkbox], [data-tick-all], [data-wording]")) {
    event.preventDefault();
    if (target.matches("[data-wording]")) focusNextWording();
  } else if (key.length === 1 && !isTyping(target) && !document.querySelector("dialog[open], form[aria-busy]")) {
    if (!localStorage.getItem(SHORTCUTS_OFF) && pressKey(key)) event.preventDefault();
  }
});

// Buttons and forms

async function copy(button) {
  const source = document.getElementById(button.dataset.copy);
  const label = button.textContent;
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = label), 1500);
  } catch {
    getSelection().selectAllChildren(source); // The clipboard is closed to pages without TLS.
    toast("The text is selected. Copy it with the keyboard.");
  }
}

document.addEventListener("click", (event) => {
  for (const menu of all(".menu[open]")) if (!menu.contains(event.target)) menu.open = false;
  const row = hasPane() && event.target.closest("[data-row]");
  // A click shows the pattern in the pane. Enter, or a click with a key held down, follows the link.
  if (row && event.detail && !(event.ctrlKey || event.metaKey || event.shiftKey || event.target.matches("input"))) {
    event.preventDefault();
    row.querySelector("a").focus();
  }
  const button = event.target.closest("button");
  if (!button) return;
  const { fill, value, open, tick } = button.dataset;
  if ("stays" in button.dataset && event.detail > 1) event.preventDefault(); // A double click downloads once.
  if (button.dataset.copy) copy(button);
  if ("dismiss" in button.dataset) button.closest(".toast").remove();
  if (open) document.getElementById(open).showModal();
  if (tick) all(`[name="${tick}"]:not(:checked)`, button.form).forEach((box) => box.click());
  if (fill) {
    const field = document.getElementById(fill);
    field.value = value;
    field.focus();
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }
});

document.addEventListener("input", (event) => {
  if (event.target.id === "shortcuts-on") localStorage.setItem(SHORTCUTS_OFF, event.target.checked ? "" : "1");
  else if (event.target.matches("[data-tick-all]")) tickAll(event.target.checked);
  else if (event.target.matches(ROW_TICK)) countTicks();
  else if (isDrafted(event.target)) sessionStorage.setItem(draftKey(event.target), draftValue(event.target));
});

// A second click would only come back as "somebody has already decided".
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" || event.defaultPrevented || event.submitter?.hasAttribute("data-stays")) return;
  if (form.getAttribute("aria-busy")) return event.preventDefault();
  form.setAttribute("aria-busy", "true");
  // Nothing stores another repository's wording until it is approved there.
  const sent = [...form.elements].filter((field) => isDrafted(field) && !field.name.startsWith("twin-"));
  sessionStorage.setItem(SENT_DRAFTS, JSON.stringify(sent.map(draftKey)));
  if (event.submitter?.dataset.busy) event.submitter.textContent = event.submitter.dataset.busy;
});
addEventListener("pageshow", () => all("form[aria-busy]").forEach((form) => form.removeAttribute("aria-busy")));
addEventListener("pagehide", () => {
  sessionStorage.setItem(PENDING_KEY, JSON.stringify(pending));
  pending = null;
});

// A poll never replaces what someone is using. htmx restores the focus itself, to an element with an id.
function isInUse(element) {
  const focused = document.activeElement;
  const wouldLoseFocus = element.contains(focused) && (!focused.id || isTyping(focused));
  const hasSelection = !getSelection().isCollapsed && element.contains(getSelection().anchorNode);
  return wouldLoseFocus || hasSelection || Boolean(element.querySelector("details[open], [type=checkbox]:checked, .inbox-list .list:hover"));
}

function holdBackPoll(event) {
  const source = event.detail.requestConfig.elt;
  const isCalm = source.hasAttribute("data-calm") && (document.hidden || isInUse(source));
  if (isCalm || (source.hasAttribute("data-unless-typing") && isTyping(document.activeElement))) event.preventDefault();
}

document.addEventListener("htmx:beforeRequest", holdBackPoll);
document.addEventListener("htmx:beforeSwap", holdBackPoll);
document.addEventListener("htmx:sendError", () => {
  pending = null;
  toast("Precedent cannot be reached. What you see may be out of date.");
});
document.addEventListener("htmx:responseError", (event) => {
  pending = null;
  toast(`The page could not be updated (status ${event.detail.xhr.status}). Reload it to try again.`);
});

// Drafts: whatever is typed or chosen for a pattern outlasts any reload, until its form has been accepted.

function isDrafted(field) {
  return field.matches("[data-draft] :is(input:not([type=hidden]), textarea, select)[name]:not([name=preview])");
}

// A page with several patterns puts each one's id before the names of its fields.
function draftKey(field) {
  const name = field.name.replace(/^\d+-/, "") + (field.type === "checkbox" ? `=${field.value}` : "");
  return `precedent.draft:${field.closest("[data-draft]").dataset.draft}:${name}`;
}

function draftValue(field) {
  return field.type === "checkbox" ? String(field.checked) : field.value;
}

function restoreDrafts(root) {
  for (const field of all("[data-draft] [name]", root).filter(isDrafted)) {
    const draft = sessionStorage.getItem(draftKey(field));
    const differs = field.type === "radio" ? draft === field.value && !field.checked : draft !== draftValue(field);
    if (draft === null || !differs) continue;
    if (field.matches("[type=radio], [type=checkbox]")) field.checked = !field.checked;
    else field.value = draft;
    field.closest("details:not(.menu)")?.setAttribute("open", "");
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

function takeFromSession(key) {
  const value = JSON.parse(sessionStorage.getItem(key));
  sessionStorage.removeItem(key);
  return value;
}

function forgetAcceptedDrafts() {
  const sent = takeFromSession(SENT_DRAFTS) ?? [];
  if (document.querySelector(".toast.success")) sent.forEach((key) => sessionStorage.removeItem(key));
}

document.addEventListener("htmx:load", ({ target }) => {
  const isPage = target === document.body;
  if (pane && target.id === "results") onListLoaded();
  if (pane && target.dataset.shown === pane.dataset.selected) pane.inert = false;
  if (!isPage && !target.matches("[data-shown]")) return;
  restoreDrafts(target);
  if (!pane?.inert) pressPendingKey();
  if (isPage) focusNextWording();
});

document.documentElement.classList.add("js");
forgetAcceptedDrafts();
pending = takeFromSession(PENDING_KEY);
if (pending?.path !== location.pathname) pending = null;
selectedRow()?.querySelector("a").focus({ preventScroll: hasPane() });
if (pane) onListLoaded();
document.getElementById("shortcuts-on").checked = !localStorage.getItem(SHORTCUTS_OFF);
// A write waits only this long, so a toast that stays under the pointer stops offering to undo it.
setTimeout(() => {
  all(".toast:not(.error):not(:hover, :focus-within)").forEach((each) => each.remove());
  all(".toast [data-undo]").forEach((link) => (link.textContent = "View"));
}, 1000 * document.getElementById("toasts")?.dataset.undoSeconds);
