// Small conveniences, asked for with data- attributes.

import { fill, gettext } from "./words.js";

document.addEventListener("click", (event) => {
  const control = event.target.closest("[data-confirm], [data-print], [data-tick-all], [data-copy]");
  if (!control) return;
  const { dataset } = control;
  if ("confirm" in dataset && !confirm(dataset.confirm)) event.preventDefault();
  if ("print" in dataset) print();
  if ("tickAll" in dataset) {
    for (const box of control.form.querySelectorAll(`input[name="${dataset.tickAll}"]`)) box.checked = control.checked;
  }
  if ("copy" in dataset) navigator.clipboard?.writeText(dataset.copy).then(() => (control.textContent = gettext("Copied")));
});

// A table of days opens at the latest.
for (const table of document.querySelectorAll("[data-scroll-to-end]")) table.scrollLeft = table.scrollWidth;

// An upload can take a while, so say that it is under way, and refuse at once one that the server would.
document.addEventListener("submit", (event) => {
  const note = event.target.querySelector("[data-upload-limit]");
  if (!note) return;
  const files = [...event.target.querySelectorAll("input[type=file]")].flatMap((input) => [...input.files]);
  const limit = Number(note.dataset.uploadLimit);
  const tooLarge = files.reduce((sum, file) => sum + file.size, 0) > limit * 2 ** 20;
  const refusal = fill(gettext("That is more than %(megabytes)s MB. Send it in smaller parts."), { megabytes: limit });
  note.textContent = tooLarge ? refusal : gettext("Uploading…");
  if (tooLarge) event.preventDefault();
});

// A fragment that is polled must not be replaced by the sign-in page.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (new URL(detail.xhr.responseURL).pathname === new URL(detail.pathInfo.finalRequestPath, location).pathname) return;
  detail.shouldSwap = false;
  location.reload();
});
