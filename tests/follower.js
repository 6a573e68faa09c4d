// A canvas in place of the webcam. It shows the picture in JPEGS for the last prompt that came over a socket.

let prompt = "ahead";

window.WebSocket = class extends WebSocket {
  constructor(...address) {
    super(...address);
    prompt = "ahead";
    this.addEventListener("message", ({ data }) => {
      const { faces, greeting } = JSON.parse(data);
      prompt = greeting ? "ahead" : (faces.find((face) => face.challenge)?.challenge ?? prompt);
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
