// Photos stay in this page until they are looked over and saved.

import { byId, Stage } from "../stage.js";
import { fill, gettext } from "../words.js";

const CREATED = 201;
const UNUSABLE = 422;

const form = byId("enrolment");
const maxMegabytes = Number(form.dataset.maxMegabytes);
const maxBytes = maxMegabytes * 2 ** 20;
const photos = new Map(); // each list item's file
let previews = Promise.resolve(); // They are fetched one at a time, since decoding is costly.

const stage = new Stage({
  onReply({ keep, hint, taken, wanted }, frame) {
    if (keep) add(new File([frame.jpeg], fill(gettext("Photo %(number)s"), { number: taken })));
    Object.assign(byId("progress"), { value: taken, max: wanted });
    if (taken === wanted) stage.stop(gettext("That is enough. Look the photos over, then save them."), gettext("Take more"));
    else stage.prompt(hint);
  },
});

const copyOf = (template) => byId(template).content.firstElementChild.cloneNode(true);

function add(file) {
  const item = copyOf("shot");
  const image = item.querySelector("img");
  image.addEventListener("error", () => (previews = previews.then(() => previewOnServer(item))), { once: true });
  Object.assign(image, { src: URL.createObjectURL(file), alt: file.name });
  item.querySelector("button").onclick = () => remove(item);
  photos.set(item, file);
  byId("shots").append(item);
  update();
}

/** For a file that this browser cannot show, such as HEIC or TIFF. If no answer comes, the file can still be saved. */
async function previewOnServer(item) {
  const file = photos.get(item);
  if (!file) return;
  const body = new FormData();
  body.append("photo", file);
  const headers = { "X-CSRFToken": form.elements.csrfmiddlewaretoken.value };
  try {
    const response = await fetch(form.dataset.previewUrl, { method: "POST", body, headers, redirect: "error" });
    if (response.status === UNUSABLE) {
      warn(file, (await response.json()).problem);
      remove(item);
      return;
    }
    if (!response.ok) throw new Error(response.statusText);
    const image = item.querySelector("img");
    URL.revokeObjectURL(image.src);
    image.src = URL.createObjectURL(await response.blob());
  } catch {
    warn(file, gettext("No preview could be made. You can still try to save it."));
  }
}

function warn(file, problem) {
  const notice = copyOf("file-problem");
  notice.textContent = fill(gettext("%(file)s: %(problem)s"), { file: file.name, problem });
  byId("outcome").append(notice);
}

function remove(item) {
  URL.revokeObjectURL(item.querySelector("img").src);
  photos.delete(item);
  item.remove();
  update();
}

function update() {
  byId("save").disabled = !photos.size;
  byId("no-shots").hidden = photos.size > 0;
}

function say(text) {
  byId("outcome").textContent = text;
}

function stopCamera() {
  stage.stop(gettext("The camera is off."), gettext("Use the camera"));
}

byId("files").onchange = ({ target }) => {
  stopCamera();
  say("");
  for (const file of target.files) {
    if (file.size <= maxBytes) add(file);
    else warn(file, fill(gettext("The file is larger than %(limit)s MB. Save a smaller copy."), { limit: maxMegabytes }));
  }
  target.value = "";
};

form.onsubmit = async (event) => {
  event.preventDefault();
  const files = [...photos.values()];
  if (files.reduce((sum, file) => sum + file.size, 0) > maxBytes) {
    return say(fill(gettext("Together these are more than %(limit)s MB. Save fewer at once."), { limit: maxMegabytes }));
  }
  const body = new FormData(form, event.submitter);
  for (const file of files) body.append("photos", file);
  stopCamera();
  byId("save").disabled = true;
  say(gettext("Saving…"));
  const response = await fetch(form.action, { method: "POST", body }).catch(() => null);
  if (response?.status === CREATED) return location.assign(response.headers.get("Location"));
  if (response?.ok && !response.redirected) byId("outcome").innerHTML = await response.text();
  else say(gettext("The photos were not saved. Check that you are signed in, or send fewer at once."));
  if (byId("outcome").querySelector("[data-handled]")) [...photos.keys()].forEach(remove);
  update();
};

stage.cover(gettext("Take about nine photos, guided one by one."), gettext("Start the camera"));
