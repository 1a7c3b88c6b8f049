// Look-up tables. A table is numbers, or an array on the device, which an earlier step may have computed.
#pragma once

#include <onepass/steps/colour_space.hpp>

namespace onepass {

enum class LutInterpolation : std::uint8_t { step, linear, cubic };

struct LutOptions {
  /// The rising inputs that the values belong to, or just the first and last of even ones; 0, 1, 2, ... by default.
  Operand levels = {};
  LutInterpolation interpolation = LutInterpolation::step;
  /// Inputs beyond the levels take the nearest end's value. Otherwise they stay as they are.
  bool clamp = false;
};

/// `values` is one row for all channels, or a row for each.
inline PointStep lut(const Operand& values, const LutOptions& options = {}) {
  return PointStep("lut", {{"values", values},
                           {"levels", options.levels},
                           {"interpolation", options.interpolation},
                           {"clamp", options.clamp}});
}

/// The rising inputs along each edge of a cube; evenly from 0 to white by default.
struct CubeLevels {
  Operand red = {};
  Operand green = {};
  Operand blue = {};
};

/// Trilinear. `cube` is a colour image: red along each row, green down the rows, and one such slice for each blue.
inline auto lut_3d(const Operand& cube, const CubeLevels& levels = {}) {
  return Chain<detail::OnColours>(
      "lut_3d", {{"cube", cube}, {"red", levels.red}, {"green", levels.green}, {"blue", levels.blue}});
}

namespace detail {
template <class Table>
struct FromPalette {
  template <class Input>
  static constexpr bool accepts = is_integer(Input::format.type);
  template <class Input>
  using Output = typename Input::template With<
      typename Table::Element,
      std::conditional_t<Input::format.channels == 1, typename Table::Layout::Packed, typename Input::Layout>>;
};
}  // namespace detail

/// Each value, or its low `bits`, picks a pixel of `table`, which is a vector or one row. One channel takes the whole
/// pixel, and several take their own channels.
template <Typed Table>
auto palette(const Table& table, const Operand& bits = {}) {
  return Chain<detail::FromPalette<ResultOf<Table>>>("palette", {{"table", table}, {"bits", bits}});
}

}  // namespace onepass
