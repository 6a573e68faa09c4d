import { greeting, instruction } from "../check-in.js";
import { Stage } from "../stage.js";

const stage = new Stage({
  onReply({ faces, meeting, notice }) {
    const marked = faces.find((face) => face.mark);
    if (marked) stage.stop(greeting(marked));
    else if (notice || !meeting) stage.stop(notice ?? "No meeting is open now.", "Try again");
    else stage.prompt(instruction(faces, stage.overlay.mirrored));
  },
});
stage.start();
