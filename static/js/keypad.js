// Checking in at a kiosk by PIN, or by a badge held up to the camera. A barcode scanner can type into it too.

import { byId, setText } from "./stage.js";
import { gettext } from "./words.js";

const IDLE_MS = 20_000;
const SCAN_MS = 300;
const OFFLINE = gettext("The server cannot be reached. Try again, or ask the staff to mark you.");

export class Keypad {
  #dialog = byId("keypad");
  #form = this.#dialog.querySelector("form");
  #input = byId("pin");
  #idle;

  constructor(camera, { onOpen, onGreeting, onClose }) {
    Object.assign(this, { camera, onGreeting });
    byId("use-pin").onclick = () => {
      onOpen();
      this.#open();
    };
    this.#dialog.onclose = onClose;
    byId("pin-cancel").onclick = () => this.#dialog.close();
    byId("pin-delete").onclick = () => this.#type(this.#input.value.slice(0, -1));
    for (const key of this.#form.querySelectorAll("button[value]")) key.onclick = () => this.#type(this.#input.value + key.value);
    this.#input.oninput = () => this.#type(this.#input.value);
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      this.#submit();
    };
  }

  get isOpen() {
    return this.#dialog.open;
  }

  /** Resolves with the server's answer: a greeting, a problem, or neither. */
  async send(name, value) {
    const body = new FormData();
    body.append(name, value);
    try {
      const response = await fetch(this.#form.action, { method: "POST", body, headers: { "X-CSRFToken": this.#form.dataset.csrf } });
      if ([403, 404].includes(response.status)) location.reload();
      return await response.json();
    } catch {
      return { problem: OFFLINE };
    }
  }

  #open() {
    this.#dialog.showModal();
    this.#type("");
    this.#scan();
  }

  #type(text) {
    this.#input.value = text;
    setText(byId("pin-problem"), "");
    clearTimeout(this.#idle);
    this.#idle = setTimeout(() => this.#dialog.close(), IDLE_MS);
    if (/^\d+$/.test(text) && text.length === Number(this.#input.dataset.digits)) this.#submit();
  }

  async #submit() {
    const pin = this.#input.value;
    this.#input.value = "";
    if (pin) this.#show(await this.send("pin", pin));
  }

  async #scan() {
    while (this.#dialog.open) {
      const frame = await this.camera.capture({ side: 640, quality: 0.8 });
      if (frame) this.#show(await this.send("frame", frame.jpeg));
      await new Promise((resolve) => setTimeout(resolve, SCAN_MS));
    }
  }

  #show({ greeting, problem }) {
    if (problem) setText(byId("pin-problem"), problem);
    if (!greeting) return;
    this.#dialog.close();
    this.onGreeting(greeting);
  }
}
