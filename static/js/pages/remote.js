import { showPrompt } from "../check-in.js";
import { Greeting } from "../greeting.js";
import { byId, setText, Stage } from "../stage.js";
import { gettext } from "../words.js";

const stage = new Stage({
  onReply({ faces, meeting, notice, greeting }) {
    panel.show(greeting);
    if (greeting?.done && !greeting.choices.length) finish(greeting);
    else if (greeting?.paused) pause(greeting);
    else if (notice || !meeting) stage.stop(notice ?? gettext("No meeting is open now."), gettext("Try again"));
    else showPrompt(stage, { faces, greeting });
  },
});
const panel = new Greeting((choose) => stage.link.tell({ choose }));

function pause({ text, detail }) {
  panel.show(null);
  stage.stop(`${text} ${detail}`, gettext("Try again"));
  byId("without-face")?.removeAttribute("hidden");
}

function finish({ text, detail }) {
  panel.show(null);
  stage.stop();
  [byId("checking").hidden, byId("result").hidden] = [true, false];
  byId("result").classList.add("done");
  setText(byId("result-text"), text);
  setText(byId("result-detail"), detail);
}

stage.start();
