#pragma once

#include <fmt/core.h>

#include <onepass/error.hpp>

namespace onepass {

template <class Exception = Error, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Exception(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace onepass
