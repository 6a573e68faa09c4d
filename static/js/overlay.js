// Boxes and names over the picture.

import { gettext } from "./words.js";

export class Overlay {
  mirrored = true;
  #shown = new Map();

  constructor(element) {
    this.element = element;
  }

  draw(faces, frame, outlines = []) {
    const previous = this.#shown;
    this.#shown = new Map();
    faces.forEach((face, index) => {
      const box = this.#place(`face ${face.track ?? index}`, previous, face.box, frame);
      const state = face.person ? "named" : face.settled ? "unknown" : "";
      box.className = `box ${state} ${face.box[1] + face.box[3] > 0.85 * frame.height ? "low" : ""}`;
      box.firstChild.textContent = face.person ?? face.hint ?? (face.settled ? gettext("unknown") : "");
    });
    outlines.forEach((outline, index) => {
      const box = this.#place(`outline ${index}`, previous, outline.box, frame);
      box.className = `outline of-${outline.kind}`;
    });
    for (const [key, box] of previous) if (!this.#shown.has(key)) box.remove();
  }

  clear() {
    this.draw([]);
  }

  #place(key, previous, [x, y, width, height], frame) {
    let box = previous.get(key);
    if (!box) {
      box = this.element.appendChild(document.createElement("div"));
      box.append(document.createElement("span"));
    }
    Object.assign(box.style, {
      left: `${(100 * (this.mirrored ? frame.width - x - width : x)) / frame.width}%`,
      top: `${(100 * y) / frame.height}%`,
      width: `${(100 * width) / frame.width}%`,
      height: `${(100 * height) / frame.height}%`,
    });
    this.#shown.set(key, box);
    return box;
  }
}
