// Tries each card in imagined rounds, plays them out greedily, and takes the one that scored best.

#include <algorithm>

#include "kit/player.h"
#include "kit/round.h"

namespace {

using namespace brisca;

constexpr int kSamples = 200;

int PlayOut(Round round, const Action& first, std::size_t side) {
  const auto cost = [&](Card card) {
    const bool takes = !round.table().empty() && Beats(card, round.table().front(), round.trump());
    return Strength(card) + (SuitOf(card) == round.trump() ? 10 : 0) - (takes ? 20 : 0);
  };
  round.Apply(first);
  while (!round.result()) {
    const std::vector<Card>& hand = round.hands()[round.to_move()];
    round.Apply(
        Play(*std::min_element(hand.begin(), hand.end(), [&](Card a, Card b) { return cost(a) < cost(b); })));
  }
  return round.points(side);
}

Action Choose(const Turn& turn) {
  const Observation& view = turn.observation();
  const auto& actions = turn.legal_actions();
  if (actions.rbegin()->kind() != v1::ACTION_KIND_PLAY) return *actions.rbegin();

  std::mt19937 random(turn.seed() + view.tricks_size());
  std::vector<int> totals(actions.size());
  for (int count = 0; count < kSamples; ++count) {
    const Round round = Round::Sample(view, random);
    for (int i = 0; i < actions.size(); ++i) totals[i] += PlayOut(round, actions[i], view.seat() % 2);
  }
  const auto best = std::max_element(totals.begin(), totals.end());
  Note("expects " + std::to_string(*best / kSamples));
  return actions[static_cast<int>(best - totals.begin())];
}

}  // namespace

int main() { return brisca::Run(Choose, "search 1"); }
