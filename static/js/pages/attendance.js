import { byId, setText, Stage } from "../stage.js";
import { forgetTracks, offer, withdrawOffers } from "../unknown-faces.js";

const listed = new Set();

const stage = new Stage({
  onOpen: forgetTracks,
  onReply({ faces, meeting, notice, warning, unknown = [] }) {
    stage.prompt(notice ?? "");
    byId("over").hidden = Boolean(meeting);
    byId("warning").hidden = !warning;
    setText(byId("warning"), warning ?? "");
    unknown.forEach(offer);
    withdrawOffers(faces.filter((face) => face.mark));
    for (const face of faces.filter((each) => each.mark && !listed.has(each.person_id))) {
      listed.add(face.person_id);
      byId("arrivals").dispatchEvent(new Event("marked"));
    }
  },
});
stage.start();
