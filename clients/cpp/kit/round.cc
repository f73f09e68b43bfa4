#include "kit/round.h"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace brisca {
namespace {

constexpr std::size_t kDeckSize = 40;
constexpr std::size_t kHandSize = 3;

void Append(std::vector<Card>& cards, const v1::Trick& trick) {
  for (const int code : trick.cards()) cards.push_back(static_cast<Card>(code));
}

std::vector<Card> PlayedCards(const Observation& view) {
  std::vector<Card> cards;
  Append(cards, view.table());
  for (const v1::Trick& trick : view.tricks()) Append(cards, trick);
  return cards;
}

void Remove(std::vector<Card>& cards, const std::vector<Card>& others) {
  const auto is_other = [&](Card card) { return std::count(others.begin(), others.end(), card) > 0; };
  cards.erase(std::remove_if(cards.begin(), cards.end(), is_other), cards.end());
}

}  // namespace

std::vector<Card> Deck() {
  std::vector<Card> deck;
  deck.reserve(kDeckSize);
  for (const int base : {100, 200, 300, 400}) {
    for (const int number : {1, 2, 3, 4, 5, 6, 7, 10, 11, 12})
      deck.push_back(static_cast<Card>(base + number));
  }
  return deck;
}

std::vector<Card> Unseen(const Observation& view) {
  std::vector<Card> seen = PlayedCards(view);
  for (const Card card : Hand(view)) seen.push_back(card);
  for (const v1::Exchange& made : view.exchanges()) seen.push_back(made.taken());
  seen.push_back(view.face_up());
  std::vector<Card> unseen = Deck();
  Remove(unseen, seen);
  return unseen;
}

std::vector<std::vector<Card>> Known(const Observation& view) {
  const std::size_t players = view.rules().players();
  std::vector<std::vector<Card>> hands(players);
  for (const v1::Exchange& made : view.exchanges()) hands[made.seat()].push_back(made.taken());
  if (view.stock_size() == 0) {
    const v1::Trick& before_last_draw = view.tricks(static_cast<int>(kDeckSize / players - kHandSize - 1));
    hands[(before_last_draw.winning_seat() + players - 1) % players].push_back(view.face_up());
  }
  const std::vector<Card> played = PlayedCards(view);
  for (std::vector<Card>& hand : hands) {
    Remove(hand, played);
    std::sort(hand.begin(), hand.end());
  }
  hands[view.seat()] = Hand(view);
  return hands;
}

Round::Round(const v1::Rules& rules, Suit trump, std::size_t to_move)
    : exchange_(rules.exchange()),
      black_hand_(rules.black_hand()),
      trump_(trump),
      to_move_(to_move),
      hands_(rules.players()) {}

Round Round::Deal(const v1::Rules& rules, const std::vector<Card>& deck, std::size_t dealer) {
  const std::size_t players = rules.players();
  const std::size_t dealt = kHandSize * players;
  Round round(rules, SuitOf(deck.at(dealt)), (dealer + 1) % players);
  for (std::size_t i = 0; i < dealt; ++i) round.PickUp((round.to_move_ + i) % players, deck[i]);
  round.stock_.assign(deck.begin() + static_cast<int>(dealt), deck.end());
  std::reverse(round.stock_.begin() + 1, round.stock_.end());
  return round;
}

Round Round::Sample(const Observation& view, std::mt19937& random) {
  std::vector<Card> hidden = Unseen(view);
  std::shuffle(hidden.begin(), hidden.end(), random);
  Round round(view.rules(), view.trump(), view.seat());
  round.hands_ = Known(view);
  Append(round.table_, view.table());
  for (std::size_t place = 0; place < round.hands_.size(); ++place) {
    const std::size_t seat = (view.table().leader() + place) % round.hands_.size();
    const std::size_t size = view.hand_size() - (place < round.table_.size() ? 1 : 0);
    for (; round.hands_[seat].size() < size; hidden.pop_back()) round.PickUp(seat, hidden.back());
  }
  if (view.stock_size() > 0) hidden.insert(hidden.begin(), view.face_up());
  round.stock_ = hidden;
  round.points_ = {static_cast<int>(view.points(0)), static_cast<int>(view.points(1))};
  for (const v1::Trick& trick : view.tricks()) round.has_won_a_trick_.at(trick.winning_seat()) = true;
  for (const v1::Exchange& made : view.exchanges()) {
    round.just_exchanged_ =
        made.seat() == view.seat() && static_cast<int>(made.tricks_played()) == view.tricks_size();
  }
  return round;
}

std::vector<Action> Round::LegalActions() const {
  std::vector<Action> actions;
  if (result_) return actions;
  actions.reserve(kHandSize + 1);
  const auto offer = [&](v1::ActionKind kind, Card card) {
    actions.emplace_back().set_kind(kind);
    actions.back().set_card(card);
  };
  for (const Card card : hands_[to_move_]) offer(v1::ACTION_KIND_PLAY, card);
  if (const auto card = ExchangeCard()) offer(v1::ACTION_KIND_EXCHANGE, *card);
  if (MayShowBlackHand()) offer(v1::ACTION_KIND_BLACK_HAND, v1::CARD_UNSPECIFIED);
  return actions;
}

void Round::Apply(const Action& action) {
  if (result_) throw std::invalid_argument(action.ShortDebugString() + " comes after the end of the round");
  const Card card = action.card();
  if (action.kind() == v1::ACTION_KIND_PLAY && Holds(card)) {
    GiveUp(card);
    table_.push_back(card);
    to_move_ = (to_move_ + 1) % hands_.size();
    just_exchanged_ = false;
    if (table_.size() == hands_.size()) FinishTrick();
  } else if (action.kind() == v1::ACTION_KIND_EXCHANGE && ExchangeCard() == card) {
    GiveUp(card);
    PickUp(to_move_, stock_.front());
    stock_.front() = card;
    just_exchanged_ = true;
  } else if (action.kind() == v1::ACTION_KIND_BLACK_HAND && card == v1::CARD_UNSPECIFIED &&
             MayShowBlackHand()) {
    End(to_move_ % 2, v1::ROUND_ENDING_BLACK_HAND);
  } else {
    throw std::invalid_argument(action.ShortDebugString() + " is not legal for seat " +
                                std::to_string(to_move_));
  }
}

Card Round::TrumpCard(int number) const { return static_cast<Card>(100 * trump_ + number); }

bool Round::Holds(Card card) const {
  const std::vector<Card>& hand = hands_[to_move_];
  return std::find(hand.begin(), hand.end(), card) != hand.end();
}

std::optional<Card> Round::ExchangeCard() const {
  if (!exchange_ || stock_.empty() || !has_won_a_trick_.at(to_move_) || just_exchanged_) return std::nullopt;
  const Card card = TrumpCard(Points(stock_.front()) > 0 ? 7 : 2);
  return Holds(card) ? std::optional(card) : std::nullopt;
}

bool Round::MayShowBlackHand() const {
  return black_hand_ && Holds(TrumpCard(1)) && Holds(TrumpCard(3)) && Holds(TrumpCard(12));
}

void Round::GiveUp(Card card) {
  std::vector<Card>& hand = hands_[to_move_];
  hand.erase(std::find(hand.begin(), hand.end(), card));
}

void Round::PickUp(std::size_t seat, Card card) {
  std::vector<Card>& hand = hands_[seat];
  hand.insert(std::upper_bound(hand.begin(), hand.end(), card), card);
}

void Round::FinishTrick() {
  const std::size_t players = hands_.size();
  std::size_t best = 0;
  int taken = Points(table_.front());
  for (std::size_t i = 1; i < players; ++i) {
    if (Beats(table_[i], table_[best], trump_)) best = i;
    taken += Points(table_[i]);
  }
  to_move_ = (to_move_ + best) % players;
  points_.at(to_move_ % 2) += taken;
  has_won_a_trick_.at(to_move_) = true;
  table_.clear();
  for (std::size_t i = 0; i < players && !stock_.empty(); ++i, stock_.pop_back()) {
    PickUp((to_move_ + i) % players, stock_.back());
  }
  if (!hands_[to_move_].empty()) return;
  if (points_[0] == points_[1]) {
    End(to_move_ % 2, v1::ROUND_ENDING_LAST_TRICK);
  } else {
    End(points_[0] > points_[1] ? 0 : 1, v1::ROUND_ENDING_POINTS);
  }
}

void Round::End(std::size_t side, v1::RoundEnding ending) {
  v1::RoundResult& result = result_.emplace();
  result.set_winning_side(side);
  result.set_ending(ending);
  for (const int points : points_) result.add_points(points);
}

}  // namespace brisca
