// Edges, corners, lines, descriptors and template matching. docs/regions.md has the exact rules.
#pragma once

#include <onepass/steps/filter.hpp>
#include <onepass/steps/kernels.hpp>
#include <onepass/steps/regions.hpp>

namespace onepass {

/// The strongest first.
template <class Count, class Pairs, class Votes>
struct HoughLines {
  Count count;
  Count overflow;
  /// rho, and theta in degrees: x cos(theta) + y sin(theta) = rho.
  Pairs lines;
  Votes votes;
  auto parts() { return std::tie(count, overflow, lines, votes); }
};

namespace detail {
template <class T>
using ScoreOf = std::conditional_t<sizeof(T) <= 2 || std::is_same_v<T, f32>, f32, f64>;

struct ToCornerResponse : OnImages {
  template <class Input>
  using Output = PlaneOf<Input, ScoreOf<typename Input::Element>>;
};

struct ToMatchScores : OnImages {
  template <class Input, class Layout = typename Input::Layout>
  using Scores =
      typename Input::template With<ScoreOf<typename Input::Element>,
                                    std::conditional_t<Layout::keeps_alpha, typename Layout::Measured, Layout>>;
  template <class Input>
  using Output = Scores<Input>;
};

struct ToLines : OnImages {
  template <class Input>
  using Output = HoughLines<CountOf<Input>, EntriesOf<Input, f32, 2>, EntriesOf<Input, i32>>;
};
}  // namespace detail

struct CannyOptions {
  Norm norm = Norm::l2;
  Stencil stencil = {};
};

/// A 0/255 mask. It does not blur first.
inline auto canny(double low, double high, const CannyOptions& options = {}) {
  return Chain<detail::ToPlane<u8>>("canny", {{"low", low},
                                              {"high", high},
                                              {"norm", options.norm},
                                              {"kernel", options.stencil.kernel},
                                              {"size", options.stencil.size}});
}

struct HarrisOptions {
  /// The side of the square that is averaged.
  int window = 3;
  double k = 0.04;
  double scale = 1;
  Stencil stencil = {};
};

inline auto harris(const HarrisOptions& options = {}) {
  return Chain<detail::ToCornerResponse>("harris", {{"window", options.window},
                                                    {"k", options.k},
                                                    {"scale", options.scale},
                                                    {"kernel", options.stencil.kernel},
                                                    {"size", options.stencil.size}});
}

struct HoughOptions {
  double rho_step = 1;
  double theta_step = 1;
  /// {least, most} of the lines that count; any by default.
  Operand rho = {};
  Operand theta = {};
};

/// Lines through at least `threshold` pixels that are not zero.
inline auto hough_lines(i64 threshold, i64 capacity, const HoughOptions& options = {}) {
  return Chain<detail::ToLines>("hough_lines", {{"threshold", threshold},
                                                {"capacity", capacity},
                                                {"rho_step", options.rho_step},
                                                {"theta_step", options.theta_step},
                                                {"rho", options.rho},
                                                {"theta", options.theta}});
}

struct HogOptions {
  /// n or {width, height}; the whole image by default.
  Operand window = {};
  /// A row of x, y for each window's corner: `Operand::matrix`, or an image of integers. One window at 0, 0 by default.
  Operand at = {};
  /// In pixels.
  int cell = 8;
  /// In cells.
  int block = 2;
  int bins = 9;
};

/// A row for each window.
inline auto hog(const HogOptions& options = {}) {
  return Chain<detail::ToPlane<f32>>("hog", {{"window", options.window},
                                             {"at", options.at},
                                             {"cell", options.cell},
                                             {"block", options.block},
                                             {"bins", options.bins}});
}

enum class Similarity : std::uint8_t { squared_difference, correlation, coefficient };
enum class MatchMode : std::uint8_t { valid, same, full };

struct MatchOptions {
  Similarity measure = Similarity::coefficient;
  bool normalize = true;
  MatchMode mode = MatchMode::valid;
};

/// A score for each place and channel.
inline auto match_template(const Operand& pattern, const MatchOptions& options = {}) {
  return Chain<detail::ToMatchScores>(
      "match_template",
      {{"template", pattern}, {"measure", options.measure}, {"normalize", options.normalize}, {"mode", options.mode}});
}

}  // namespace onepass
