import { instruction } from "../check-in.js";
import { Greeting } from "../greeting.js";
import { byId, setText, Stage } from "../stage.js";

const IDLE_INTERVAL_MS = 1000;
const SOUND = "faceweb-sound";

let chimedFor;
let audio;

const stage = new Stage({
  unattended: true,
  onReply({ faces, meetings, notice, greeting }) {
    const isOpen = meetings.length > 0 && !notice;
    stage.link.interval = isOpen ? busyInterval : IDLE_INTERVAL_MS;
    setText(byId("meeting"), meetings.map(({ title, gallery }) => `${title}, ${gallery}`).join(" · "));
    panel.show(greeting);
    if (!isOpen) return stage.cover(notice ?? `Nothing is open now. ${byId("next").textContent.trim()}`);
    stage.prompt(greeting ? "" : instruction(faces, stage.overlay.mirrored));
    if (greeting?.done && greeting.text !== chimedFor) chime();
    chimedFor = greeting?.text;
  },
});
const panel = new Greeting(stage.link);
const busyInterval = stage.link.interval;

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
byId("sound").onchange = ({ target }) => (localStorage.setItem(SOUND, target.checked), chime());
byId("full-screen").hidden = !document.fullscreenEnabled;
byId("full-screen").onclick = () => document.documentElement.requestFullscreen();
stage.start();
