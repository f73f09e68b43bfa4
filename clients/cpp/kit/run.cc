#include "kit/run.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <random>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>

#include "kit/outbox.h"
#include "kit/seats.h"
#include "kit/settings.h"

namespace brisca {
namespace {

using ChooseFunction = std::function<v1::Action(const Turn&)>;
using Clock = std::chrono::steady_clock;

constexpr int kMatchesAtOnce = 256;
constexpr std::size_t kLongestVersion = 200;
constexpr std::chrono::milliseconds kFirstPause{50};
constexpr std::chrono::milliseconds kLongestPause{1000};
constexpr std::chrono::minutes kPatience{5};

bool IsLostConnection(grpc::StatusCode code) {
  return code == grpc::UNAVAILABLE || code == grpc::UNKNOWN || code == grpc::INTERNAL ||
         code == grpc::CANCELLED || code == grpc::DEADLINE_EXCEEDED;
}

// gRPC has no code for this, and its words depend on its version and its TLS library.
bool IsAboutCertificate(const std::string& message) {
  for (const char* sign : {"certificate", "CERTIFICATE", "Hostname Verification"}) {
    if (message.find(sign) != std::string::npos) return true;
  }
  return false;
}

// One function, shared by every seat.
class Forgetful : public Player {
 public:
  explicit Forgetful(const ChooseFunction& choose) : choose_(choose) {}
  v1::Action Choose(const Turn& turn) override { return choose_(turn); }

 private:
  const ChooseFunction& choose_;
};

class Bot {
 public:
  Bot(Settings settings, Seats seats, const std::string& version)
      : settings_(std::move(settings)), seats_(std::move(seats)) {
    hello_.set_matches_at_once(kMatchesAtOnce);
    hello_.set_version(Cut(version, kLongestVersion));
    hello_.set_instance_id(std::to_string(std::uniform_int_distribution<std::uint64_t>()(random_)));
    hello_.set_practice(settings_.practice);
  }

  int PlayToTheEnd() {
    auto pause = kFirstPause;
    auto last_heard = Clock::now();
    bool met = false;
    bool reported = false;
    for (grpc::Status ending = PlayStream(); !ending.ok(); ending = PlayStream()) {
      if (!IsLostConnection(ending.error_code())) {
        Print("the referee refused this bot: " + ending.error_message());
        return 1;
      }
      if (std::exchange(welcomed_, false)) {
        pause = kFirstPause;
        last_heard = Clock::now();
        met = true;
        reported = false;
      }
      if (!met && IsAboutCertificate(ending.error_message())) {
        Print("cannot trust " + settings_.address +
              ", check BRISCA_CA and the host's name: " + ending.error_message());
        return 1;
      }
      // A referee that launched the bot ends it too, so it cannot be gone, however long it is stopped.
      if (std::getenv("BRISCA_LAUNCHED") == nullptr && Clock::now() - last_heard > kPatience) {
        Print("gave up on the referee at " + settings_.address + ": " + ending.error_message());
        return 1;
      }
      if (!std::exchange(reported, true)) {
        Print("no referee at " + settings_.address + ", trying again: " + ending.error_message());
        if (!met) Print("if it is running, check BRISCA_ADDRESS and BRISCA_TLS");
      }
      std::this_thread::sleep_for(pause * std::uniform_real_distribution(0.5, 1.0)(random_));
      pause = std::min(2 * pause, kLongestPause);
    }
    return 0;
  }

 private:
  grpc::Status PlayStream() {
    const auto stub = v1::RefereeService::NewStub(settings_.Dial());
    grpc::ClientContext context;
    context.AddMetadata("authorization", "Bearer " + settings_.token);
    const auto stream = stub->Play(&context);
    v1::PlayRequest first;
    *first.mutable_hello() = hello_;
    stream->Write(first);  // If this fails, Finish says why.
    {
      Outbox outbox(*stream);
      for (v1::PlayResponse response; stream->Read(&response);) Handle(response, outbox);
    }
    return stream->Finish();
  }

  void Handle(const v1::PlayResponse& response, Outbox& outbox) {
    if (response.has_welcome()) {
      welcomed_ = true;
      hello_.clear_practice();
      seats_.BeginStream();
    }
    for (const v1::Notice& notice : response.notices()) {
      if (notice.has_fault()) Print("fault in match " + notice.match_id() + ": " + notice.fault().detail());
      if (notice.has_message()) Print(notice.message());
      seats_.Hear(notice);
    }
    for (const Turn& turn : response.turns()) {
      if (!outbox.Add(seats_.Answer(turn))) break;
    }
    outbox.Flush();
  }

  Settings settings_;
  Seats seats_;
  std::random_device random_;
  v1::Hello hello_;
  bool welcomed_ = false;
};

}  // namespace

int Run(const ChooseFunction& choose, const std::string& version) {
  return RunPlayers([&] { return std::make_unique<Forgetful>(choose); }, version);
}

int RunPlayers(const std::function<std::unique_ptr<Player>()>& new_player, const std::string& version) {
  try {
    return Bot(Settings::FromEnv(), Seats(new_player), version).PlayToTheEnd();
  } catch (const std::invalid_argument& error) {
    Print(error.what());
    return 2;
  }
}

}  // namespace brisca
