// A kiosk that starts while the server is down would show the browser's own error for ever. This page waits instead.
// The server puts that page before this script, as WAITING, in the kiosk's language.

const PATIENCE_MS = 10_000;

const waiting = () => new Response(WAITING, { status: 503, headers: { "Content-Type": "text/html; charset=utf-8" } });

async function pageOrWaiting(request) {
  const tooLate = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fetch(request).catch(() => null), tooLate]);
  return response && response.status < 500 ? response : waiting();
}

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("fetch", (event) => {
  if (event.request.mode === "navigate" && event.request.method === "GET") event.respondWith(pageOrWaiting(event.request));
});
