import { byId, setText, Stage } from "../stage.js";
import { drawStages, inWords } from "../stages.js";
import { fill, gettext, pgettext } from "../words.js";

let shownMethod;
let times = {};
let isTaught = false; // or being taught, on the present connection
let wantsToLearn = false; // until the server says that the lesson has begun

// The server forgets a face when the connection ends, for whatever reason.
class TryStage extends Stage {
  isRunning = false;

  start(deviceId) {
    this.isRunning = true;
    return super.start(deviceId);
  }

  showFile(file) {
    this.isRunning = true;
    return super.showFile(file);
  }

  stop(message, action) {
    this.isRunning = wantsToLearn = false;
    super.stop(message, action);
    showConnectionEnded();
  }
}

const stage = new TryStage({
  onOpen() {
    showConnectionEnded();
    sendChoices();
    if (wantsToLearn) stage.link.tell({ learn: true });
  },
  onReply({ faces, lesson, stages, method }, frame) {
    stage.overlay.draw(faces.map(withLabel), frame, stages?.outlines);
    showLesson(lesson);
    showStages(stages, method);
    if (faces.some((face) => face.unsure)) byId("unsure").hidden = false;
  },
});

const showLinkDown = stage.link.on.down;
stage.link.on.down = (message) => {
  showLinkDown(message);
  showConnectionEnded();
};

function sendChoices() {
  const method = byId("methods").querySelector(":checked").value;
  stage.link.tell({ method, explain: byId("explain").checked });
}

function withLabel(face) {
  if (face.unsure) return { ...face, hint: gettext("Not sure") };
  return face.person ? { ...face, person: pgettext("label on the visitor's own face", "You") } : face;
}

function showLesson({ learning, taken, wanted, hint, knows_face: knowsFace }) {
  const progress = fill(gettext("Learning your face: %(taken)s of %(wanted)s"), { taken, wanted });
  stage.prompt(learning ? hint || progress : "");
  if (learning) {
    wantsToLearn = false;
    showMemory(gettext("It is learning your face. Look at the camera."), true);
  } else if (knowsFace) {
    showMemory(gettext("It knows your face. Ask someone else to try."), true);
  } else if (taken) {
    showMemory(gettext("This method could not find your face in the pictures. Teach it again, or choose another method."), true);
  } else if (isTaught) {
    showMemory(gettext("It has forgotten your face."), false);
  }
}

function showConnectionEnded() {
  if (isTaught) showMemory(gettext("The connection ended, so it has forgotten your face."), false);
}

function showMemory(message, taught) {
  isTaught = taught;
  setText(byId("memory"), message);
  setText(byId("learn"), taught ? gettext("Teach it again") : gettext("Teach it my face"));
  if (!taught && document.activeElement === byId("forget")) byId("learn").focus();
  byId("forget").hidden = !taught;
  if (!taught) byId("unsure").hidden = true;
}

function showStages(stages, method) {
  if (method !== shownMethod) {
    shownMethod = method;
    times = {};
    byId("stages").replaceChildren();
    byId("unsure").hidden = true;
  }
  byId("workings").hidden = !stages;
  byId("inset").hidden = !stages?.inset;
  if (!stages) return;
  byId("of-papers").hidden = !stages.from_paper;
  if (stages.inset) byId("inset").src = stages.inset;
  drawStages(byId("stages"), stages);
  byId("times").textContent = inWords(Object.assign(times, stages.milliseconds));
}

byId("methods").onchange = byId("explain").onchange = sendChoices;
byId("learn").onclick = () => {
  wantsToLearn = true;
  stage.link.tell({ learn: true });
  if (!stage.isRunning) stage.start();
};
byId("forget").onclick = () => stage.link.tell({ learn: false });
byId("relearn").onclick = () => stage.link.tell({ relearn: true });
byId("use-camera").onclick = () => stage.start();
byId("file").onchange = async ({ target }) => {
  if (target.files.length) await stage.showFile(target.files[0]);
  target.value = "";
};
stage.cover(gettext("See it find your face, live. Nothing is stored."), gettext("Start the camera"));
