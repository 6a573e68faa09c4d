// Swagger UI leaves the buttons that fold a schema without a name, which a screen reader needs.

const viewer = document.getElementById("swagger-ui");

new MutationObserver(() => {
  for (const button of viewer.querySelectorAll(".model-box-control:not([aria-label])")) {
    if (!button.textContent.trim()) button.setAttribute("aria-label", "Show or hide the details");
  }
}).observe(viewer, { childList: true, subtree: true });
