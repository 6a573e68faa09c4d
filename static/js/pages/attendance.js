import { byId, Stage } from "../stage.js";

const listed = new Set();

const stage = new Stage({
  onReply(reply) {
    const asked = reply.faces.find((face) => face.challenge);
    const closed = reply.meeting ? "" : "The meeting is over, so nobody is being marked.";
    stage.prompt(reply.notice ?? (asked ? `Turn your head to your ${asked.challenge}` : closed));
    // Back-to-back meetings: show the one that is being marked.
    if (reply.meeting && reply.meeting.id !== Number(byId("arrivals").dataset.meeting)) {
      stage.link.stop();
      location.replace(`/meetings/${reply.meeting.id}/camera/`);
    }
    for (const face of reply.faces.filter((each) => each.mark && !listed.has(each.person_id))) {
      listed.add(face.person_id);
      byId("arrivals").dispatchEvent(new Event("marked"));
    }
  },
});
stage.start();
