// A canvas in place of the webcam. It shows the picture in JPEGS for the last prompt that came over a socket.

let prompt = "ahead";
let prompted = 0;
const PROMPT_KEPT_MS = 800; // after which the page takes its arrow away

window.WebSocket = class extends WebSocket {
  constructor(...address) {
    super(...address);
    prompt = "ahead";
    this.addEventListener("message", ({ data }) => {
      const { faces, greeting } = JSON.parse(data);
      const asked = faces.find((face) => face.challenge)?.challenge;
      if (asked) [prompt, prompted] = [asked, performance.now()];
      else if (greeting || performance.now() - prompted > PROMPT_KEPT_MS) prompt = "ahead";
    });
  }
};

async function followingWebcam() {
  const pictures = {};
  for (const [pose, jpeg] of Object.entries(JPEGS)) {
    pictures[pose] = await createImageBitmap(new Blob([Uint8Array.from(atob(jpeg), (byte) => byte.charCodeAt(0))]));
  }
  const { width, height } = pictures.ahead;
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  setInterval(() => canvas.getContext("2d").drawImage(pictures[prompt], 0, 0), 50);
  return canvas.captureStream();
}

if (navigator.mediaDevices) navigator.mediaDevices.getUserMedia = followingWebcam;
