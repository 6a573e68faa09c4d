// A canvas in place of the webcam. It plays one of REELS at ten frames a second, and counts what the page sends.

const player = (window.player = { reel: "empty", start: 0, bytes: 0, longestPause: 0 });

const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (message) {
  player.bytes += message.size ?? message.length;
  player.longestPause = Math.max(player.longestPause, performance.now() - (player.sentAt ?? Infinity));
  player.sentAt = performance.now();
  return send.call(this, message);
};

/** Resolves with the milliseconds from the first picture of someone until their name is on the page. */
player.stepUp = (reel) =>
  new Promise((resolve) => {
    player.play(reel);
    const isNamed = () => document.querySelector(".box.named") && resolve(performance.now() - player.start);
    new MutationObserver(isNamed).observe(document.getElementById("overlay"), { attributes: true, subtree: true });
  });

navigator.mediaDevices.getUserMedia = async () => {
  const decode = (jpeg) => createImageBitmap(new Blob([Uint8Array.from(atob(jpeg), (byte) => byte.charCodeAt(0))]));
  const reels = {};
  for (const [name, jpegs] of Object.entries(REELS)) reels[name] = await Promise.all(jpegs.map(decode));
  const canvas = Object.assign(document.createElement("canvas"), { width: 640, height: 480 });
  const draw = () => {
    const pictures = reels[player.reel];
    canvas.getContext("2d").drawImage(pictures[Math.floor((performance.now() - player.start) / 100) % pictures.length], 0, 0);
  };
  player.play = (reel) => (Object.assign(player, { reel, start: performance.now() }), draw());
  setInterval(draw, 100);
  return canvas.captureStream();
};
