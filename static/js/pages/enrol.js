// Shots stay in this page until they are reviewed and saved.

import { byId, Stage } from "../stage.js";

const form = byId("enrolment");
const shots = new Map();

const stage = new Stage({
  onReply({ keep, hint, taken, wanted }, frame) {
    if (keep) add(new File([frame.jpeg], `Shot ${taken}`));
    Object.assign(byId("progress"), { value: taken, max: wanted });
    if (taken === wanted) stage.stop("That is enough. Look the shots over, then save them.", "Take more");
    else stage.prompt(hint);
  },
});

function add(file) {
  const item = byId("shot").content.firstElementChild.cloneNode(true);
  Object.assign(item.querySelector("img"), { src: URL.createObjectURL(file), alt: file.name });
  item.querySelector("button").onclick = () => remove(item);
  shots.set(item, file);
  byId("shots").append(item);
  update();
}

function remove(item) {
  URL.revokeObjectURL(item.querySelector("img").src);
  shots.delete(item);
  item.remove();
  update();
}

function update() {
  byId("save").disabled = !shots.size;
  byId("no-shots").hidden = shots.size > 0;
}

byId("files").onchange = ({ target }) => {
  stage.stop("The camera is off.", "Use the camera");
  [...target.files].forEach(add);
  target.value = "";
};

form.onsubmit = async (event) => {
  event.preventDefault();
  const body = new FormData(form, event.submitter);
  for (const file of shots.values()) body.append("photos", file);
  stage.stop("The camera is off.", "Use the camera");
  byId("save").disabled = true;
  byId("outcome").textContent = "Saving…";
  const response = await fetch(form.action, { method: "POST", body }).catch(() => null);
  if (response?.status === 201) return location.assign(response.headers.get("Location"));
  if (response?.ok && !response.redirected) byId("outcome").innerHTML = await response.text();
  else byId("outcome").textContent = "The photos were not saved. Check that you are signed in, or send fewer at once.";
  if (byId("outcome").querySelector("[data-handled]")) [...shots.keys()].forEach(remove);
  update();
};

stage.cover("Take about nine shots, guided one by one.", "Start the camera");
