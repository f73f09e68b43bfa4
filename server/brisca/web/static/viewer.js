// The replay viewer, which steps through a match's frames. It keeps the URL up to date, so that any move can be
// linked to.

import { make, part } from "./dom.js";
import { Felt } from "./felt.js";
import { Graph } from "./graph.js";
import { isLogged, logLine, reveal, showCaption, showScore } from "./panel.js";

export class Viewer {
  /**
   * Set up the viewer for one replay.
   * @param {Replay} replay
   * @param {string} prefix The text that comes before the position in a URL fragment.
   */
  constructor(replay, prefix) {
    this.replay = replay;
    this.prefix = prefix;
    this.frames = replay.frames;
    this.index = 0;
    /** The seat at the bottom of the table while all hands are shown. */
    this.near = 0;
    this.timer = 0;
    this.linkTimer = 0;
    this.felt = new Felt(part("felt", HTMLElement), replay.seats);
    this.graph = new Graph(part("graph", HTMLElement), replay, (index) => this.jump(index));
    this.scrub = part("scrub", HTMLInputElement);
    this.eyes = part("eyes", HTMLSelectElement);
    this.scrub.max = String(this.frames.length - 1);
    this.eyes.replaceChildren(
      new Option("All hands", ""),
      ...replay.seats.map((name, seat) => new Option(`Seat ${seat}: ${name}`, String(seat))),
    );
    this.listen();
  }

  listen() {
    /** @type {Record<string, () => void>} */
    const steps = {
      first: () => this.jump(0),
      "trick-back": () => this.jump(this.nextStop(-1, (frame) => frame.taken !== null || frame.kind === "deal")),
      back: () => this.jump(this.index - 1),
      play: () => (this.timer ? this.pause() : this.play()),
      forward: () => this.jump(this.index + 1),
      "trick-forward": () => this.jump(this.nextStop(1, (frame) => frame.taken !== null || !!frame.verdict)),
      last: () => this.jump(this.frames.length - 1),
      costly: () => this.jump(this.nextCostly()),
    };
    for (const [name, step] of Object.entries(steps)) part(name, HTMLButtonElement).onclick = step;
    /** @type {Record<string, () => void>} */
    const keys = {
      Home: steps.first,
      ArrowUp: steps["trick-back"],
      ArrowLeft: steps.back,
      " ": steps.play,
      ArrowRight: steps.forward,
      ArrowDown: steps["trick-forward"],
      End: steps.last,
      c: steps.costly,
      v: () => {
        this.eyes.selectedIndex = (this.eyes.selectedIndex + 1) % this.eyes.length;
        this.show(this.index);
      },
    };
    // A focused control handles its own keys only if the reader tabbed to it. After a click, the keys still control
    // the replay.
    let tabbed = false;
    document.onpointerdown = () => (tabbed = false);
    document.onkeydown = (event) => {
      tabbed ||= event.key === "Tab";
      const own = event.key === " " ? "select, button, summary" : /Up|Down|Home|End/.test(event.key) && "select";
      const control = own && event.target instanceof Element && event.target.closest(own);
      const modified = event.altKey || event.ctrlKey || event.metaKey;
      if ((control && tabbed) || modified || !Object.hasOwn(keys, event.key)) return;
      event.preventDefault();
      // Remove the focus, because Firefox passes the key to a focused button or menu despite preventDefault.
      if (!tabbed && event.target instanceof HTMLElement) event.target.blur();
      keys[event.key]();
    };
    this.scrub.oninput = () => this.jump(this.scrub.valueAsNumber);
    this.eyes.onchange = () => this.show(this.index);
  }

  close() {
    this.pause();
    clearTimeout(this.linkTimer);
    document.onkeydown = document.onpointerdown = null;
  }

  /**
   * Show the position that a URL fragment names, such as "2:17", "2:17/seat1" or "2:17/near1".
   * @param {string} place
   */
  open(place) {
    const [rest, near] = place.split("/near");
    const [anchor, seat = ""] = rest.split("/seat");
    this.near = Object.hasOwn(this.replay.seats, near) ? Number(near) : 0;
    this.eyes.value = Object.hasOwn(this.replay.seats, seat) ? seat : "";
    const index = anchor === "end" ? this.frames.length - 1 : this.frames.findIndex((frame) => frame.anchor === anchor);
    this.jump(index);
    const missing = part("missing", HTMLElement);
    if (anchor && index < 0) missing.textContent = `This match has no position ${anchor.slice(0, 20)}, so this is its start.`;
    else if (seat !== this.eyes.value) missing.textContent = "This match has no such seat, so all hands are shown.";
  }

  /** @param {number} direction @param {(frame: Frame) => boolean} stops */
  nextStop(direction, stops) {
    let index = this.index + direction;
    while (this.frames[index] && !stops(this.frames[index])) index += direction;
    return index;
  }

  /** Return the indexes of the costly moves, worst first. In one seat's view, return only that seat's moves. */
  worstFirst() {
    const own = (/** @type {Frame} */ frame) => !this.eyes.value || frame.seat === Number(this.eyes.value);
    const places = this.frames.flatMap((frame, index) => (frame.costly && own(frame) ? [index] : []));
    const size = (/** @type {number} */ index) => this.frames[index].costly?.size ?? 0;
    return places.sort((one, other) => size(other) - size(one));
  }

  /**
   * Return the index of the next worst move if a costly move is being shown, and otherwise that of the worst move.
   */
  nextCostly() {
    const places = this.worstFirst();
    return places[(places.indexOf(this.index) + 1) % places.length] ?? this.index;
  }

  /** @param {number} index */
  jump(index) {
    this.pause();
    this.show(Math.max(0, Math.min(index, this.frames.length - 1)));
  }

  play() {
    part("play", HTMLButtonElement).ariaPressed = "true";
    this.show((this.index + 1) % this.frames.length);
    if (this.index === this.frames.length - 1) return this.pause();
    const frame = this.frames[this.index];
    const beats = frame.verdict ? 4 : isLogged(frame) ? 2 : 1;
    this.timer = setTimeout(() => this.play(), beats * Number(part("pace", HTMLSelectElement).value));
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = 0;
    part("play", HTMLButtonElement).ariaPressed = "false";
  }

  /** Return the URL fragment for a frame, as seen from the current point of view. @param {{anchor: string}} frame */
  link(frame) {
    const view = this.eyes.value ? `/seat${this.eyes.value}` : this.near ? `/near${this.near}` : "";
    return `#${this.prefix}${frame.anchor}${view}`;
  }

  /** Return the frame without the cards and notes that the chosen seat could not see. @param {Frame} frame */
  masked(frame) {
    if (!this.eyes.value) return frame;
    const own = Number(this.eyes.value);
    const hands = frame.hands.map((hand, seat) =>
      hand.map((card) => (seat === own || (card && frame.shown.includes(card)) ? card : null)),
    );
    return frame.seat === own ? { ...frame, hands } : { ...frame, hands, note: "", costly: undefined };
  }

  /** @param {number} index */
  show(index) {
    const frame = this.masked(this.frames[index]);
    this.felt.near = this.eyes.value ? Number(this.eyes.value) : this.near;
    this.felt.show(frame, index === this.index + 1);
    this.index = index;
    part("missing", HTMLElement).textContent = "";
    showScore(this.replay, frame);
    showCaption(frame);
    this.graph.show(index);
    const better = frame.costly?.better && this.felt.root.querySelector(`[data-card="${frame.costly.better}"]`);
    if (better) better.classList.add("better");
    const [costly, worst] = [part("costly", HTMLButtonElement), this.worstFirst()];
    costly.disabled = worst.length === 0;
    costly.textContent = worst.slice(0, -1).includes(index) ? "Next worst" : "Worst move";
    for (const fault of document.querySelectorAll(".title a[data-anchor]")) {
      fault.setAttribute("href", this.link({ anchor: fault.getAttribute("data-anchor") ?? "" }));
    }
    this.showRounds(frame);
    this.showLog(frame);
    this.scrub.value = String(index);
    this.scrub.ariaValueText = `Round ${frame.round}, trick ${frame.trick}`;
    const link = part("link", HTMLAnchorElement);
    link.textContent = link.dataset.anchor = frame.anchor;
    link.href = this.link(frame);
    // Delay the URL update. Browsers limit how often it may change, and a held key or the slider would exceed that.
    clearTimeout(this.linkTimer);
    const address = location.href;
    this.linkTimer = setTimeout(() => {
      // Skip the update if the reader has followed a link meanwhile, whose hashchange event may still be pending.
      if (location.href === address) history.replaceState(null, "", link.href);
    }, 300);
  }

  /** @param {Frame} now */
  showRounds(now) {
    const deals = this.frames.filter((frame) => frame.kind === "deal");
    const links = deals.map((deal) => {
      const end = this.frames.findLast((frame) => frame.round === deal.round) ?? deal;
      const winner = end.rounds_won.findIndex((won, side) => won > deal.rounds_won[side]);
      const score = make("small", "", winner < 0 ? "stopped" : end.kind === "black" ? "Black Hand" : end.points.join("–"));
      const link = make("a", `side${winner}`, `Round ${deal.round}`, score);
      link.href = this.link(deal);
      link.ariaCurrent = deal.round === now.round ? "step" : null;
      return link;
    });
    replaceLinks(part("rounds", HTMLElement), links);
    reveal(links[now.round - 1]);
  }

  /** Draw the log of the current round. In one seat's view, later tricks are left out. @param {Frame} now */
  showLog(now) {
    const lines = this.frames.flatMap((frame, index) => {
      const ahead = index > this.index;
      if (frame.round !== now.round || !isLogged(frame) || (ahead && this.eyes.value)) return [];
      const line = logLine(this.replay, frame, "a");
      line.setAttribute("href", this.link(frame));
      line.classList.toggle("ahead", ahead);
      line.ariaCurrent = index === this.index ? "step" : null;
      return [line];
    });
    replaceLinks(part("log", HTMLElement), lines);
    const latest = lines.findLast((line) => !line.classList.contains("ahead")) ?? lines[0];
    if (latest) reveal(latest);
  }
}

/**
 * Replace an element's children with `links`, and keep the keyboard focus at the same position.
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} links
 */
function replaceLinks(parent, links) {
  const focused = [...parent.children].findIndex((link) => link === document.activeElement);
  parent.replaceChildren(...links);
  links[focused]?.focus({ preventScroll: true });
}
