// A statistic is one function over Totals. The same function serves a whole array, its rows and its columns, with or
// without a mask.
#pragma once

#include <onepass/steps/statistics.hpp>
#include <optional>

#include "ops/draft.hpp"

namespace onepass::ops {

class Totals;

/// Gives every channel of each part. Which totals it asks for must depend on formats and options alone.
using Statistic = Pixel (*)(Totals&);

/// A node's options. An input's index is 0 if there is no such input.
struct StatisticSpec {
  Statistic statistic = nullptr;
  /// The step's own choices.
  u8 mode = 0;
  bool flag = false;
  Along along = Along::all;
  u8 mask = 0;
  /// The position of a pixel that the mask selects.
  u8 anchor = 0;
  /// Along rows or columns: the totals so far, whether the node's own lie several to a row, and the part that it gives.
  u8 partials = 0;
  bool packed = false;
  u8 part = 0;
};

struct Found {
  Value value;
  /// An i64, which is negative if no term counted.
  Value position;
};

/// Totals leave out the pixels that the mask does not select.
class Totals {
 public:
  explicit Totals(Scope& scope) : scope_(scope), spec_(scope.options<StatisticSpec>()) {}
  virtual ~Totals() = default;

  const StatisticSpec& spec() const { return spec_; }
  const Format& format(int input = 0) const { return scope_.format(input); }
  Type type() const { return format().type; }
  /// The step's one number.
  Value number() const { return scope_.number(0, Scalar::f64); }

  virtual Pixel read(int input) = 0;
  /// One pixel that counts, the same for all terms.
  virtual Pixel anchor(int input) = 0;
  /// An i64.
  Value count();

  /// Of integers; in an i64 or an i128.
  Value exact_sum(const Value& term);
  /// In an f64.
  virtual Value real_sum(const Value& term) = 0;
  /// The first of the least or the greatest terms. NaN is skipped.
  virtual Found extreme(const Value& term, bool greatest) = 0;
  /// The greatest of terms that are not negative: 0 if there are none, and NaN if any is.
  Value peak(const Value& term);
  /// What a position is reported as: x and y, or an index.
  virtual Pixel coordinates(const Value& position) = 0;

 protected:
  Scope& scope() const { return scope_; }
  /// In 64 bits, since a vector may be longer than an image is wide.
  Value extent(graph::Slot slot) const { return scope_.param(0, slot, Scalar::i64, {1, max_array_bytes, true}); }

 private:
  virtual Value integer_sum(const Value& term) = 0;
  virtual Value unmasked_count() = 0;

  Scope& scope_;
  StatisticSpec spec_;
  std::optional<Value> count_;
};

/// The formula of a reduce node.
Pixel whole_formula(Scope& scope);

}  // namespace onepass::ops
