// A use of one step beside its NPP counterpart. The tests compare each case's results, and the benchmark times it.
#pragma once

#include <functional>
#include <map>
#include <onepass/any_run.hpp>
#include <onepass/chain.hpp>
#include <optional>
#include <ostream>
#include <string>

#ifdef ONEPASS_WITH_NPP
#include "cases/npp_call.hpp"
/// Statements that give an NPP status, with the NppCall as `c`. They vanish where NPP is not installed.
#define NPP(...) [](onepass::bench::NppCall& c) { onepass::bench::check_npp([&] { __VA_ARGS__; }()); }
#else
#define NPP(...) nullptr
#endif

namespace onepass::bench {

class NppCall;

/// Random values, in an array of the size under test.
struct Input {
  Type type = Type::u8;
  /// Of complex elements, the parts: 2 or 4.
  int channels = 1;
  /// The whole range of integers of up to 16 bits, 0 to 2^20 for wider ones, and 0 to 1 for floats, by default.
  std::optional<std::array<double, 2>> range = {};
  /// A vector is as long as the image has pixels.
  Form form = Form::image;
  bool complex = false;
  bool planar = false;
  /// For a table, a kernel or a template, which has its own size and serves every frame.
  std::optional<Size> size = {};
  /// In place of random values.
  double (*pattern)(i64 x, i64 y, int channel, Size size) = nullptr;
  /// Steps that the values go through first.
  std::string made_by = {};
};

struct Case {
  std::string name;
  /// In the text form. `$w` and `$h` are the size under test, and `$w*2/3` a share of it.
  std::string steps;
  Input input = {};
  /// The arrays that the steps name. Unless given here, `@other` is like the input, and `@mask` is half zeros.
  std::map<std::string, Input> operands = {};
  std::function<void(NppCall&)> npp = nullptr;
  /// The element type of each of NPP's results, where those are not onepass's.
  std::vector<Type> npp_types = {};
  /// For an NPP function that works in place: "input" or an operand, which its first result starts as.
  std::string npp_starts_as = {};
  /// How far NPP's values may be from onepass's: this much, plus `relative` times the value.
  double tolerance = 0;
  double relative = 0;
  /// The share of values that may be further off, such as those at a tie.
  double outliers = 0;
  /// Rows and columns at the edges that are left out, where NPP has no border or another one.
  int margin = 0;
  /// Why NPP's results are not comparable, if so. The call is then only timed.
  std::string npp_differs = {};
  /// How far the GPU may be from the CPU, relative to the largest value. Only long float sums need it.
  double device_tolerance = 0;
  /// Whether the steps need sides that are multiples of 4.
  bool even_sizes = false;
  /// Whether the steps refuse a batch, or do not treat its items alike.
  bool single = false;
};

inline std::ostream& operator<<(std::ostream& stream, const Case& definition) { return stream << definition.steps; }

/// With numbers in place of `$w` and `$h`.
std::string with_size(const std::string& steps, Size size);

/// Define one at namespace scope to add cases.
struct Cases {
  explicit Cases(std::vector<Case> (*list)());
};

/// In the order of their names.
std::vector<Case> all_cases();

/// Frees the values that cases of one size share.
void forget_drawings();

/// A case with its arrays on a device.
class Staged {
 public:
  /// The frames are alike, but each has memory of its own. Around them lie two more, for NPP's reads past an edge.
  /// With an indent they are views, with that many pixels on either side.
  Staged(Case definition, Size size, int frames, const Stream& stream, i64 indent = 0);

  const Case& definition() const { return case_; }
  const Stream& stream() const { return stream_; }
  /// "input" or an operand. Without a frame, the whole batch.
  Array array(const std::string& name, std::optional<int> frame) const;
  AnyExpr expr(std::optional<int> frame) const;
  /// The fewest bytes that one frame must move.
  double bytes() const;

 private:
  Case case_;
  Size size_;
  int frames_;
  i64 indent_;
  Stream stream_;
  mutable std::map<std::string, Array> arrays_;
};

/// The shapes of the expression's results.
std::vector<Shape> result_shapes(const AnyExpr& expr);

}  // namespace onepass::bench
