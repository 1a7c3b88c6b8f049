// The immutable nodes of an expression: one kind per loop skeleton.
//
// A formula is a plain function, so it can depend on nothing but what its Scope shows: formats and options, which are
// in the plan cache's key, and sizes and numbers, which it sees only as symbols. So a cached plan cannot be stale, and
// a new size or number compiles nothing.
#pragma once

#include <array>
#include <cstring>
#include <memory>
#include <onepass/expr.hpp>
#include <optional>
#include <string>
#include <vector>

#include "graph/table.hpp"

namespace onepass::ir {
class Value;
}

namespace onepass::graph {

class Scope;
using Formula = std::vector<ir::Value> (*)(Scope&);
using NodePtr = std::shared_ptr<const Node>;

enum class Kind : std::uint8_t {
  /// `array` or `table`.
  source,
  /// `formula` reads its inputs anywhere.
  map,
  /// `formula` reads taps within `reach`. `before` gives input 0 at any position, border included.
  window,
  /// Weighted sums of `before`, down the columns and then along the rows; `formula` gets them as its state.
  /// The last four inputs are tables: the first column of each sum, the weights (a row per tap, and either a column per
  /// position or one for all), then the same two for rows.
  resample,
  /// `before` gives a state, `body` updates it `repeats` times, and `formula` gets the last one.
  loop,
  /// `formula` gives every channel of each of `parts`, from totals over input 0.
  reduce,
  /// One of a reduce's parts, or of an opaque node's outputs. The options hold its index.
  part,
  /// `formula` gives a bin for each channel of input 0; one outside the node's width is not counted.
  histogram,
  /// `algorithm` names code that each back end has for itself. Its inputs and outputs are stored.
  opaque,
  /// Several arrays under the names in `parts`. It stands only at the end of an expression.
  bundle,
};

/// How far a window extends from its pixel.
struct Reach {
  int left = 0;
  int right = 0;
  int above = 0;
  int below = 0;
};

/// How many of a map's pixels belong to each 2x2 block of its input 0, whose sides are even. If the map is stored,
/// `before` gives all of them at once, row by row. Planes of different sizes then come from one pass.
enum class Blocks : std::uint8_t {
  none,
  one_pixel,
  /// Of one channel.
  two_rows,
  /// Likewise, and a third row in a plane below the others.
  three_rows,
};

struct Part {
  std::string_view name;
  Type type;
};

/// The choices that a formula may branch on.
class Options {
 public:
  template <class T>
  void set(const T& options) {
    static_assert(sizeof(T) <= sizeof(bytes_) && std::has_unique_object_representations_v<T>);
    std::memcpy(bytes_.data(), &options, sizeof(T));
  }
  template <class T>
  T get() const {
    T options;
    std::memcpy(static_cast<void*>(&options), bytes_.data(), sizeof(T));
    return options;
  }

 private:
  std::array<std::byte, 16> bytes_{};
};

struct Node {
  Kind kind = Kind::source;
  Shape shape = {};
  std::string_view step = {};
  /// Mutable only so that the destructor can take a long chain apart without recursion.
  mutable std::vector<NodePtr> inputs = {};
  Formula formula = nullptr;
  Formula before = nullptr;
  Formula body = nullptr;
  Options options = {};
  /// More options, of any length.
  std::string structure = {};
  std::vector<Number> numbers = {};
  std::string_view algorithm = {};
  /// Whether an opaque node copes with gaps and negative strides. Otherwise such arrays reach it through copies.
  bool any_strides = false;
  /// Whether an opaque node's first output may be the very array that is its last input.
  bool updates_last_input = false;
  /// Whether a loop reads each pixel of its inputs once in all, so that computing them inside it costs nothing more.
  bool reads_once = false;
  Blocks blocks = Blocks::none;
  /// For a filter that is not a window: how far from a pixel its result looks, so that it can run in tiles.
  std::optional<Reach> halo = {};
  Reach reach = {};
  /// Whether a window's border is `replicate`, which lets it follow another window in one kernel.
  bool replicates = false;
  Size repeats = {};
  std::vector<Part> parts = {};
  Array array = {};
  std::shared_ptr<const Table> table = {};
};

/// Checks the shape and freezes the node.
AnyExpr make_expr(Node node);
AnyExpr make_expr(std::shared_ptr<const Table> table);

/// An expression for each output of an opaque node. One that nothing uses is not computed.
std::vector<AnyExpr> make_opaque(Node node, const std::vector<Shape>& outputs);
/// The names must outlive the expression.
AnyExpr make_bundle(const std::vector<std::pair<std::string_view, AnyExpr>>& parts);

/// The nodes whose arrays `expr` yields: itself, or its parts.
std::vector<NodePtr> results_of(const AnyExpr& expr);

/// A copy of `input` into storage of `shape`, which differs at most in layout.
AnyExpr copy_of(const AnyExpr& input, const Shape& shape, std::string_view step);

}  // namespace onepass::graph
