// A kiosk that starts while the server is down would show the browser's own error for ever. This page waits instead.

const WAITING = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="refresh" content="3"><title>Waiting for the server</title>
<body style="margin: 0; height: 100vh; display: grid; place-content: center; text-align: center; font: 5vmin system-ui; color: #fff; background: #0c100f">
<p>Waiting for the server. This kiosk will start by itself.</p>`;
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
