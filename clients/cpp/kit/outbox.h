#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "brisca/v1/referee.grpc.pb.h"

namespace brisca {

// Sends replies together, but on time even while the bot thinks about the next turn.
class Outbox {
 public:
  using Stream = grpc::ClientReaderWriter<v1::PlayRequest, v1::PlayResponse>;

  explicit Outbox(Stream& stream) : stream_(stream), timer_([this] { SendWhenDue(); }) {}

  ~Outbox() {
    {
      const std::lock_guard lock(mutex_);
      closed_ = true;
    }
    changed_.notify_one();
    timer_.join();
  }

  // Returns false once the stream has ended.
  bool Add(v1::Reply reply) {
    const std::lock_guard lock(mutex_);
    if (request_.replies().empty()) changed_.notify_one();
    *request_.add_replies() = std::move(reply);
    return !closed_;
  }

  void Flush() {
    const std::lock_guard lock(mutex_);
    Send();
  }

 private:
  // Half of the 10 ms that the protocol allows, since timers run late.
  static constexpr std::chrono::milliseconds kHold{5};

  void SendWhenDue() {
    std::unique_lock lock(mutex_);
    while (!closed_) {
      changed_.wait(lock, [this] { return closed_ || !request_.replies().empty(); });
      // Only the first reply of a later request, or the end, cuts this wait short.
      if (!closed_ && changed_.wait_for(lock, kHold) == std::cv_status::timeout) Send();
    }
  }

  void Send() {
    if (!closed_ && !request_.replies().empty()) closed_ = !stream_.Write(request_);
    request_.Clear();
  }

  Stream& stream_;
  std::mutex mutex_;
  std::condition_variable changed_;
  v1::PlayRequest request_;
  bool closed_ = false;
  std::thread timer_;
};

}  // namespace brisca
