// A reduction's running state. Each tile has its own, and they merge in tile order, so threads never change a result.
#pragma once

#include "cpu/rows.hpp"
#include "ir/split_reductions.hpp"

namespace onepass::cpu {

class Total {
 public:
  Total(const ir::Accumulator& accumulator, const Folds& folds) : accumulator_(&accumulator), folds_(&folds) {}

  /// Rows must come in order. `position` is that of the first term.
  void add(const void* terms, int count, i64 position);
  void add_products(const void* first, const void* second, int count) {
    integer_ += folds_->sum_of_products(first, second, count);
  }
  void merge(const Total& other);
  /// Sets the first lane of each.
  void read(void* value, void* position) const;

 private:
  bool beats(Number a, Number b) const { return accumulator_->op == ir::Op::least ? a < b : a > b; }

  const ir::Accumulator* accumulator_;
  const Folds* folds_;
  i128 integer_ = 0;
  Number extreme_ = 0;
  double real_ = 0;
  i64 position_ = -1;
};

}  // namespace onepass::cpu
