// A tap whose mark was not saved must not go unnoticed. Its message stays until the next tap.

import { gettext } from "../words.js";

const people = document.getElementById("people");
const problem = document.getElementById("tap-problem");

people?.addEventListener("htmx:beforeRequest", () => (problem.textContent = ""));
for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  people?.addEventListener(failure, () => (problem.textContent = gettext("That was not saved. Reload the page, and try again.")));
}
