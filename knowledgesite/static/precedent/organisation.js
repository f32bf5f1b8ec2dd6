"use strict";

document.getElementById("tick-all")?.addEventListener("change", (event) => {
  for (const box of document.querySelectorAll("[data-usual]")) box.checked = event.target.checked;
});
