#include "kit/seats.h"

#include <algorithm>
#include <iostream>
#include <iterator>

namespace brisca {
namespace {

// Short enough that an error in every match at once fits the referee's 1 MiB.
constexpr std::size_t kLongestError = 1000;
constexpr std::size_t kLongestNote = 200;

thread_local std::string note;

std::string ErrorText(const std::string& what) {
  Print(what);
  return Cut(what, kLongestError);
}

}  // namespace

void Print(const std::string& message) { std::cerr << "brisca: " + message + "\n"; }

std::string Cut(const std::string& text, std::size_t bytes) {
  std::size_t size = std::min(text.size(), bytes);
  while (size > 0 && (text[size] & 0xC0) == 0x80) --size;  // Not in the middle of a character.
  std::string kept = text.substr(0, size);
  v1::Reply trial;
  trial.set_error(kept);
  if (!trial.ParseFromString(trial.SerializeAsString())) {
    const auto beyond_ascii = [](unsigned char byte) { return byte > 127; };
    std::replace_if(kept.begin(), kept.end(), beyond_ascii, '?');
  }
  return kept;
}

void Note(const std::string& text) { note = Cut(text, kLongestNote); }

void Seats::BeginStream() {
  for (auto each = running_.begin(); each != running_.end();) {
    // What a working stream never named had ended while the bot was away, and its notice was lost.
    const bool ended = !std::exchange(each->second.announced, false) && has_played_;
    each = ended ? running_.erase(each) : std::next(each);
  }
  has_played_ = false;
}

void Seats::Hear(const v1::Notice& notice) {
  const std::pair key(notice.match_id(), notice.seat());
  if (notice.has_match_started()) {
    Seat& seat = running_[key];
    // A resumed referee deals an interrupted match anew under its old id, and that is another match.
    if (seat.commitment != notice.match_started().deal_commitment()) {
      seat = Seat();
      seat.commitment = notice.match_started().deal_commitment();
      Attempt(seat, [&](Player& player) { player.MatchStarted(notice.seat(), notice.match_started()); });
    }
    seat.announced = true;
    return;
  }
  const auto found = running_.find(key);
  if (found != running_.end() && notice.has_round_ended()) {
    Attempt(found->second, [&](Player& player) { player.RoundEnded(notice.round_ended()); });
  } else if (found != running_.end() && notice.has_match_ended()) {
    Attempt(found->second, [&](Player& player) { player.MatchEnded(notice.match_ended()); });
    running_.erase(found);
  }
}

v1::Reply Seats::Answer(const Turn& turn) {
  Seat& seat = running_[{turn.match_id(), turn.observation().seat()}];
  v1::Reply reply;
  reply.set_turn_id(turn.id());
  has_played_ = true;
  note.clear();
  if (seat.error.empty()) {
    Attempt(seat, [&](Player& player) {
      *reply.mutable_action() = player.Choose(turn);
      reply.set_note(note);
    });
  }
  reply.set_error(std::exchange(seat.error, ""));
  return reply;
}

void Seats::Attempt(Seat& seat, const std::function<void(Player&)>& code) {
  try {
    if (!seat.player) seat.player = new_player_();
    code(*seat.player);
  } catch (const std::exception& error) {
    seat.error = ErrorText(std::string("exception: ") + error.what());
  } catch (...) {
    seat.error = ErrorText("an exception that is not a std::exception");
  }
}

}  // namespace brisca
