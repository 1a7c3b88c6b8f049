// Plain loops over windows, and a fixture that takes a filter through every type and border.
#pragma once

#include <numeric>

#include "support.hpp"

namespace onepass::test {

using Window = std::vector<Number>;

/// The colour of the tests' constant borders.
inline constexpr Number outside = 5;

/// A window's size and anchor, and the border.
struct Placement {
  Size size;
  Border border = Border::replicate;
  i64 left = size.width / 2;
  i64 above = size.height / 2;
  Number colour = outside;
};

/// `pick` gets each window in row-major order.
inline Host over_windows(const Host& host, const Placement& at, const std::function<Number(Window&)>& pick) {
  Window window;
  return make_host(host.shape, [&](i64 x, i64 y, int c) {
    window.clear();
    for (i64 row = 0; row < at.size.height; ++row) {
      for (i64 column = 0; column < at.size.width; ++column)
        window.push_back(host.bordered(x + column - at.left, y + row - at.above, c, at.border, at.colour));
    }
    return pick(window);
  });
}

inline Number sum_of(const Window& window) { return std::accumulate(window.begin(), window.end(), 0.0L); }

inline Host correlated(const Host& host, const Placement& at, const Window& kernel) {
  return over_windows(
      host, at, [&](Window& window) { return std::inner_product(window.begin(), window.end(), kernel.begin(), 0.0L); });
}

inline Window outer_product(const Window& across, const Window& down) {
  Window kernel;
  for (const Number y : down) {
    for (const Number x : across) kernel.push_back(x * y);
  }
  return kernel;
}

inline Host typed_as(Type type, Host host) {
  host.shape.type = type;
  return host;
}

/// Divided, and rounded to `type`.
inline Host rounded(Type type, Host host, Number divisor = 1) {
  for (Number& value : host.values) value = stored(type, value / divisor);
  return typed_as(type, host);
}

/// A matrix in the text form.
inline std::string rows_text(const Window& numbers, i64 width) {
  std::string text = "[[";
  for (i64 k = 0; k < std::ssize(numbers); ++k)
    text += fmt::format("{}{}", k == 0 ? "" : k % width == 0 ? "],[" : ",", static_cast<double>(numbers[k]));
  return text + "]]";
}

class OverWindows : public OnDevice {
 protected:
  using Check = std::function<void(const Host& host, const std::vector<Host>& results, const Placement& at)>;

  /// The step on every type, with the channel counts and borders taking turns. The images cross a warp's strip and
  /// are lower than the largest windows. If `anchored`, every other turn moves the anchor.
  void sweep(const std::string& step, Size size, bool anchored, const Check& check, const Operands& operands = {}) {
    skip_gpu_compiles();
    for (const Host& host : hosts_of_all_types({size.width * size.height > 25 ? 29 : 301, 11}, turn_ % 4 + 1)) {
      Placement at{size, Border(++turn_ % 5)};
      std::string text = fmt::format("{} border={} value=5", step, border_words.at(turn_ % 5));
      if (anchored && turn_ % 2 == 0) {
        at.left = turn_ / 2 % size.width;
        at.above = turn_ / 4 % size.height;
        text += fmt::format(" anchor=[{},{}]", at.left, at.above);
      }
      SCOPED_TRACE(text.substr(text.size() - std::min<std::size_t>(text.size(), 200)));
      check(host, parts(host, text, operands), at);
    }
  }

  static std::string sized(const std::string& step, Size size) {
    return fmt::format("{} size=[{},{}]", step, size.width, size.height);
  }

  void refuses(const std::string& steps, const std::string& words, const Operands& operands = {}) const {
    EXPECT_THAT([&] { apply(row_of(Type::u8, {1, 2}), steps, operands); }, fails_with(words)) << steps;
  }

 private:
  int turn_ = 0;
};

}  // namespace onepass::test
