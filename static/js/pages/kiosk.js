import { showPrompt } from "../check-in.js";
import { Greeting } from "../greeting.js";
import { Keypad } from "../keypad.js";
import { byId, setText, Stage } from "../stage.js";
import { gettext } from "../words.js";

const GREETING_MS = 3000;
const CHOOSING_MS = 8000;
const SOUND = "faceweb-sound";

let byKeypad = null; // The greeting of someone who used the keypad. For a face, the server says how long one stays.
let keypadTimer;
let chimedFor;
let audio;

const stage = new Stage({
  unattended: true,
  onReply({ faces, meetings, notice, greeting }) {
    if (keypad.isOpen || byKeypad) return;
    setText(byId("meeting"), meetings.map(({ title, gallery }) => (gallery === place ? title : `${title}, ${gallery}`)).join(" · "));
    byId("use-pin").hidden = meetings.length === 0;
    greet(greeting);
    if (notice) stage.cover(gettext("Tap “PIN or badge” to check in."));
    else if (!meetings.length) stage.cover([gettext("Nothing is open now."), byId("next").textContent.trim()].join(" "));
    else showPrompt(stage, { faces, greeting });
  },
});
const place = document.querySelector("h1").textContent;
const keypad = new Keypad(stage.camera, { onOpen: lookAway, onGreeting: greetByKeypad, onClose: () => byKeypad || lookAgain() });
const panel = new Greeting(async (choose) => {
  if (!byKeypad) return stage.link.tell({ choose });
  const { greeting, problem } = await keypad.send("choose", choose);
  greetByKeypad(greeting ?? { text: problem, detail: "", choices: [] });
});

/** Someone who is typing would fail every prompt. */
function lookAway() {
  clearTimeout(keypadTimer);
  byKeypad = null;
  greet(null);
  stage.link.stop();
  stage.overlay.clear();
  stage.prompt("");
}

function lookAgain() {
  if (byId("greeting").contains(document.activeElement)) byId("use-pin").focus();
  byKeypad = null;
  greet(null);
  if (stage.camera.isOn) stage.link.start();
}

function greetByKeypad(greeting) {
  byKeypad = greeting;
  greet(greeting);
  byId("greeting").focus(); // Its choices are then one Tab away, and an Enter after the PIN presses nothing.
  clearTimeout(keypadTimer);
  keypadTimer = setTimeout(lookAgain, greeting.done ? GREETING_MS : CHOOSING_MS);
}

function greet(greeting) {
  panel.show(greeting);
  if (greeting?.done && greeting.text !== chimedFor) chime();
  chimedFor = greeting?.text;
}

function showTime() {
  const options = { hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZone: byId("clock").dataset.zone };
  setText(byId("clock"), new Date().toLocaleTimeString(document.documentElement.lang, options));
}

function chime() {
  if (!byId("sound").checked) return;
  audio ??= new AudioContext();
  const [tone, volume] = [new OscillatorNode(audio, { frequency: 880 }), new GainNode(audio, { gain: 0.2 })];
  volume.gain.setTargetAtTime(0, audio.currentTime + 0.1, 0.08);
  tone.connect(volume).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + 0.6);
  audio.resume();
}

byId("sound").checked = localStorage.getItem(SOUND) === "true";
byId("sound").onchange = ({ target }) => {
  localStorage.setItem(SOUND, target.checked);
  chime();
};
byId("full-screen").hidden = !document.fullscreenEnabled;
byId("full-screen").onclick = () => document.documentElement.requestFullscreen();
showTime();
setInterval(showTime, 1000);
navigator.serviceWorker?.register("/kiosk/worker.js").catch(() => {});
stage.start();
