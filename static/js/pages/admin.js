// Two widgets that the admin's own scripts build lack what a screen reader needs.

function mendWidgets() {
  for (const icon of document.querySelectorAll(".search-label-icon:not([role])")) icon.setAttribute("role", "img");
  for (const box of document.querySelectorAll(".select2-selection:not([aria-label])")) {
    const [label] = box.closest(".select2").previousElementSibling.labels;
    box.removeAttribute("aria-labelledby");
    for (const part of [box, ...box.querySelectorAll("[role=textbox]")]) part.setAttribute("aria-label", label.textContent);
  }
}

mendWidgets();
new MutationObserver(mendWidgets).observe(document.body, { childList: true, subtree: true });
