// The Files page's keys, and keeping one's place across the reload that each save is.
"use strict";

const arrangeForm = document.getElementById("arrange");
const PLACE_KEY = "precedent.files.place";
let isUnsaved = arrangeForm?.hasAttribute("data-unsaved");

function returnToPlace() {
  const place = JSON.parse(sessionStorage.getItem(PLACE_KEY));
  sessionStorage.removeItem(PLACE_KEY);
  if (!place) return;
  scrollTo(0, place.scroll);
  const button = all("[name=move]").find((each) => each.value === place.move);
  const field = place.field && arrangeForm.elements[place.field];
  (field || (button?.disabled ? button.closest("[data-movable]").querySelector("textarea, input") : button))?.focus();
}

arrangeForm?.addEventListener("input", () => (isUnsaved = true));
arrangeForm?.addEventListener("submit", (event) => {
  isUnsaved = false;
  const field = isTyping(document.activeElement) ? document.activeElement.name : "";
  sessionStorage.setItem(PLACE_KEY, JSON.stringify({ field, move: event.submitter?.value, scroll: scrollY }));
});
arrangeForm?.addEventListener("keydown", (event) => {
  const direction = event.altKey && { ArrowUp: "up", ArrowDown: "down" }[event.key];
  if (direction) event.target.closest("[data-movable]")?.querySelector(`[name=move][value$="-${direction}"]`)?.click();
  else if (event.key === "Enter" && event.target.matches("textarea") && !event.isComposing) arrangeForm.requestSubmit();
  else return;
  event.preventDefault();
});
document.getElementById("download")?.addEventListener("submit", (event) => {
  if (!isUnsaved) return;
  event.preventDefault();
  toast("Save your changes first, so that the download has them.");
});
addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());

const firstChange = document.querySelector(".file-text :is(ins, del)");
if (firstChange) firstChange.parentElement.scrollTop = firstChange.offsetTop - firstChange.parentElement.clientHeight / 4;
if (arrangeForm) returnToPlace();
