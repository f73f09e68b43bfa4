// Connects a Brisca bot to the referee.
#pragma once

#include <functional>

#include "brisca/v1/referee.pb.h"

namespace brisca {

using v1::Turn;

// Answers each turn with `choose`, on this thread, until there is nothing more to play.
// Returns the status to exit with.
int Run(const std::function<v1::Action(const Turn&)>& choose);

}  // namespace brisca
