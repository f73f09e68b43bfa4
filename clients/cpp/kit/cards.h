// What the cards are worth, and who takes a trick.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "brisca/v1/game.pb.h"

namespace brisca {

using v1::Action;
using v1::Card;
using v1::Observation;
using v1::Suit;

// A card on the table, and the seat that played it.
struct Played {
  std::uint32_t seat;
  Card card;
};

constexpr Suit SuitOf(Card card) { return static_cast<Suit>(card / 100); }

// The number on the card: 1 to 7, or 10 to 12.
constexpr int Number(Card card) { return card % 100; }

// What the card scores. The deck holds 120.
constexpr int Points(Card card) {
  constexpr std::array kByNumber{0, 11, 0, 10, 0, 0, 0, 0, 0, 0, 2, 3, 4};
  return kByNumber.at(Number(card));
}

// Compares cards of one suit, from 0 for the 2 to 9 for the 1.
constexpr int Strength(Card card) {
  constexpr std::array kByNumber{0, 9, 0, 8, 1, 2, 3, 4, 0, 0, 5, 6, 7};
  return kByNumber.at(Number(card));
}

// Whether `card` takes the trick from `best`, the card that is winning it so far.
constexpr bool Beats(Card card, Card best, Suit trump) {
  return SuitOf(card) == SuitOf(best) ? Strength(card) > Strength(best) : SuitOf(card) == trump;
}

// The seat and card that are winning the trick on the table, if it has any cards.
inline std::optional<Played> Winning(const Observation& view) {
  const v1::Trick& table = view.table();
  std::optional<Played> best;
  for (int i = 0; i < table.cards_size(); ++i) {
    if (!best || Beats(table.cards(i), best->card, view.trump())) {
      best = Played{(table.leader() + i) % view.rules().players(), table.cards(i)};
    }
  }
  return best;
}

// The seat's cards. Protobuf's own hand() holds plain ints.
inline std::vector<Card> Hand(const Observation& view) {
  std::vector<Card> hand;
  for (const int code : view.hand()) hand.push_back(static_cast<Card>(code));
  return hand;
}

// The action that puts the card on the table.
inline Action Play(Card card) {
  Action action;
  action.set_kind(v1::ACTION_KIND_PLAY);
  action.set_card(card);
  return action;
}

}  // namespace brisca
