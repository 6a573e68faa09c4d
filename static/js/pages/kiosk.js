import { greeting, instruction } from "../check-in.js";
import { byId, setText, Stage } from "../stage.js";

const GREETING_MS = 2500;
const IDLE_INTERVAL_MS = 1000;
const SOUND = "faceweb-sound";

let greeted = { id: null, until: 0 };
let audio;

const stage = new Stage({
  unattended: true,
  onReply({ faces, meeting, notice }) {
    const isOpen = meeting && !notice;
    stage.link.interval = isOpen ? busyInterval : IDLE_INTERVAL_MS;
    setText(byId("meeting"), meeting?.title ?? "");
    if (!isOpen) return stage.cover(notice ?? `Nothing is open now. ${byId("next").textContent.trim()}`);
    const marked = faces.findLast((face) => face.mark);
    const someoneWaits = faces.some((face) => face.challenge);
    if (marked && (marked.person_id !== greeted.id || !someoneWaits)) greet(marked);
    else if (Date.now() > greeted.until) stage.prompt(instruction(faces, stage.overlay.mirrored));
  },
});
const busyInterval = stage.link.interval;

function greet(face) {
  if (face.person_id !== greeted.id || Date.now() > greeted.until + GREETING_MS) chime();
  greeted = { id: face.person_id, until: Date.now() + GREETING_MS };
  stage.prompt(greeting(face), true);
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
byId("sound").onchange = ({ target }) => (localStorage.setItem(SOUND, target.checked), chime());
byId("full-screen").hidden = !document.fullscreenEnabled;
byId("full-screen").onclick = () => document.documentElement.requestFullscreen();
stage.start();
