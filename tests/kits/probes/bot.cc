// Lets tests/kits/probe.py see the kit's model and hooks.

#include <iostream>
#include <stdexcept>

#include "kit/player.h"
#include "kit/round.h"

namespace {

using namespace brisca;
using Lists = std::vector<std::vector<int>>;

void Show(Lists lists, const std::vector<std::vector<Card>>& piles = {}) {
  for (const std::vector<Card>& pile : piles) lists.emplace_back(pile.begin(), pile.end());
  std::cout << "[";
  for (const std::vector<int>& list : lists) {
    std::cout << (&list == lists.data() ? "[" : ",[");
    for (const int& number : list) std::cout << (&number == list.data() ? "" : ",") << number;
    std::cout << "]";
  }
  std::cout << "]\n";
}

void Describe(const Round& round) {
  Lists lists{{static_cast<int>(round.to_move()), round.points(0), round.points(1)}, {}};
  if (const auto& result = round.result()) {
    lists[0].insert(lists[0].end(), {static_cast<int>(result->winning_side()), result->ending()});
  }
  for (const Action& action : round.LegalActions()) lists[1].push_back(1000 * action.kind() + action.card());
  std::vector<std::vector<Card>> piles = round.hands();
  piles.insert(piles.begin(), {round.table(), round.stock()});
  Show(lists, piles);
}

class Probe : public Player {
  void MatchStarted(std::uint32_t seat, const v1::MatchStarted& started) override {
    heard_ += started.seats(static_cast<int>(seat));
  }

  void RoundEnded(const v1::RoundEnded& ended) override {
    if (ended.round() == 0) throw std::runtime_error("oops");
    heard_ += std::to_string(ended.round());
  }

  void MatchEnded(const v1::MatchEnded& ended) override { std::cout << heard_ << ended.deal_key() << "\n"; }

  Action Choose(const Turn& turn) override {
    const Observation& view = turn.observation();
    std::mt19937 random(turn.id());
    if (turn.match_id() == "deal") {
      Round round = Round::Deal(view.rules(), Hand(view), view.dealer());
      for (const Action& action : turn.legal_actions()) {
        Describe(round);
        try {
          round.Apply(action);
        } catch (const std::invalid_argument&) {
          Show({});
        }
      }
      Describe(round);
    } else if (turn.match_id() == "sample") {
      std::vector<std::vector<Card>> piles = Known(view);
      piles.push_back(Unseen(view));
      Show({}, piles);
      for (std::uint32_t count = 0; count < turn.seed(); ++count) Describe(Round::Sample(view, random));
    } else if (turn.match_id() == "play out") {
      int points = 0;
      for (std::uint32_t count = 0; count < turn.seed(); ++count) {
        Round round = Round::Sample(view, random);
        while (!round.result()) {
          const std::vector<Action> actions = round.LegalActions();
          round.Apply(actions[random() % actions.size()]);
        }
        points += round.points(0);
      }
      Show({{points}});
    } else if (!heard_.empty()) {
      Note(heard_);
    }
    return turn.legal_actions(0);
  }

  std::string heard_;
};

}  // namespace

int main() {
  return brisca::RunPlayers([] { return std::make_unique<Probe>(); }, "probe ñ");
}
