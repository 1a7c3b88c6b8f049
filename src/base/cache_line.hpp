#pragma once

namespace onepass {

inline constexpr int cache_line_bytes = 64;

}  // namespace onepass
