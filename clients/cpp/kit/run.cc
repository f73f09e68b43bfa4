#include "kit/run.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <random>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>

#include "kit/outbox.h"
#include "kit/settings.h"

namespace brisca {
namespace {

using Choose = std::function<v1::Action(const Turn&)>;
using Clock = std::chrono::steady_clock;

constexpr int kMatchesAtOnce = 256;
// Short enough that an error in every match at once fits the referee's 1 MiB.
constexpr std::size_t kLongestError = 1000;
constexpr std::chrono::milliseconds kFirstPause{50};
constexpr std::chrono::milliseconds kLongestPause{1000};
constexpr std::chrono::minutes kPatience{5};

void Print(const std::string& message) { std::cerr << "brisca: " + message + "\n"; }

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

std::string ErrorText(const std::string& what) {
  Print(what);
  std::size_t size = std::min(what.size(), kLongestError);
  while ((what[size] & 0xC0) == 0x80) --size;  // Not in the middle of a character.
  std::string text = what.substr(0, size);
  // what() may hold any bytes, and a request that is not UTF-8 would end the stream.
  v1::Reply trial;
  trial.set_error(text);
  if (!trial.ParseFromString(trial.SerializeAsString())) {
    const auto beyond_ascii = [](unsigned char byte) { return byte > 127; };
    std::replace_if(text.begin(), text.end(), beyond_ascii, '?');
  }
  return text;
}

v1::Reply Answer(const Choose& choose, const Turn& turn) {
  v1::Reply reply;
  reply.set_turn_id(turn.id());
  try {
    *reply.mutable_action() = choose(turn);
  } catch (const std::exception& error) {
    reply.set_error(ErrorText(std::string("exception: ") + error.what()));
  } catch (...) {
    reply.set_error(ErrorText("an exception that is not a std::exception"));
  }
  return reply;
}

class Bot {
 public:
  Bot(Settings settings, Choose choose) : settings_(std::move(settings)), choose_(std::move(choose)) {
    hello_.set_matches_at_once(kMatchesAtOnce);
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
    }
    for (const v1::Notice& notice : response.notices()) {
      if (notice.has_fault()) Print("fault in match " + notice.match_id() + ": " + notice.fault().detail());
      if (notice.has_message()) Print(notice.message());
    }
    for (const Turn& turn : response.turns()) {
      if (!outbox.Add(Answer(choose_, turn))) break;
    }
    outbox.Flush();
  }

  Settings settings_;
  Choose choose_;
  std::random_device random_;
  v1::Hello hello_;
  bool welcomed_ = false;
};

}  // namespace

int Run(const Choose& choose) {
  try {
    return Bot(Settings::FromEnv(), choose).PlayToTheEnd();
  } catch (const std::invalid_argument& error) {
    Print(error.what());
    return 2;
  }
}

}  // namespace brisca
