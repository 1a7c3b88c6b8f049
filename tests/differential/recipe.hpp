// A graph, its data and the way to run it, as plain values that can be drawn at random, shrunk and printed.
#pragma once

#include "cases/case.hpp"

namespace onepass::test {

/// How an array lies in memory. The distances are in elements.
struct Layout {
  i64 offset = 0;
  i64 pixel_padding = 0;
  i64 row_padding = 0;
  i64 plane_padding = 0;
  /// Rows start at multiples of this many bytes.
  i64 alignment = 1;
  bool by_columns = false;
  bool reverses_x = false;
  bool reverses_y = false;
  /// Every row is the same memory.
  bool repeats_rows = false;
  bool operator==(const Layout&) const = default;
};

enum class Values : std::uint8_t {
  /// 0 to 3, which makes ties and regions.
  few,
  /// As the case describes them.
  typical,
  /// Of either sign, up to the limits of an integer.
  wide,
  /// Typical ones among NaN, infinities, the type's limits and 3e9.
  extreme,
};

struct Source {
  Shape shape;
  Layout layout;
  Values values = Values::few;
  u32 seed = 0;
  const bench::Input* typical = nullptr;
  i64 first_item = 0;

  /// Depends on the position but not on the size, so that a failure survives cropping.
  Number at(i64 x, i64 y, int channel, i64 item) const;
};

inline constexpr int no_line = -1;

struct Setting {
  const Parameter* parameter;
  Operand value;
  /// In place of `value`.
  int line = no_line;
};

/// A source, a step applied to an earlier line, or a part of one.
struct Line {
  std::optional<Source> source = {};
  int input = no_line;
  const Descriptor* step = nullptr;
  std::vector<Setting> settings = {};
  std::string_view part = {};
};

enum class Call : std::uint8_t { run, run_into, prepare, list };

struct Recipe {
  std::vector<Line> lines;
  std::vector<int> results;
  Call call = Call::run;
  /// The results' arrays take these in turn.
  std::vector<Layout> destinations = {Layout{}};
  /// The source that the first destination lies over, and how many elements further on it starts.
  int overwritten = no_line;
  i64 shift = 0;
};

/// `earlier` has an entry for each line before this one, which is not a source.
AnyExpr build(const Line& line, const std::vector<AnyExpr>& earlier);
/// The results. `array_of` gives a source's array from its line.
std::vector<AnyExpr> build(const Recipe& recipe, const std::function<Array(int)>& array_of);
/// Likewise from placeholders.
std::vector<AnyExpr> build(const Recipe& recipe);
/// An array with no memory, for expressions that are checked but never run.
Array placeholder(const Shape& shape);

/// Without the lines that no result needs.
Recipe pruned(Recipe recipe);
std::string to_string(const Recipe& recipe);

}  // namespace onepass::test
