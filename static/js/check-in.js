// What to tell someone who is checking in with nobody watching.

import { fill, gettext, pgettext } from "./words.js";

// They face the screen, so their left is its left. That is also the way that their mirrored picture turns.
const PROMPTS = {
  ahead: {
    named: gettext("%(name)s, look at the camera and hold still"),
    unnamed: gettext("Now, look at the camera and hold still"),
  },
  left: {
    word: pgettext("the way to turn", "Left"),
    named: gettext("%(name)s, turn your head to your left"),
    unnamed: gettext("Now, turn your head to your left"),
  },
  right: {
    word: pgettext("the way to turn", "Right"),
    named: gettext("%(name)s, turn your head to your right"),
    unnamed: gettext("Now, turn your head to your right"),
  },
  up: {
    word: pgettext("the way to turn", "Up"),
    named: gettext("%(name)s, tilt your head up"),
    unnamed: gettext("Now, tilt your head up"),
  },
  down: {
    word: pgettext("the way to turn", "Down"),
    named: gettext("%(name)s, tilt your head down"),
    unnamed: gettext("Now, tilt your head down"),
  },
};
const KEPT_MS = 800; // A face that is lost for a moment, halfway through a turn, keeps its prompt.

const arrow = Object.assign(document.createElement("div"), { className: "arrow", hidden: true });
arrow.setAttribute("aria-hidden", "true"); // The prompt says the same.

let lastAsked = { at: -Infinity };

function instruction(faces) {
  const { challenge, person, hint } = faces.find((face) => face.challenge) ?? {};
  if (challenge) return hint ?? (person ? fill(PROMPTS[challenge].named, { name: person }) : PROMPTS[challenge].unnamed);
  const [nearest] = [...faces].sort((first, second) => second.box[2] - first.box[2]);
  if (nearest?.settled && !nearest.person) return nearest.hint ?? gettext("Not recognised. Use your PIN or badge, or ask the staff.");
  return nearest?.hint ?? gettext("Look at the camera to check in");
}

/** Show a reply's prompt, in words and as an arrow. A greeting takes its place. */
export function showPrompt(stage, { faces, greeting }) {
  const asked = faces.find((face) => face.challenge);
  if (faces.length || greeting) lastAsked = { faces, at: asked ? performance.now() : -Infinity };
  const shown = performance.now() - lastAsked.at < KEPT_MS ? lastAsked.faces : faces;
  stage.prompt(greeting ? "" : instruction(shown));

  const way = shown.find((face) => face.challenge)?.challenge;
  const word = PROMPTS[way]?.word;
  if (!arrow.isConnected) document.getElementById("prompt").after(arrow);
  Object.assign(arrow, { hidden: !word, textContent: word ?? "" });
  arrow.dataset.way = way ?? "";
}
