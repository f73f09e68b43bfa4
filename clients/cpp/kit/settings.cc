#include "kit/settings.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace brisca {
namespace {

constexpr int kKeepaliveMs = 20'000;

std::string Env(const char* name) {
  const char* value = std::getenv(name);
  std::string text = value != nullptr ? value : "";
  text.erase(text.find_last_not_of(" \t\r\n") + 1);
  return text.erase(0, text.find_first_not_of(" \t\r\n"));
}

bool StartsWith(const std::string& text, const char* start) { return text.rfind(start, 0) == 0; }

bool IsHostAndPort(const std::string& address) {
  const auto colon = address.find_last_not_of("0123456789");
  return colon != std::string::npos && colon > 0 && colon + 1 < address.size() && address[colon] == ':' &&
         address.find_first_of("/ ") == std::string::npos;
}

bool TlsIsOn() {
  std::string tls = Env("BRISCA_TLS");
  for (char& c : tls) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (tls == "1" || tls == "true" || tls == "yes" || tls == "on") return true;
  if (tls.empty() || tls == "0" || tls == "false" || tls == "no" || tls == "off") return false;
  throw std::invalid_argument("BRISCA_TLS must be 1 or 0");
}

std::shared_ptr<grpc::ChannelCredentials> CredentialsFromEnv() {
  grpc::SslCredentialsOptions options;
  if (const std::string ca = Env("BRISCA_CA"); !ca.empty()) {
    std::ostringstream pem;
    pem << std::ifstream(ca).rdbuf();
    options.pem_root_certs = pem.str();
    if (options.pem_root_certs.find("BEGIN CERTIFICATE") == std::string::npos) {
      throw std::invalid_argument("BRISCA_CA must name a PEM certificate file: " + ca);
    }
  } else if (!TlsIsOn()) {
    return grpc::InsecureChannelCredentials();
  }
  return grpc::SslCredentials(options);
}

}  // namespace

Settings Settings::FromEnv() {
  const std::string address = Env("BRISCA_ADDRESS");
  if (!StartsWith(address, "unix:") && !IsHostAndPort(address)) {
    throw std::invalid_argument(
        "set BRISCA_ADDRESS to the referee's HOST:PORT, or let `brisca run` start this bot");
  }
  const std::string token = Env("BRISCA_TOKEN");
  if (token.empty() || std::any_of(token.begin(), token.end(), [](char c) { return c < ' ' || c > '~'; })) {
    throw std::invalid_argument("set BRISCA_TOKEN to the token that the organiser gave you");
  }
  return {address, token, Env("BRISCA_PRACTICE"), CredentialsFromEnv()};
}

std::shared_ptr<grpc::Channel> Settings::Dial() const {
  grpc::ChannelArguments arguments;
  for (const char* local : {"unix:", "localhost:", "127.", "[::1]:"}) {
    if (StartsWith(address, local)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  }
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMs);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepaliveMs);
  // Newer versions of gRPC time a ping by this instead, and have no macro for it.
  arguments.SetInt("grpc.http2.ping_timeout_ms", kKeepaliveMs);
  // By default an idle stream stops pinging after two.
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // A shared connection would add gRPC's own backoff, which grows to minutes.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetMaxReceiveMessageSize(16 << 20);
  return grpc::CreateCustomChannel(address, credentials, arguments);
}

}  // namespace brisca
