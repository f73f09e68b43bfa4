// The page at which a person plays. Events arrive as fast as the bot moves, so they are queued and shown slowly
// enough for a person to follow.

import { cardName } from "./cards.js";
import { make, part } from "./dom.js";
import { Felt } from "./felt.js";
import { setOffline } from "./offline.js";
import { isLogged, logLine, reveal, showCaption, showScore } from "./panel.js";
import { fetchPatiently } from "./requests.js";

const BEAT_MS = 500;
const TRICK_MS = 1400;
const RETRY_MS = 2000;
const DOUBLE_CLICK_MS = 600;
/** @type {Record<string, string>} */
const LABELS = { black: "Show the Black Hand", round: "Next round", match: "Next match", stop: "Stop here" };

const choices = part("choices", HTMLElement);
const log = part("log", HTMLElement);
const lastTrick = part("last-trick", HTMLElement);
/** @type {{game: Game, felt: Felt} | null} */
let table = null;
/** @type {EventSource | null} */
let stream = null;
let shown = Promise.resolve();
/** Resolves once the latest frame has been shown for long enough. */
let seen = Promise.resolve();
let hurry = () => {};
/** `received` counts the events so far. Those numbered up to `past` are old, and are shown without a pause. */
let [received, past] = [0, 0];
let movedAt = -Infinity;
let byKeyboard = false;
let isOver = false;
/** The addresses of the finished matches' replays. @type {string[]} */
let replays = [];

/** @param {number} milliseconds @returns {Promise<void>} */
function linger(milliseconds) {
  return new Promise((resolve) => {
    hurry = resolve;
    setTimeout(resolve, milliseconds);
  });
}

/** @param {Turn} turn @param {string} action */
async function move(turn, action) {
  byKeyboard = document.querySelector(":focus-visible") !== null;
  movedAt = performance.now();
  withdraw();
  const body = JSON.stringify({ turn: turn.id, action });
  const answer = await fetchPatiently("move", { method: "POST", body });
  // 409 means that the turn has been answered, by an earlier try or in another tab.
  if (answer?.ok || answer?.status === 409 || isOver) return;
  offer(turn);
  choices.prepend(make("span", "bad", "That move did not arrive. Is brisca play still running?"));
}

function withdraw() {
  choices.replaceChildren();
  if (table?.felt.frame) table.felt.show(table.felt.frame, false);
}

/** @param {Turn} turn */
function offer(turn) {
  const [felt, frame] = [table?.felt, table?.felt.frame];
  if (!felt || !frame) return;
  const plays = turn.actions.filter((action) => /^\d/.test(action));
  if (plays.length) {
    const which = felt.seats.length === 2 ? "" : frame.to_move === felt.near ? " from the bottom hand" : " from the top hand";
    felt.offer(plays, (card) => move(turn, card));
    choices.replaceChildren(make("b", "", `Your turn: choose a card${which}.`));
    if (byKeyboard) /** @type {HTMLElement | null} */ (felt.root.querySelector(".playable"))?.focus();
  }
  for (const action of turn.actions.filter((action) => !plays.includes(action))) {
    const label = LABELS[action] ?? `Swap the ${cardName(action.slice(1))} for the ${cardName(frame.face_up ?? "")}`;
    const button = choices.appendChild(make("button", action === "stop" ? "button plain" : "button", label));
    button.onclick = () => move(turn, action);
    if (!plays.length && action !== "stop") button.focus({ preventScroll: true });
  }
}

function showEndOfLog() {
  if (log.lastElementChild instanceof HTMLElement) reveal(log.lastElementChild);
}

function showEarlierReplays() {
  const links = replays.map((url, index) => Object.assign(make("a", "", `Replay of match ${index + 1}`), { href: url }));
  part("earlier", HTMLElement).replaceChildren(...links.map((link) => make("li", "", link)));
}

/** @param {Frame} frame @param {boolean} live */
function showFrame(frame, live) {
  if (!table) return;
  const before = table.felt.frame;
  if (before?.taken) lastTrick.textContent = `Last trick: ${before.text.split("\n")[1]}`;
  if (frame.taken || frame.verdict || frame.kind === "deal") lastTrick.textContent = "";
  choices.replaceChildren();
  table.felt.show(frame, live);
  showScore(table.game, frame);
  showCaption(frame);
  if (frame.kind === "deal") log.replaceChildren();
  if (isLogged(frame)) log.append(logLine(table.game, frame, "div"));
  showEndOfLog();
  if (live) seen = linger(isLogged(frame) ? TRICK_MS : BEAT_MS);
}

/** @param {TableEvent} event @param {number} number */
async function handle(event, number) {
  switch (event.type) {
    case "earlier":
      replays = event.urls;
      return;
    case "match":
      showEarlierReplays();
      table = { game: event.game, felt: new Felt(part("felt", HTMLElement), event.game.seats) };
      table.felt.near = event.seat;
      return;
    case "frame":
      await seen;
      return showFrame(event.frame, number > past && !document.hidden);
    case "turn":
      return offer(event.turn);
    case "answered":
      return choices.replaceChildren();
    case "stored": {
      const [replay, review] = ["Watch the replay", "Review your play"].map((label) => make("a", "button", label));
      replay.href = event.url;
      replays.push(event.url);
      review.href = event.review;
      if (event.failure) part("caption", HTMLElement).append(make("p", "bad lines", event.failure));
      return choices.replaceChildren(replay, review);
    }
    case "over":
      isOver = true;
      if (event.finished) return lastTrick.replaceChildren(event.text);
      withdraw();
      return choices.replaceChildren(make("b", "bad", event.text));
  }
}

// Subscribe to the server's events. Each new stream first repeats the events of the current match so far.
function follow() {
  stream?.close();
  stream = new EventSource("events");
  stream.onopen = () => setOffline(false);
  stream.onerror = () => {
    setOffline(true);
    // The browser does not reconnect by itself after an HTTP error, such as one from a proxy.
    if (stream?.readyState === EventSource.CLOSED) setTimeout(follow, RETRY_MS);
  };
  stream.onmessage = (/** @type {MessageEvent<string>} */ message) => {
    /** @type {TableEvent & {old: boolean}} */
    const event = JSON.parse(message.data);
    const number = ++received;
    // Once the person has answered, in any tab, they have seen all that came before.
    if (event.old || event.type === "answered") {
      past = number;
      hurry();
    }
    if (event.type === "over") stream?.close();
    shown = shown.then(() => handle(event, number));
  };
}

// "pageshow" also fires when the Back button restores this page from the browser's cache, after it has missed events.
addEventListener("pageshow", follow);
// The log shrinks when the caption above it grows, which would hide its last lines.
new ResizeObserver(showEndOfLog).observe(log);
addEventListener("pagehide", () => stream?.close());
part("felt", HTMLElement).addEventListener("click", (event) => {
  if (event.detail < 2 && performance.now() > movedAt + DOUBLE_CLICK_MS) hurry();
});
document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.repeat) return;
  /** @type {HTMLElement | undefined} */ (document.querySelectorAll(".playable")[Number(event.key) - 1])?.click();
});
