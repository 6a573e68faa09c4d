// Where frames come from: a webcam, or a photo or video file in its place.

import { fill, gettext } from "./words.js";

const BUSY = gettext("The camera is in use by another program. Close that program, then try again.");
const PROBLEMS = {
  NotAllowedError: gettext("This site may not use the camera. Allow it in the browser's address bar, then try again."),
  NotFoundError: gettext("No camera was found. Plug one in, then try again."),
  NotReadableError: BUSY,
  AbortError: BUSY,
};
const PLAIN_HTTP = gettext("Browsers share the camera only over HTTPS or on localhost. Start the site with “faceweb serve --lan”, and open its https:// address.");
const CHOICE = "faceweb-camera";

export class Camera {
  #canvas = document.createElement("canvas");
  #stream = null;
  #fileAddress = null;
  #closings = 0;

  constructor(video, image, onLost) {
    Object.assign(this, { video, image, onLost });
  }

  /** Throws an error whose message is fit to show. Resolves with null if it was closed while the browser asked. */
  async open(deviceId = localStorage.getItem(CHOICE)) {
    if (!isSecureContext) throw new Error(PLAIN_HTTP);
    this.close();
    const which = deviceId ? { deviceId: { exact: deviceId } } : { facingMode: "user" };
    const closings = this.#closings;
    let stream;
    try {
      stream = await navigator.mediaDevices.getUserMedia({ video: { ...which, width: 640, height: 480 } });
    } catch (error) {
      if (deviceId && ["OverconstrainedError", "NotFoundError"].includes(error.name)) return this.open(null);
      const message = PROBLEMS[error.name] ?? fill(gettext("The camera could not be started (%(reason)s)."), { reason: error.name });
      throw Object.assign(new Error(message), { isBusy: message === BUSY, deviceId });
    }
    const [track] = stream.getVideoTracks();
    if (closings !== this.#closings) {
      track.stop();
      return null;
    }
    track.onended = this.onLost;
    this.video.srcObject = this.#stream = stream;
    await this.video.play();
    if (deviceId) localStorage.setItem(CHOICE, deviceId);
    return track.getSettings();
  }

  async openFile(file) {
    this.close();
    const isVideo = file.type.startsWith("video/");
    [this.video.hidden, this.image.hidden] = [!isVideo, isVideo];
    this.source.src = this.#fileAddress = URL.createObjectURL(file);
    try {
      await (isVideo ? this.video.play() : this.image.decode());
    } catch {
      throw new Error(gettext("This browser cannot show that file. Try a JPEG, a PNG or an MP4."));
    }
  }

  close() {
    this.#closings += 1;
    this.#stream?.getTracks().forEach((track) => track.stop());
    URL.revokeObjectURL(this.#fileAddress);
    this.#stream = this.video.srcObject = null;
    this.video.removeAttribute("src");
    this.video.load();
    [this.video.hidden, this.image.hidden] = [false, true];
  }

  async choices() {
    return (await navigator.mediaDevices.enumerateDevices()).filter((device) => device.kind === "videoinput");
  }

  get isOn() {
    return this.#stream !== null;
  }

  get source() {
    return this.video.hidden ? this.image : this.video;
  }

  get size() {
    const { videoWidth, videoHeight, naturalWidth, naturalHeight } = this.source;
    return { width: videoWidth ?? naturalWidth, height: videoHeight ?? naturalHeight };
  }

  get hasPicture() {
    return this.size.width > 0 && (this.source !== this.video || this.video.readyState >= HTMLMediaElement.HAVE_CURRENT_DATA);
  }

  /** The current frame as a JPEG, never mirrored; null while there is no picture. */
  async capture({ side, quality }) {
    if (!this.hasPicture) return null;
    const { size } = this;
    const scale = Math.min(side / Math.max(size.width, size.height), 1);
    const [width, height] = [Math.round(size.width * scale), Math.round(size.height * scale)];
    Object.assign(this.#canvas, { width, height });
    this.#canvas.getContext("2d", { willReadFrequently: true }).drawImage(this.source, 0, 0, width, height);
    const jpeg = await new Promise((resolve) => this.#canvas.toBlob(resolve, "image/jpeg", quality));
    return jpeg && { jpeg, width, height };
  }
}
