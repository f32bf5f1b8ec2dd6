// The Overview is left open for days, so it has to say when it has lost touch with the server.
"use strict";

{
  const failing = new Map(); // The id of each part whose last poll failed, with the cause.

  function report(event, cause) {
    const part = event.detail.requestConfig.elt.id;
    if (cause) failing.set(part, cause);
    else failing.delete(part);
    const text = [...failing.values()][0] ?? "";
    const label = document.getElementById("unreachable-cause");
    if (label.textContent !== text) label.textContent = text;
    document.getElementById("unreachable").hidden = !failing.size;
    document.body.classList.toggle("out-of-date", failing.size > 0);
  }

  document.addEventListener("htmx:sendError", (event) => report(event, "The server is down, or the network is."));
  document.addEventListener("htmx:timeout", (event) => report(event, "The server does not answer in time."));
  document.addEventListener("htmx:beforeOnLoad", (event) => {
    const { status } = event.detail.xhr;
    report(event, status >= 400 ? `The server answers with status ${status}.` : "");
  });

  // The sidebar's links have no ids, so htmx could not give the focus back to one.
  document.addEventListener("htmx:oobBeforeSwap", (event) => {
    if (event.detail.target.contains(document.activeElement)) event.preventDefault();
  });

  document.getElementById("fill-screen")?.addEventListener("click", () => document.documentElement.requestFullscreen());
}
