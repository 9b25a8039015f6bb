#pragma once

#include "host/backend/backend.hpp"

namespace gcn::cpu {

/// Shares each stage's items among up to `threads` threads. Items never share a sum, so the result
/// does not depend on how many there are.
std::unique_ptr<Runner> make_runner(const Plan& plan, int threads, Memory& memory);

}  // namespace gcn::cpu
