// Draws the card table from the frames that it is given. It contains none of the game's rules.

import { cardFace, cardName, suitName, suitPicture } from "./cards.js";
import { make } from "./dom.js";

const SLIDE = { duration: 260, easing: "cubic-bezier(.2, .7, .3, 1)" };

export class Felt {
  /** @param {HTMLElement} root @param {string[]} seats */
  constructor(root, seats) {
    this.root = root;
    this.seats = seats;
    /** The seat that is drawn at the bottom of the table. */
    this.near = 0;
    /** @type {Frame | null} */
    this.frame = null;
    root.dataset.players = String(seats.length);
  }

  /**
   * Return the side of the table on which a seat is drawn. Seats go counter-clockwise from the bottom.
   * @param {number} seat
   */
  place(seat) {
    const places = this.seats.length === 2 ? ["south", "north"] : ["south", "east", "north", "west"];
    return places[(seat - this.near + places.length) % places.length];
  }

  /**
   * Draw a frame.
   * @param {Frame} frame
   * @param {boolean} slide Whether to animate the cards from their places in the previous frame.
   */
  show(frame, slide) {
    const last = this.frame;
    const moving = slide && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    const before = moving ? this.boxes() : null;
    const taken = [...this.root.querySelectorAll(".trick .card:not(.leaving)")];
    this.frame = frame;
    this.root.replaceChildren(
      this.stock(frame),
      ...frame.hands.map((_, seat) => this.seat(frame, seat)),
      this.trick(frame),
    );
    if (frame.verdict) this.root.append(make("p", "verdict", frame.verdict));
    if (!before) return;
    this.slideIn(frame, before);
    if (last?.taken && !frame.taken && frame.round === last.round) this.sweep(taken, last.taken.seat);
  }

  /** Turn the cards that may be played into buttons. @param {string[]} cards @param {(card: string) => void} play */
  offer(cards, play) {
    for (const card of cards) {
      const face = this.root.querySelector(`.hand [data-card="${card}"]`);
      if (!face) continue;
      const button = make("button", "playable");
      button.ariaLabel = `Play the ${cardName(card)}`;
      button.onclick = () => play(card);
      face.replaceWith(button);
      button.append(face);
      button.closest(".seat")?.classList.add("choosing");
    }
  }

  /** @param {Frame} frame */
  stock(frame) {
    if (!frame.face_up) return "";
    const pile = make("div", "pile");
    if (frame.stock > 0) pile.append(cardFace(frame.face_up));
    else pile.append(make("span", "gone", suitPicture(frame.face_up)));
    if (frame.stock > 1) pile.append(cardFace(null));
    const trump = make("span", "trump", "Trump", suitPicture(frame.face_up), make("b", "", suitName(frame.face_up)));
    return make("div", "stock", pile, make("p", "", trump, make("span", "", `${frame.stock} to draw`)));
  }

  /** @param {Frame} frame @param {number} seat */
  seat(frame, seat) {
    const plate = make("p", `plate side${seat % 2}`, make("bdi", "name", this.seats[seat]));
    if (this.seats.length > 2) plate.append(make("span", "tag", `seat ${seat}`));
    if (seat === frame.dealer) plate.append(make("span", "tag", "dealer"));
    if (frame.banks) plate.append(make("span", "tag bank", `bank ${frame.banks[seat]}`));
    plate.classList.toggle("to-move", seat === frame.to_move);
    plate.classList.toggle("at-fault", frame.kind === "fault" && seat === frame.seat);
    const hand = make("div", "hand");
    frame.hands[seat].forEach((card, slot) => {
      const face = cardFace(card);
      face.dataset.slot = `${seat}/${slot}`;
      face.classList.toggle("shown", card !== null && frame.shown.includes(card));
      hand.append(face);
    });
    const element = make("div", `seat ${this.place(seat)}`, hand, plate);
    plate.title = this.seats[seat];
    element.dataset.seat = String(seat);
    return element;
  }

  /** @param {Frame} frame */
  trick(frame) {
    const trick = make("div", "trick");
    for (const [seat, card] of frame.table) {
      const face = cardFace(card);
      face.classList.add(`from-${this.place(seat)}`);
      if (seat === frame.table[0][0]) face.append(make("span", "led", "led"));
      if (seat === frame.taken?.seat) {
        face.classList.add("takes");
        face.append(make("span", "worth", `+${frame.taken.points}`));
      }
      trick.append(face);
    }
    return trick;
  }

  /** Return each card's bounding box, keyed by the card's text, or by its slot in a hand if it is face down. */
  boxes() {
    return new Map(this.cards().map((card) => [keyOf(card), card.getBoundingClientRect()]));
  }

  cards() {
    return /** @type {HTMLElement[]} */ ([...this.root.querySelectorAll(".card:not(.leaving)")]);
  }

  /** @param {number | null} seat */
  handBox(seat) {
    return this.root.querySelector(`[data-seat="${seat}"] .hand`)?.getBoundingClientRect();
  }

  /** @param {Frame} frame @param {Map<string, DOMRect>} before */
  slideIn(frame, before) {
    const pile = this.root.querySelector(".pile")?.getBoundingClientRect();
    const drawing = frame.taken !== null || frame.kind === "deal" || frame.kind === "next";
    const after = this.boxes();
    for (const card of this.cards()) {
      const known = frame.kind === "deal" ? undefined : before.get(keyOf(card));
      const drawn = !known && drawing && card.dataset.slot !== undefined;
      const from = known ?? (drawn ? pile : card.closest(".trick") && this.handBox(frame.seat));
      const to = after.get(keyOf(card));
      if (!from || !to) continue;
      const start = { translate: offset(to, from), opacity: drawn ? 0 : 1, offset: 0 };
      card.animate([start], { ...SLIDE, delay: drawn ? SLIDE.duration : 0, fill: "backwards" });
    }
  }

  /**
   * Animate the cards of a finished trick moving to the seat that took it.
   * @param {Element[]} cards
   * @param {number} seat
   */
  sweep(cards, seat) {
    const to = this.handBox(seat);
    if (!to) return;
    for (const card of cards) {
      card.classList.add("leaving");
      card.ariaHidden = "true";
      this.root.querySelector(".trick")?.prepend(card);
      const end = { translate: offset(card.getBoundingClientRect(), to), opacity: 0 };
      card.animate([end], SLIDE).onfinish = () => card.remove();
    }
  }
}

/** @param {HTMLElement} card */
function keyOf(card) {
  return card.dataset.card ?? card.dataset.slot ?? "stock";
}

/**
 * Return the CSS translation from the centre of one box to the centre of another.
 * @param {DOMRect} from
 * @param {DOMRect} to
 */
function offset(from, to) {
  const across = to.x + to.width / 2 - from.x - from.width / 2;
  const down = to.y + to.height / 2 - from.y - from.height / 2;
  return `${across}px ${down}px`;
}
