import { WakeLock } from "../wake-lock.js";

const byId = (id) => document.getElementById(id);

// A code that has stopped changing must not look as if it worked.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  byId("stale").hidden = detail.successful;
  document.body.classList.toggle("is-stale", !detail.successful);
});
byId("full-screen").hidden = !document.fullscreenEnabled;
byId("full-screen").onclick = () => document.documentElement.requestFullscreen();
new WakeLock().hold();
