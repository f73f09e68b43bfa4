// Draws a graph of the chance of winning over the course of a match. Vertical lines show changes caused by the luck
// of the cards, and the other lines show changes caused by play. Those are dashed where the chance is an estimate,
// and solid where it is exact.

import { make } from "./dom.js";

/** @param {string} tag @param {Record<string, string | number>} attributes */
function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

export class Graph {
  /** @param {HTMLElement} root @param {Replay} replay @param {(index: number) => void} jump */
  constructor(root, replay, jump) {
    const frames = replay.frames;
    this.steps = Math.max(frames.length - 1, 1);
    this.cursor = shape("line", { class: "cursor", y2: "100%" });
    const svg = shape("svg", { role: "img", "aria-label": `The chance that ${replay.seats[0]} wins, through the match` });
    svg.append(shape("line", { class: "even", x2: "100%", y1: "50%", y2: "50%" }));
    const points = frames.flatMap(({ chance, luck = 0, exact }, index) =>
      chance === undefined ? [] : [{ index, exact, before: Math.min(Math.max(chance - luck, 0), 1), after: chance }],
    );
    points.forEach((point, place) => {
      const x = this.x(point.index);
      const last = points[place - 1];
      if (frames[point.index].kind === "deal") svg.append(shape("line", { class: "even", x1: x, x2: x, y2: "100%" }));
      if (last) svg.append(shape("line", { class: last.exact ? "moves exact" : "moves", x1: this.x(last.index), y1: y(last.after), x2: x, y2: y(point.before) }));
      svg.append(shape("line", { class: "draws", x1: x, y1: y(point.before), x2: x, y2: y(point.after) }));
    });
    frames.forEach((frame, index) => {
      if (!frame.costly) return;
      const from = points.findLast((point) => point.index < index) ?? points[0];
      const to = points.find((point) => point.index >= index) ?? from;
      const along = to.index > from.index ? (index - from.index) / (to.index - from.index) : 0;
      const cy = y(from.after + along * (to.before - from.after));
      const r = 2.5 + 7.5 * Math.sqrt(frame.costly.size);
      const mark = shape("circle", { class: `side${(frame.seat ?? 0) % 2}`, cx: this.x(index), cy, r });
      mark.appendChild(shape("title", {})).textContent = `${frame.text.split("\n")[0]} ${frame.costly.text}`;
      mark.onclick = (event) => {
        event.stopPropagation();
        jump(index);
      };
      svg.append(mark);
    });
    svg.append(this.cursor);
    svg.onclick = (event) => {
      const box = svg.getBoundingClientRect();
      jump(Math.round(((event.clientX - box.left) / box.width) * this.steps));
    };
    const [top, bottom] = [0, 1].map((side) => make("div", `side${side}`, make("bdi", "name", `${replay.seats[side]} wins`)));
    root.replaceChildren(top, svg, bottom);
  }

  /** @param {number} index */
  x(index) {
    return `${(100 * index) / this.steps}%`;
  }

  /** @param {number} index */
  show(index) {
    for (const end of ["x1", "x2"]) this.cursor.setAttribute(end, this.x(index));
  }
}

/** @param {number} chance */
function y(chance) {
  return `${100 * (1 - chance)}%`;
}
