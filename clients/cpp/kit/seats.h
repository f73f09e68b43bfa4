// The kit's side of player.h.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "kit/player.h"

namespace brisca {

// Writes one line to standard error.
void Print(const std::string& message);

// At most so many bytes of the text, as valid UTF-8. A request with anything else would end the stream.
std::string Cut(const std::string& text, std::size_t bytes);

// A player for each seat of each running match.
class Seats {
 public:
  explicit Seats(std::function<std::unique_ptr<Player>()> new_player) : new_player_(std::move(new_player)) {}

  void BeginStream();
  void Hear(const v1::Notice& notice);
  v1::Reply Answer(const Turn& turn);

 private:
  struct Seat {
    std::unique_ptr<Player> player;
    std::optional<std::string> commitment;
    // What the bot's code last threw. It answers the seat's next turn.
    std::string error;
    // Whether the present stream has named the seat.
    bool announced = true;
  };

  void Attempt(Seat& seat, const std::function<void(Player&)>& code);

  std::function<std::unique_ptr<Player>()> new_player_;
  std::map<std::pair<std::string, std::uint32_t>, Seat> running_;
  bool has_played_ = false;
};

}  // namespace brisca
