// A person's seat. Events arrive as fast as the bot plays, and are shown at a pace that can be followed.

import { cardName } from "./cards.js";
import { make, part } from "./dom.js";
import { Felt } from "./felt.js";
import { isLogged, logLine, reveal, showCaption, showScore } from "./panel.js";

const BEAT_MS = 500;
const TRICK_MS = 1400;

const choices = part("choices", HTMLElement);
const log = part("log", HTMLElement);
/** @type {{game: Game, felt: Felt} | null} */
let table = null;
let shown = Promise.resolve();
/** Settles once the latest frame has been on view for long enough. */
let seen = Promise.resolve();
let hurry = () => {};
let byKeyboard = false;

/** @param {number} milliseconds @returns {Promise<void>} */
function linger(milliseconds) {
  return new Promise((resolve) => {
    hurry = resolve;
    setTimeout(resolve, milliseconds);
  });
}

/** @param {string} label @param {() => void} onclick */
function choice(label, onclick) {
  const button = make("button", "button", label);
  button.onclick = onclick;
  return button;
}

/** @param {string} label */
function waitForClick(label) {
  return new Promise((resolve) => {
    const button = choice(label, () => resolve(button.remove()));
    choices.append(button);
    button.focus({ preventScroll: true });
  });
}

/** @param {Turn} turn @param {string} action */
async function move(turn, action) {
  byKeyboard = document.querySelector(":focus-visible") !== null;
  withdraw();
  const body = JSON.stringify({ turn: turn.id, action });
  const sent = await fetch("move", { method: "POST", body }).catch(() => null);
  if (sent) return;
  offer(turn);
  choices.prepend(make("span", "bad", "That move did not arrive. Is brisca play still running?"));
}

function withdraw() {
  choices.replaceChildren();
  if (table?.felt.frame) table.felt.show(table.felt.frame, false);
}

/** @param {Turn} turn */
function offer(turn) {
  const felt = table?.felt;
  if (!felt?.frame?.face_up) return;
  const faceUp = cardName(felt.frame.face_up);
  const plays = turn.actions.filter((action) => /^\d/.test(action));
  felt.offer(plays, (card) => move(turn, card));
  choices.replaceChildren(make("b", "", "Your turn: choose a card."));
  for (const action of turn.actions.filter((action) => !plays.includes(action))) {
    const label = action === "black" ? "Show the Black Hand" : `Swap the ${cardName(action.slice(1))} for the ${faceUp}`;
    choices.append(choice(label, () => move(turn, action)));
  }
  if (byKeyboard) /** @type {HTMLElement | null} */ (felt.root.querySelector(".playable"))?.focus();
}

/**
 * @param {Frame} frame
 * @param {boolean} own Whether it is the person's own move, which waits for nothing.
 * @param {boolean} live False while catching up after a reload.
 */
async function showFrame(frame, own, live) {
  if (!table) return;
  if (!own) await seen;
  if (live && frame.kind === "deal" && frame.round > 1) await waitForClick("Next round");
  choices.replaceChildren();
  table.felt.show(frame, live);
  showScore(table.game, frame);
  showCaption(frame);
  if (frame.kind === "deal") log.replaceChildren();
  if (isLogged(frame)) reveal(log.appendChild(logLine(table.game, frame, "div")));
  if (live) seen = linger(isLogged(frame) ? TRICK_MS : BEAT_MS);
}

/** @param {TableEvent} event @param {boolean} live */
async function handle(event, live) {
  switch (event.type) {
    case "match":
      if (live && table) await waitForClick("Next match");
      table = { game: event.game, felt: new Felt(part("felt", HTMLElement), event.game.seats) };
      table.felt.near = event.seat;
      return;
    case "frame":
      return showFrame(event.frame, event.own, live);
    case "turn":
      return offer(event.turn);
    case "stored": {
      const [replay, review] = ["Watch the replay", "Review your play"].map((label) => make("a", "button", label));
      replay.href = event.url;
      review.href = event.review;
      return choices.replaceChildren(replay, review);
    }
    case "over":
      return choices.append(make("span", "", event.text));
  }
}

const stream = new EventSource("events");
stream.onopen = () => document.body.classList.remove("offline");
stream.onerror = () => document.body.classList.add("offline");
stream.onmessage = (/** @type {MessageEvent<string>} */ message) => {
  /** @type {TableEvent} */
  const event = JSON.parse(message.data);
  const live = Number(message.lastEventId) > Number(part("felt", HTMLElement).dataset.seen);
  if (event.type === "over") stream.close();
  shown = shown.then(() => handle(event, live));
};
part("felt", HTMLElement).addEventListener("click", () => hurry(), { capture: true });
document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.repeat) return;
  /** @type {HTMLElement | undefined} */ (document.querySelectorAll(".playable")[Number(event.key) - 1])?.click();
});
