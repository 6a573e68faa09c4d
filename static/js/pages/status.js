// The page refreshes itself. When it cannot, old figures must not pass for current ones.

const status = document.querySelector("#status");
const stale = document.querySelector("#stale");

status.addEventListener("htmx:beforeSwap", ({ detail }) => {
  // A proxy may answer with a page of its own.
  if (detail.serverResponse.includes('id="figures"')) return;
  detail.shouldSwap = false;
  detail.isError = true;
});

status.addEventListener("htmx:afterRequest", ({ detail }) => {
  stale.hidden = Boolean(detail.successful);
});
