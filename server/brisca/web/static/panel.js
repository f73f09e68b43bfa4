// Draws the panel beside the card table: the score, a caption for the latest move, and a log of the current round.

import { cardChip } from "./cards.js";
import { make, part } from "./dom.js";

const LONGEST_IN_LOG = 32;

/** @param {Game} game @param {Frame} frame */
export function showScore(game, frame) {
  const sides = [0, 1].map((side) => {
    const bar = make("span", "");
    bar.style.width = `${(100 * frame.points[side]) / 120}%`;
    return make(
      "div",
      `score-side side${side}`,
      make("bdi", "name", game.seats[side]),
      make("b", "rounds", String(frame.rounds_won[side])),
      make("b", "points", String(frame.points[side])),
      make("span", "points-bar", bar),
    );
  });
  const heads = [`First to ${game.rounds_to_win}`, "Rounds", "Points"].map((text) => make("span", "", text));
  part("score", HTMLElement).replaceChildren(make("div", "score-head", ...heads), ...sides);
  part("where", HTMLElement).textContent = `Round ${frame.round}, trick ${frame.trick}`;
}

/** @param {Frame} frame */
export function showCaption(frame) {
  const caption = part("caption", HTMLElement);
  caption.classList.toggle("fault", frame.kind === "fault");
  const [move, trick] = frame.text.split("\n");
  caption.replaceChildren(make("p", "", move, " ", make("span", "quiet", frame.timing ?? "")));
  if (trick) caption.append(make("p", "", trick));
  if (frame.verdict) caption.append(make("p", "outcome lines", frame.verdict));
  if (frame.costly) caption.append(make("p", "bad", frame.costly.text));
  if (frame.note) caption.append(make("p", "note", frame.note));
  if (frame.withheld) caption.append(make("p", "quiet", frame.withheld));
  caption.scrollTop = 0;
}

/** Return whether a frame gets a line in the round's log. @param {Frame} frame */
export function isLogged(frame) {
  return frame.kind === "play" ? frame.taken !== null : ["exchange", "black", "fault"].includes(frame.kind);
}

/** @param {Game} game @param {Frame} frame @param {"a" | "div"} tag */
export function logLine(game, frame, tag) {
  const seat = frame.taken?.seat ?? frame.seat ?? 0;
  const cards = frame.taken ? frame.table.map(([, card]) => card) : frame.shown;
  const word = { exchange: "swap", black: "Black Hand", fault: "fault", deal: "", play: "", next: "" }[frame.kind];
  return make(
    tag,
    `log-line side${seat % 2} is-${frame.kind}`,
    make("span", "quiet", frame.taken ? String(frame.trick) : ""),
    make("span", "chips", ...cards.map(cardChip)),
    make("bdi", game.seats.some((name) => name.length > LONGEST_IN_LOG) ? "name long" : "name", game.seats[seat]),
    make("b", "", frame.taken ? `+${frame.taken.points}` : word),
  );
}

/** Scroll a list, but not the page, until this item of it is in view. @param {HTMLElement} item */
export function reveal(item) {
  const list = /** @type {HTMLElement} */ (item.parentElement);
  const [outer, inner] = [list.getBoundingClientRect(), item.getBoundingClientRect()];
  list.scrollTop += Math.max(0, inner.bottom - outer.bottom) + Math.min(0, inner.top - outer.top);
  list.scrollLeft += Math.max(0, inner.right - outer.right) + Math.min(0, inner.left - outer.left);
}
