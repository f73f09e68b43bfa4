// A Brisca bot. Change Choose, then try it from this folder: brisca run . house:greedy
//
// proto/brisca/v1/ describes everything in a turn.

#include <algorithm>
#include <tuple>
#include <vector>

#include "kit/cards.h"
#include "kit/run.h"

namespace {

using namespace brisca;

// Takes each trick that it can, as cheaply as it can.
Action Choose(const Turn& turn) {
  // An exchange or a Black Hand comes after the plays.
  const Action& last = *turn.legal_actions().rbegin();
  if (last.kind() != v1::ACTION_KIND_PLAY) return last;

  const Observation& view = turn.observation();
  const auto cost = [&](Card card) {
    return std::tuple(SuitOf(card) == view.trump(), Points(card), Strength(card), card);
  };
  std::vector<Card> cheapest_first = Hand(view);
  std::sort(cheapest_first.begin(), cheapest_first.end(), [&](Card a, Card b) { return cost(a) < cost(b); });
  if (const auto best = Winning(view); best && best->seat % 2 != view.seat() % 2) {
    for (const Card card : cheapest_first) {
      if (Beats(card, best->card, view.trump())) return Play(card);
    }
  }
  return Play(cheapest_first.front());
}

}  // namespace

int main() { return brisca::Run(Choose); }
