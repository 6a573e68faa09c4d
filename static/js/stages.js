// The pictures, plots and times of each stage.

const SVG = "http://www.w3.org/2000/svg";

function figure(container, name, tag) {
  let found = [...container.children].find((each) => each.dataset.name === name);
  if (!found) {
    found = container.appendChild(document.createElement("figure"));
    found.dataset.name = name;
    const drawing = tag === "svg" ? document.createElementNS(SVG, tag) : document.createElement(tag);
    drawing.setAttribute("aria-hidden", "true");
    found.append(drawing, Object.assign(document.createElement("figcaption"), { textContent: name }));
  }
  return found.firstChild;
}

function plot(svg, { values, chosen }) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  svg.setAttribute("class", "chart");
  svg.setAttribute("viewBox", `0 0 ${values.length} 100`);
  svg.setAttribute("preserveAspectRatio", "none");
  const bars = values.map((value, x) => {
    const bar = document.createElementNS(SVG, "rect");
    const height = 8 + (87 * (value - low)) / (high - low || 1);
    const attributes = { x, y: 100 - height, width: 0.9, height, class: chosen[x] ? "chosen" : "" };
    for (const [name, text] of Object.entries(attributes)) bar.setAttribute(name, text);
    return bar;
  });
  svg.replaceChildren(...bars);
}

export function drawStages(container, { pictures, plots }) {
  for (const [name, address] of Object.entries(pictures)) figure(container, name, "img").src = address;
  for (const [name, values] of Object.entries(plots)) plot(figure(container, name, "svg"), values);
}

export function inWords(milliseconds) {
  return Object.entries(milliseconds).map(([stage, time]) => `${stage} ${time.toFixed(1)} ms`).join(" · ");
}
