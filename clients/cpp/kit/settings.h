#pragma once

#include <grpcpp/grpcpp.h>

#include <memory>
#include <string>

namespace brisca {

// Where the referee is, and who this bot is.
struct Settings {
  // Throws std::invalid_argument with a message for the bot's author.
  static Settings FromEnv();

  std::shared_ptr<grpc::Channel> Dial() const;

  std::string address;
  std::string token;
  std::string practice;
  std::shared_ptr<grpc::ChannelCredentials> credentials;
};

}  // namespace brisca
