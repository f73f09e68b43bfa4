// A model of the game, and what a seat can work out about the hidden cards.
#pragma once

#include <array>
#include <optional>
#include <random>
#include <vector>

#include "kit/cards.h"

namespace brisca {

// The 40 cards, ascending by code.
std::vector<Card> Deck();

// The cards that the seat has never seen, ascending. Each is in the stock or another hand.
std::vector<Card> Unseen(const Observation& view);

// By seat, the cards that are sure to be in its hand. That is all of the seat's own hand.
// Another seat shows a card by taking it in an exchange, or by drawing the face-up card.
std::vector<std::vector<Card>> Known(const Observation& view);

// A position with every card known. A copy can be played without changing it.
class Round {
 public:
  // A round that begins with these 40 cards, top card first.
  static Round Deal(const v1::Rules& rules, const std::vector<Card>& deck, std::size_t dealer);

  // A round that agrees with all that the seat knows. Every such round is equally likely.
  static Round Sample(const Observation& view, std::mt19937& random);

  // The plays in hand order, then an exchange, then a Black Hand.
  std::vector<Action> LegalActions() const;

  // Makes a move for the seat to move, or throws std::invalid_argument and changes nothing.
  void Apply(const Action& action);

  Suit trump() const { return trump_; }
  std::size_t to_move() const { return to_move_; }
  // By seat, each ascending by code.
  const std::vector<std::vector<Card>>& hands() const { return hands_; }
  // Drawn from the end, so the face-up card is the first.
  const std::vector<Card>& stock() const { return stock_; }
  // The trick being played, the leader's card first.
  const std::vector<Card>& table() const { return table_; }
  int points(std::size_t side) const { return points_.at(side); }
  // Empty until the round is over.
  const std::optional<v1::RoundResult>& result() const { return result_; }

 private:
  Round(const v1::Rules& rules, Suit trump, std::size_t to_move);

  Card TrumpCard(int number) const;
  bool Holds(Card card) const;
  std::optional<Card> ExchangeCard() const;
  bool MayShowBlackHand() const;
  void GiveUp(Card card);
  void PickUp(std::size_t seat, Card card);
  void FinishTrick();
  void End(std::size_t side, v1::RoundEnding ending);

  bool exchange_;
  bool black_hand_;
  Suit trump_;
  std::size_t to_move_;
  std::vector<std::vector<Card>> hands_;
  std::vector<Card> stock_;
  std::vector<Card> table_;
  std::array<int, 2> points_{};
  std::array<bool, 4> has_won_a_trick_{};
  bool just_exchanged_ = false;
  std::optional<v1::RoundResult> result_;
};

}  // namespace brisca
