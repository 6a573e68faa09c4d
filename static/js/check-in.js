// What to tell someone who is checking in with nobody watching.

const ARROWS = { left: "←", right: "→" };

export function instruction(faces, mirrored) {
  const { challenge: direction, person, hint } = faces.find((face) => face.challenge) ?? {};
  if (hint) return hint;
  if (direction) {
    const arrow = ARROWS[mirrored === (direction === "left") ? "left" : "right"];
    return `${arrow} ${person ?? "Now"}, turn your head to your ${direction} ${arrow}`;
  }
  const [nearest] = [...faces].sort((first, second) => second.box[2] - first.box[2]);
  if (nearest?.settled && !nearest.person) return nearest.hint ?? "Not recognised. Ask the staff to mark you.";
  return nearest?.hint ?? "Look at the camera to check in";
}
