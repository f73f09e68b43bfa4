// Names and draws cards. A card is represented by its text, such as "12b", or by null if it is face down.

import { make, picture } from "./dom.js";

/** @type {Record<string, string>} */
const SUITS = { o: "oros", c: "copas", e: "espadas", b: "bastos" };

/** @param {string} card */
export function suitName(card) {
  return SUITS[card.slice(-1)];
}

/** @param {string} card */
export function suitPicture(card) {
  return picture(`suit-${card.slice(-1)}`);
}

/** @param {string} card */
export function cardName(card) {
  return `${card.slice(0, -1)} of ${suitName(card)}`;
}

/** @param {string | null} card */
export function cardFace(card) {
  const face = make("span", "card", picture(`card-${card ?? "back"}`));
  face.role = "img";
  face.ariaLabel = card ? cardName(card) : "a face-down card";
  if (card) face.dataset.card = card;
  return face;
}

/** Return an element that shows a card small enough to fit in a line of text. @param {string} card */
export function cardChip(card) {
  const chip = make("span", "chip", card.slice(0, -1), suitPicture(card));
  chip.role = "img";
  chip.ariaLabel = cardName(card);
  return chip;
}
