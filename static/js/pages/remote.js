import { instruction } from "../check-in.js";
import { Greeting } from "../greeting.js";
import { Stage } from "../stage.js";

const stage = new Stage({
  onReply({ faces, meeting, notice, greeting }) {
    panel.show(greeting);
    if (greeting?.done && !greeting.choices.length) {
      panel.show(null);
      stage.stop(`${greeting.text} ${greeting.detail}.`);
    } else if (notice || !meeting) {
      stage.stop(notice ?? "No meeting is open now.", "Try again");
    } else {
      stage.prompt(greeting ? "" : instruction(faces, stage.overlay.mirrored));
    }
  },
});
const panel = new Greeting(stage.link);
stage.start();
