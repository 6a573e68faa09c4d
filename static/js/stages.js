// The pictures, plots and times of each stage.

import { fill, gettext } from "./words.js";

const SVG = "http://www.w3.org/2000/svg";
const MIN_BAR = 8; // per cent of a plot's height
const MAX_BAR = 95;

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
  const low = Math.min(...values);
  const range = Math.max(...values) - low || 1;
  svg.setAttribute("class", "chart");
  svg.setAttribute("viewBox", `0 0 ${values.length} 100`);
  svg.setAttribute("preserveAspectRatio", "none");
  const bars = values.map((value, x) => {
    const bar = document.createElementNS(SVG, "rect");
    const height = MIN_BAR + ((MAX_BAR - MIN_BAR) * (value - low)) / range;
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
  const number = new Intl.NumberFormat(document.documentElement.lang, { minimumFractionDigits: 1 });
  const describe = ([stage, time]) => fill(gettext("%(stage)s: %(time)s ms"), { stage, time: number.format(time) });
  return Object.entries(milliseconds).map(describe).join(" · ");
}
