// Joins camera, link and overlay to the markup of live/stage.html. Each camera page starts here.

import { Camera } from "./camera.js";
import { Link } from "./link.js";
import { Overlay } from "./overlay.js";
import { WakeLock } from "./wake-lock.js";
import { fill, gettext } from "./words.js";

const RETRY_MS = 5000; // for a camera that nobody watches
const FIGURES_MS = 2000; // over which the rate and the delay are averaged

export const byId = (id) => document.getElementById(id);

export class Stage {
  #element = byId("stage");
  #replies = [];
  #retry = null;
  #chosenMirror = null;
  #wakeLock = new WakeLock();

  constructor({ onReply, onOpen, unattended = false }) {
    this.unattended = unattended;
    this.overlay = new Overlay(byId("overlay"));
    this.camera = new Camera(byId("video"), byId("still"), () => this.fail(gettext("The camera was disconnected.")));
    this.link = new Link(this.#element.dataset.socket, this.#element.dataset.probe ?? location.href, this.camera, {
      open: onOpen,
      reply: (reply, frame, delay) => {
        this.#show(reply, frame, delay);
        if (!reply.error) onReply(reply, frame);
      },
      down: (message) => this.cover(message),
      ended: (message) => this.fail(message),
    });
    byId("retry").onclick = () => this.start();
    byId("camera-choice").onchange = ({ target }) => this.start(target.value);
    byId("mirror").onchange = ({ target }) => this.#mirror((this.#chosenMirror = target.checked));
  }

  async start(deviceId) {
    clearTimeout(this.#retry);
    this.#wakeLock.hold();
    this.cover(gettext("Starting the camera… Allow it if the browser asks."));
    try {
      const settings = await this.camera.open(deviceId);
      if (!settings) return;
      this.#mirror(this.#chosenMirror ?? settings.facingMode !== "environment");
      await this.#listCameras(settings.deviceId);
      this.link.start();
    } catch (error) {
      this.fail(error.message);
      if (!error.isBusy) return;
      const others = (await this.#listCameras("")).filter(({ value }) => value !== error.deviceId);
      if (byId("camera-choice").hidden) return;
      byId("other-cameras").replaceChildren(...others.map((each) => this.#cameraButton(each)));
    }
  }

  async #listCameras(chosen) {
    const cameras = await this.camera.choices();
    const options = cameras.map(({ label, deviceId }, index) => {
      return new Option(label || fill(gettext("Camera %(number)s"), { number: index + 1 }), deviceId);
    });
    byId("camera-choice").replaceChildren(...options);
    Object.assign(byId("camera-choice"), { value: chosen, hidden: options.length < 2 });
    return options;
  }

  #cameraButton({ text, value }) {
    const textContent = fill(gettext("Use %(camera)s"), { camera: text });
    return Object.assign(document.createElement("button"), { type: "button", textContent, onclick: () => this.start(value) });
  }

  async showFile(file) {
    try {
      await this.camera.openFile(file);
      this.#mirror(false);
      this.link.start();
    } catch (error) {
      this.fail(error.message);
    }
  }

  stop(message, action) {
    this.link.stop();
    this.camera.close();
    if (!this.unattended) this.#wakeLock.release();
    this.cover(message, action);
  }

  fail(message) {
    this.stop(message, gettext("Try again"));
    if (this.unattended) this.#retry = setTimeout(() => this.start(), RETRY_MS);
  }

  /** Put a message in place of the picture or, with none, take it away. */
  cover(message, action = "") {
    setText(byId("problem-text"), message ?? "");
    setText(byId("retry"), action);
    byId("retry").hidden = !action;
    byId("other-cameras").replaceChildren();
    byId("problem").hidden = !message;
    if (!message) return;
    this.overlay.clear();
    this.prompt("");
    byId("figures").textContent = "";
  }

  prompt(text, isGreeting = false) {
    setText(byId("prompt"), text);
    byId("prompt").classList.toggle("greeting", isGreeting);
  }

  #mirror(mirrored) {
    byId("mirror").checked = this.overlay.mirrored = mirrored;
    this.#element.classList.toggle("mirrored", mirrored);
  }

  #show(reply, frame, delay) {
    this.cover(reply.error);
    this.#element.style.setProperty("--ratio", frame.width / frame.height);
    this.overlay.draw(reply.faces, frame, reply.stages?.outlines);
    const now = performance.now();
    this.#replies = [...this.#replies.filter(({ at }) => now - at < FIGURES_MS), { at: now, delay }];
    const count = this.#replies.length;
    if (count < 2) return setText(byId("figures"), reply.method ?? "");
    const rate = (1000 * (count - 1)) / (now - this.#replies[0].at);
    const mean = this.#replies.reduce((sum, each) => sum + each.delay, 0) / count;
    const figures = [
      fill(gettext("%(rate)s frames a second"), { rate: rate.toFixed(0) }),
      fill(gettext("%(delay)s ms delay"), { delay: mean.toFixed(0) }),
      reply.method,
    ];
    byId("figures").textContent = figures.filter(Boolean).join(" · ");
  }
}

/** Writing the same text again would make a screen reader repeat it. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
