// Connects a Brisca bot to the referee.
#pragma once

#include <functional>
#include <string>

#include "brisca/v1/referee.pb.h"

namespace brisca {

using v1::Turn;

// Answers each turn with `choose`, on this thread, until there is nothing more to play.
// Returns the status to exit with. The version is text that is recorded with the results.
int Run(const std::function<v1::Action(const Turn&)>& choose, const std::string& version = "");

}  // namespace brisca
