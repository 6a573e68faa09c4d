// The cards of attendance/unknown_faces.html. Each holds its face's crops, which the server does not keep.

import { gettext } from "./words.js";

const MAX_CARDS = 24;
const TAPPED_STAYS_MS = 60_000;
const IGNORE_TAPS_MS = 500;
const FAILED = gettext("That was not saved. Check the connection, and try again.");

const section = document.getElementById("unknown-faces");
const list = section.querySelector("ul");
const byTrack = new Map();
const tappedAt = new WeakMap();

const isTapped = (card) => Boolean(card.querySelector(".undo"));

/** Ask the server whom a face from the camera's socket may belong to. New cards go last, so that none moves. */
export async function offer({ track, face }) {
  byTrack.set(track, null);
  const headers = JSON.parse(section.getAttribute("hx-headers"));
  const request = { method: "POST", headers, body: new URLSearchParams({ face }), redirect: "error" };
  const html = await fetch(section.dataset.offers, request).then((response) => response.status === 200 && response.text()).catch(() => "");
  if (!html || !byTrack.has(track)) return byTrack.delete(track);
  list.insertAdjacentHTML("beforeend", html);
  byTrack.set(track, list.lastElementChild);
  htmx.process(list.lastElementChild);
  makeRoom();
}

/** A tap whose card has gone can still be undone, on the mark's page. */
function makeRoom() {
  const isOld = (card) => isTapped(card) && performance.now() - tappedAt.get(card) > TAPPED_STAYS_MS;
  [...list.children].filter(isOld).forEach(remove);
  if (list.children.length > MAX_CARDS) remove(list.firstElementChild);
}

/** The camera has named these faces after all. A card that was tapped stays, for its Undo. */
export function withdrawOffers(faces) {
  for (const { track } of faces) {
    const card = byTrack.get(track);
    if (card && !tappedAt.has(card)) remove(card);
    byTrack.delete(track);
  }
}

/** A new socket numbers its tracks afresh. */
export function forgetTracks() {
  byTrack.clear();
}

/** The cards after it move, so a tap that was already on its way must not land on another face. */
function remove(card) {
  for (const [track, each] of byTrack) if (each === card) byTrack.delete(track);
  card.remove();
  list.style.pointerEvents = "none";
  setTimeout(() => (list.style.pointerEvents = ""), IGNORE_TAPS_MS);
}

list.addEventListener("click", ({ target }) => {
  if (target.closest("[data-dismiss]")) remove(target.closest("li"));
});

list.addEventListener("submit", ({ target }) => tappedAt.set(target.closest("li"), performance.now()), true);

// Until a tap is undone, no other member can be chosen. The outcome takes the focus, so that Undo is one Tab away.
list.addEventListener("htmx:afterSwap", ({ target }) => {
  const card = target.closest("li");
  const hasFocus = card.contains(document.activeElement) || document.activeElement === document.body;
  for (const member of card.querySelectorAll(".choices > button")) member.disabled = isTapped(card);
  if (hasFocus) target.focus({ preventScroll: true });
});

for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  list.addEventListener(failure, ({ detail }) => {
    detail.target.querySelector(".error")?.remove();
    detail.target.append(Object.assign(document.createElement("p"), { className: "notice error", textContent: FAILED }));
  });
}
