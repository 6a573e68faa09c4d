// The socket: one frame in flight, few of a still scene, smaller ones on a slow link, and reconnection by itself.

import { Motion } from "./motion.js";
import { gettext } from "./words.js";

const LEVELS = [
  { side: 640, quality: 0.8 },
  { side: 480, quality: 0.7 },
  { side: 320, quality: 0.6 },
];
const FRAME_MS = 100;
const WATCH_MS = 50; // between two looks for motion
const SLOW_MS = 300;
const QUICK_MS = 130;
const SLOW_REPLIES = 3; // in a row, after which frames get smaller
const QUICK_REPLIES = 30; // and larger again
const SILENT_MS = 10_000;
const MIN_RETRY_MS = 300;
const MAX_RETRY_MS = 4000;
const PROBE_MS = 3000;
// By the socket's close code: after the first kind it stays closed, and after the second it opens again.
const FINAL = { 4408: gettext("Your time as a guest is up. Try again for another turn.") };
const TEMPORARY = { 4503: gettext("The site is busy. Waiting for a free place…") };
const OFFLINE = gettext("The server cannot be reached. Trying again…");

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Link {
  #motion = new Motion();
  #isAnswerAwaited = false;
  #socket = null;
  #level = 0;
  #delays = [];
  #failures = 0;
  #run = 0;

  /** `on` holds the handlers open, reply, down and ended. `probe` is an address that refuses us if the socket would. */
  constructor(path, probe, camera, on) {
    Object.assign(this, { path, probe, camera, on });
  }

  /** A link that is already up stays up, and keeps what the server has learnt. */
  async start() {
    if (this.#socket?.readyState === WebSocket.OPEN) return;
    this.stop();
    const run = this.#run;
    while (run === this.#run) {
      const code = await this.#connect();
      if (run !== this.#run) return;
      if (FINAL[code]) return this.on.ended(FINAL[code]);
      this.on.down(TEMPORARY[code] ?? OFFLINE);
      if (await this.#isRefused()) return location.reload();
      await sleep(Math.min(MIN_RETRY_MS * 2 ** this.#failures++, MAX_RETRY_MS));
    }
  }

  stop() {
    this.#run += 1;
    this.#socket?.close();
  }

  tell(options) {
    this.#isAnswerAwaited = true;
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(options));
  }

  /** Resolves with the close code. A dead network may never report one, so silence counts too. */
  #connect() {
    const socket = (this.#socket = new WebSocket(location.origin.replace("http", "ws") + this.path));
    return new Promise((resolve) => {
      let frame, sentAt, watchdog;
      const expectReply = () => {
        watchdog = setTimeout(() => {
          socket.close();
          resolve();
        }, SILENT_MS);
      };
      const send = async () => {
        while (socket.readyState === WebSocket.OPEN && !(frame = await this.camera.capture(LEVELS[this.#level]))) {
          await sleep(FRAME_MS);
        }
        if (socket.readyState !== WebSocket.OPEN) return;
        [sentAt, this.#isAnswerAwaited] = [performance.now(), false];
        socket.send(frame.jpeg);
        expectReply();
      };
      socket.onopen = () => {
        clearTimeout(watchdog);
        this.on.open?.();
        send();
      };
      socket.onmessage = async ({ data }) => {
        const [reply, delay] = [JSON.parse(data), performance.now() - sentAt];
        clearTimeout(watchdog);
        this.#failures = 0;
        this.#adapt(delay);
        this.on.reply(reply, frame, delay);
        await this.#untilWanted(reply, sentAt, socket);
        send();
      };
      socket.onclose = ({ code }) => {
        clearTimeout(watchdog);
        resolve(code);
      };
      expectReply();
    });
  }

  async #untilWanted({ next_frame_ms: soonest = FRAME_MS, next_still_frame_ms: latest = soonest }, sentAt, socket) {
    const waited = () => performance.now() - sentAt;
    await sleep(soonest - waited());
    while (socket.readyState === WebSocket.OPEN && !this.#isAnswerAwaited && waited() < latest && !this.#isMoving()) {
      await sleep(Math.min(WATCH_MS, latest - waited()));
    }
  }

  #isMoving() {
    return !this.camera.hasPicture || this.#motion.isMoving(this.camera.source);
  }

  #adapt(delay) {
    this.#delays = [...this.#delays, delay].slice(-QUICK_REPLIES);
    const isSlow = this.#delays.length >= SLOW_REPLIES && this.#delays.slice(-SLOW_REPLIES).every((each) => each > SLOW_MS);
    const isQuick = this.#delays.length === QUICK_REPLIES && this.#delays.every((each) => each < QUICK_MS);
    if (!isSlow && !isQuick) return;
    this.#level = Math.max(Math.min(this.#level + (isSlow ? 1 : -1), LEVELS.length - 1), 0);
    this.#delays = [];
  }

  /** A browser does not say why a socket was refused, but an ordinary request does. */
  async #isRefused() {
    const timeout = new AbortController();
    setTimeout(() => timeout.abort(), PROBE_MS);
    try {
      const response = await fetch(this.probe, { method: "HEAD", signal: timeout.signal });
      return response.redirected || [403, 404].includes(response.status);
    } catch {
      return false;
    }
  }
}
