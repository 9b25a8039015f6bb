#pragma once

#include <fmt/core.h>

#include <utility>

#include "gcn/error.hpp"

namespace gcn {

template <class... Arguments>
[[noreturn]] void reject(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw InputError(fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace gcn
