// A bot with memory, and notes on its moves.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "kit/run.h"

namespace brisca {

// RunPlayers makes one for each seat of each match.
class Player {
 public:
  virtual ~Player() = default;
  // One of the turn's legal actions.
  virtual v1::Action Choose(const Turn& turn) = 0;
  // Called once, before the first turn.
  virtual void MatchStarted(std::uint32_t /*seat*/, const v1::MatchStarted& /*started*/) {}
  // Called after each round that is played out, with the last trick, which no turn shows.
  virtual void RoundEnded(const v1::RoundEnded& /*ended*/) {}
  // The last call.
  virtual void MatchEnded(const v1::MatchEnded& /*ended*/) {}
};

// Run, for a bot with memory. It calls `new_player` for each seat of each match.
int RunPlayers(const std::function<std::unique_ptr<Player>()>& new_player, const std::string& version = "");

// Keeps up to 200 bytes in the replay, with the move that is being chosen. Call it on Choose's own thread.
void Note(const std::string& text);

}  // namespace brisca
