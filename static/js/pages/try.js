import { byId, setText, Stage } from "../stage.js";
import { drawStages, inWords } from "../stages.js";

let method, times;

const tellChoices = () => stage.link.tell({ method: byId("method").value, explain: byId("explain").checked });

const stage = new Stage({
  onOpen: tellChoices,
  onReply({ lesson, stages, method: used }) {
    const knowsYou = !lesson.learning && lesson.taken > 0;
    stage.prompt(lesson.learning ? lesson.hint || `Learning your face: ${lesson.taken} of ${lesson.wanted}` : "");
    byId("forget").hidden = !knowsYou;
    setText(byId("learn"), knowsYou ? "Teach it again" : "Teach it my face");
    if (used !== method) {
      [method, times] = [used, {}];
      byId("stages").replaceChildren();
    }
    byId("workings").hidden = !stages;
    byId("inset").hidden = !stages?.inset;
    if (!stages) return;
    if (stages.inset) byId("inset").src = stages.inset;
    drawStages(byId("stages"), stages);
    byId("times").textContent = inWords(Object.assign(times, stages.milliseconds));
  },
});

byId("method").onchange = byId("explain").onchange = tellChoices;
byId("learn").onclick = () => stage.link.tell({ learn: true });
byId("forget").onclick = () => stage.link.tell({ learn: false });
byId("relearn").onclick = () => stage.link.tell({ relearn: true });
byId("use-camera").onclick = () => stage.start();
byId("file").onchange = async ({ target }) => {
  if (target.files.length) await stage.showFile(target.files[0]);
  target.value = "";
};
stage.cover("See your own face found, live. Nothing is stored.", "Start the camera");
