// Keeps the screen on while a camera runs. A device that refuses still works, but may sleep.

// WebKit grants the lock only just after a tap, and every browser drops it when the page is hidden.
const CHANCES = ["click", "touchend", "visibilitychange"];

export class WakeLock {
  #isWanted = false;
  #lock = null;

  constructor() {
    for (const type of CHANCES) document.addEventListener(type, () => this.#request());
  }

  hold() {
    this.#isWanted = true;
    this.#request();
  }

  release() {
    this.#isWanted = false;
    this.#lock?.release();
  }

  get #isMissing() {
    return this.#isWanted && (!this.#lock || this.#lock.released);
  }

  async #request() {
    if (!this.#isMissing) return;
    const lock = await navigator.wakeLock?.request("screen").catch(() => null);
    if (this.#isMissing) this.#lock = lock;
    else lock?.release();
  }
}
