#include "cpu/totals.hpp"

namespace onepass::cpu {
using ir::Op;

void Total::add(const void* terms, int count, i64 position) {
  if (accumulator_->op == Op::sum) {
    if (is_real(accumulator_->type)) {
      real_ += folds_->real_sum(terms, count);
    } else {
      integer_ += folds_->integer_sum(terms, count);
    }
    return;
  }
  Number best = (accumulator_->op == Op::least ? folds_->least : folds_->greatest)(terms, count);
  if (position_ >= 0 && !beats(best, extreme_)) return;
  if (const int found = folds_->find(terms, count, best); found < count) {
    extreme_ = best;
    position_ = position + found;
  }
}

void Total::merge(const Total& other) {
  real_ += other.real_;
  integer_ += other.integer_;
  if (other.position_ < 0) return;
  if (position_ < 0 || beats(other.extreme_, extreme_) || (other.extreme_ == extreme_ && other.position_ < position_)) {
    extreme_ = other.extreme_;
    position_ = other.position_;
  }
}

void Total::read(void* value, void* position) const {
  visit_scalar(accumulator_->type, [&]<class T>(T) {
    const T sum = is_real(accumulator_->type) ? static_cast<T>(real_) : static_cast<T>(integer_);
    *static_cast<T*>(value) = accumulator_->op == Op::sum ? sum : static_cast<T>(extreme_);
  });
  *static_cast<i64*>(position) = position_;
}

}  // namespace onepass::cpu
