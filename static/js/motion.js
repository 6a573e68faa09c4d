// Noticing that the camera's picture has changed. recognition/motion.py does the same on the server.

const [COLUMNS, ROWS] = [40, 30];
const SAMPLES = 4; // across each cell. Their mean is steady where a camera's single pixels are noisy.
const MIN_CHANGE = 10; // grey levels
const MIN_CELLS = 2;
const AFTER_MOTION_MS = 1000; // Someone who steps up and then stands still must yet be found.

export class Motion {
  #context = Object.assign(document.createElement("canvas"), { width: COLUMNS * SAMPLES, height: ROWS * SAMPLES }).getContext("2d", {
    willReadFrequently: true,
  });
  #before = null;
  #movedAt = 0;

  /** The picture is compared with how it was when it last moved, so that slow changes add up. */
  isMoving(source) {
    const cells = this.#overview(source);
    const changed = cells.filter((grey, index) => !this.#before || Math.abs(grey - this.#before[index]) > MIN_CHANGE);
    if (changed.length >= MIN_CELLS) [this.#before, this.#movedAt] = [cells, performance.now()];
    return performance.now() - this.#movedAt < AFTER_MOTION_MS;
  }

  #overview(source) {
    const { width, height } = this.#context.canvas;
    this.#context.drawImage(source, 0, 0, width, height);
    const { data } = this.#context.getImageData(0, 0, width, height);
    const cells = new Float32Array(COLUMNS * ROWS);
    for (let y = 0, at = 0; y < height; y++) {
      for (let x = 0; x < width; x++, at += 4) {
        const grey = 0.299 * data[at] + 0.587 * data[at + 1] + 0.114 * data[at + 2];
        cells[Math.floor(y / SAMPLES) * COLUMNS + Math.floor(x / SAMPLES)] += grey / SAMPLES ** 2;
      }
    }
    return cells;
  }
}
