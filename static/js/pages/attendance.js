import { byId, setText, Stage } from "../stage.js";

const listed = new Set();

const stage = new Stage({
  onReply({ faces, meeting, notice, warning }) {
    const asked = faces.find((face) => face.challenge);
    stage.prompt(notice ?? (asked ? `Turn your head to your ${asked.challenge}` : ""));
    byId("over").hidden = Boolean(meeting);
    byId("warning").hidden = !warning;
    setText(byId("warning"), warning ?? "");
    for (const face of faces.filter((each) => each.mark && !listed.has(each.person_id))) {
      listed.add(face.person_id);
      byId("arrivals").dispatchEvent(new Event("marked"));
    }
  },
});
stage.start();
