// Conveniences on top of pages that work without them: the keyboard, copying, and polls that keep out of the way.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const isTyping = (element) => element.matches("textarea, select, input:not([type=checkbox], [type=radio])");
const FOCUSABLE = "a, summary, button";
const SHORTCUTS_OFF = "precedent.shortcutsOff";
const PENDING_KEY = "precedent.pendingKey";
let hasEdits = false;

function toast(text) {
  if (all(".toast").some((each) => each.textContent === text)) return;
  const element = Object.assign(document.createElement("div"), { className: "toast error", textContent: text });
  document.getElementById("toasts").append(element);
  setTimeout(() => element.remove(), 8000);
}

function currentRow() {
  return document.activeElement.closest("[data-row]");
}

function moveThroughRows(step) {
  const rows = all("[data-row]").filter((row) => row.querySelector(FOCUSABLE));
  const index = rows.includes(currentRow()) ? rows.indexOf(currentRow()) + step : 0;
  rows[Math.max(0, Math.min(rows.length - 1, index))]?.querySelector(FOCUSABLE).focus();
}

// The key is pressed again on the pattern's page, where it only moves the focus.
function openPatternWith(key) {
  const link = currentRow().querySelector("a");
  if (link?.origin !== location.origin) return;
  sessionStorage.setItem(PENDING_KEY, JSON.stringify([link.pathname, key]));
  link.click();
}

function pressPendingKey() {
  const [path, key] = JSON.parse(sessionStorage.getItem(PENDING_KEY)) ?? [];
  sessionStorage.removeItem(PENDING_KEY);
  if (path === location.pathname) document.querySelector(`#decision [data-key="${CSS.escape(key)}"]`)?.focus();
}

function openMenu(summary) {
  // On a list, "r" and "s" mean the row under the cursor unless some are selected.
  const box = currentRow()?.querySelector("[type=checkbox]");
  if (box && !document.querySelector("[data-row] :checked")) box.checked = true;
  summary.parentElement.open = true;
  summary.parentElement.querySelector(".menu-list :is(input:not([type=hidden]), button)").focus();
}

function pressKey(key) {
  const target = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (target?.matches("summary")) openMenu(target);
  // What writes to GitHub takes a second key, Enter, so that a slip of the finger sends nothing.
  else if (target?.matches("input, textarea, [data-confirm-key]")) target.focus();
  else if (target) target.click();
  else if ("jk".includes(key) && all("[data-row]").length) moveThroughRows(key === "j" ? 1 : -1);
  else if (key === "x" && currentRow()) currentRow().querySelector("[type=checkbox]")?.click();
  else if ("ade".includes(key) && currentRow()) openPatternWith(key);
  else return false;
  return true;
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    const menu = document.querySelector(".menu[open]");
    menu?.removeAttribute("open");
    if (menu) menu.querySelector("summary").focus();
    else if (isTyping(event.target)) event.target.blur();
    return;
  }
  const isPlainKey = event.key.length === 1 && !(event.ctrlKey || event.metaKey || event.altKey);
  if (!isPlainKey || isTyping(event.target) || document.querySelector("dialog[open]")) return;
  if (!localStorage.getItem(SHORTCUTS_OFF) && pressKey(event.key)) event.preventDefault();
});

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
  const button = event.target.closest("button");
  if (!button) return;
  const { fill, value, open, tick } = button.dataset;
  if ("stays" in button.dataset && event.detail > 1) event.preventDefault(); // A double click downloads once.
  if (button.dataset.copy) copy(button);
  if ("dismiss" in button.dataset) button.closest(".toast").remove();
  if (open) document.getElementById(open).showModal();
  if (tick) all(`[name="${tick}"]`, button.form).forEach((box) => (box.checked = true));
  if (fill) {
    const field = document.getElementById(fill);
    field.value = value;
    field.focus();
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }
});

document.addEventListener("input", (event) => {
  if (event.target.id === "shortcuts-on") localStorage.setItem(SHORTCUTS_OFF, event.target.checked ? "" : "1");
  else if (event.target.form?.method === "post") hasEdits = true;
});

// A second click would only come back as "somebody has already decided".
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" || event.defaultPrevented || event.submitter?.hasAttribute("data-stays")) return;
  if (form.getAttribute("aria-busy")) return event.preventDefault();
  form.setAttribute("aria-busy", "true");
  if (event.submitter?.dataset.busy) event.submitter.textContent = event.submitter.dataset.busy;
});
addEventListener("pageshow", () => all("form[aria-busy]").forEach((form) => form.removeAttribute("aria-busy")));

// A poll never replaces what someone is using. htmx restores the focus itself, to an element with an id.
function isInUse(element) {
  const focused = document.activeElement;
  const wouldLoseFocus = element.contains(focused) && (!focused.id || isTyping(focused));
  const hasSelection = !getSelection().isCollapsed && element.contains(getSelection().anchorNode);
  return wouldLoseFocus || hasSelection || Boolean(element.querySelector("details[open], [type=checkbox]:checked"));
}

function holdBackPoll(event) {
  const source = event.detail.requestConfig.elt;
  const isCalm = source.hasAttribute("data-calm") && (document.hidden || isInUse(source));
  if (isCalm || (source.hasAttribute("data-unless-edited") && hasEdits)) event.preventDefault();
}

document.addEventListener("htmx:beforeRequest", holdBackPoll);
document.addEventListener("htmx:beforeSwap", holdBackPoll);
document.addEventListener("htmx:sendError", () => toast("Precedent cannot be reached. What you see may be out of date."));
document.addEventListener("htmx:responseError", (event) => {
  toast(`The page could not be updated (status ${event.detail.xhr.status}). Reload it to try again.`);
});

// Correcting the evidence or leaving a note reloads the page, which must not cost the wording typed so far.
function keepWording(form) {
  const key = `precedent.wording:${new URL(form.action).pathname}:${form.elements.version.value}`;
  const fields = ["rule", "target", "custom_path", "reason", "scope", "assignee"].map((name) => form.elements[name]);
  const kept = JSON.parse(sessionStorage.getItem(key));
  form.addEventListener("input", () => sessionStorage.setItem(key, JSON.stringify(fields.map((field) => field.value))));
  if (!kept) return;
  fields.forEach((field, index) => (field.value = kept[index]));
  addEventListener("load", () => htmx.trigger(form, "input"));
}

all("#decision").forEach(keepWording);
document.documentElement.classList.add("js");
pressPendingKey();
document.getElementById("shortcuts-on").checked = !localStorage.getItem(SHORTCUTS_OFF);
// A write waits only this long, so a toast that stays under the pointer stops offering to undo it.
setTimeout(() => {
  all(".toast.success:not(:hover, :focus-within)").forEach((each) => each.remove());
  all(".toast [data-undo]").forEach((link) => (link.textContent = "View"));
}, 1000 * document.getElementById("toasts")?.dataset.undoSeconds);
