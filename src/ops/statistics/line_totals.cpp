#include "ops/statistics/line_totals.hpp"

namespace onepass::ops {
namespace {
using TotalKind = LineTotal::Kind;

Value to_bits(const Value& value) {
  if (value.type() == Scalar::f64) return bitcast(value, Scalar::i64);
  return cast(value.type() == Scalar::f32 ? bitcast(value, Scalar::i32) : value, Scalar::i64);
}

Value from_bits(const Value& bits, Scalar type) {
  if (type == Scalar::f64) return bitcast(bits, type);
  return type == Scalar::f32 ? bitcast(cast(bits, Scalar::i32), type) : cast(bits, type);
}

/// Runs the statistic and lists its totals: those of one element, or those that were packed. Whatever else the
/// statistic computes is unused, and so is dropped.
class Line : public Totals {
 public:
  Line(Scope& scope, const Value& line, const Value& index, const Value& present)
      : Totals(scope), line_(line), index_(index) {
    counts_ = spec().mask == 0 ? present : present & (element(spec().mask, index)[0] > 0);
  }
  Line(Scope& scope, const Value& line, const Pixel& packed)
      : Totals(scope), line_(line), index_(line), counts_(line >= 0), packed_(&packed) {}

  LineTotals totals;

  Pixel read(int input) override {
    if (packed_ == nullptr) return element(input, index_);
    return per_channel(format(input).channels, [&](int c) { return scope().tap(c, 0, 0); });
  }

  Pixel anchor(int input) override {
    return element(input, spec().anchor == 0 ? 0 : cast(scope().read(spec().anchor, line_, 0)[0], Scalar::i32));
  }

  Value real_sum(const Value& term) override { return add_sum(cast(select(counts_, term, 0), Scalar::f64)); }

  Found extreme(const Value& term, bool greatest) override {
    const Value counts = is_real(term.type()) ? counts_ & is_number(term) : counts_;
    const LineTotal total =
        add({greatest ? TotalKind::greatest : TotalKind::least, term, select(counts, index_ + 1, 0)});
    return {total.value, cast(total.place, Scalar::i64) - 1};
  }

  Pixel coordinates(const Value& position) override { return {max(position, 0)}; }

 private:
  Pixel element(int input, const Value& index) const {
    return spec().along == Along::rows ? scope().read(input, index, line_) : scope().read(input, line_, index);
  }

  Value integer_sum(const Value& term) override {
    const Value narrow = is_real(term.type()) ? cast(term, Scalar::i32) : term;
    const Value wide = cast(select(counts_, narrow, 0), Scalar::i64);
    // A line is short enough for an i64 to hold the sum of 33-bit terms.
    if (term.type() != Scalar::i64 || size_of(type()) <= 2) return add_sum(wide);
    const Value high = cast(add_sum(wide >> 32), Scalar::i128);
    return high * 0x1p32 + cast(add_sum(wide & 0xffffffff), Scalar::i128);
  }

  Value unmasked_count() override {
    return extent(spec().along == Along::rows ? graph::width_slot : graph::height_slot);
  }

  Value add_sum(const Value& term) { return add({TotalKind::sum, term}).value; }

  LineTotal add(LineTotal total) {
    if (packed_ != nullptr) {
      total.value = from_bits(packed_->at(used_++), total.value.type());
      if (total.kind != TotalKind::sum) total.place = cast(packed_->at(used_++), Scalar::i32);
    }
    return totals.emplace_back(total);
  }

  Value line_;
  Value index_;
  Value counts_;
  const Pixel* packed_ = nullptr;
  std::size_t used_ = 0;
};

/// Lets a statistic run while its nodes are still being built.
class Probe : public Scope {
 public:
  using Scope::Scope;
  Pixel read(int input) override {
    return per_channel(format(input).channels,
                       [&](int c) { return cast(tap(c, input, 0), ir::carrier_of(format(input).type)); });
  }
  Pixel read(int input, const graph::Position& /*at*/) override { return read(input); }
  Value param(int /*input*/, int /*slot*/, Scalar type, const ir::Facts& /*facts*/) override {
    return constant(type, 1);
  }
};

}  // namespace

LineTotals terms_at(Scope& scope, const Value& line, const Value& index, const Value& present) {
  Line element(scope, line, index, present);
  element.spec().statistic(element);
  return std::move(element.totals);
}

LineTotals unpack_totals(Scope& scope, const Value& line, const Pixel& packed) {
  Line stored(scope, line, packed);
  stored.spec().statistic(stored);
  return std::move(stored.totals);
}

Pixel line_results(Scope& scope, const Value& line, const Pixel& packed) {
  Line stored(scope, line, packed);
  return stored.spec().statistic(stored);
}

Pixel pack_totals(const LineTotals& totals) {
  Pixel packed;
  for (const LineTotal& total : totals) {
    packed.push_back(to_bits(total.value));
    if (total.kind != TotalKind::sum) packed.push_back(to_bits(total.place));
  }
  // More channels than an image has must come in pairs.
  if (packed.size() > max_channels && packed.size() % 2 != 0) packed.push_back(Value(0).like(packed[0]));
  return packed;
}

LineTotals merged(LineTotals first, const LineTotals& second) {
  for (std::size_t k = 0; k < first.size(); ++k) {
    LineTotal& a = first[k];
    const LineTotal& b = second[k];
    if (a.kind == TotalKind::sum) {
      a.value = a.value + b.value;
      continue;
    }
    const Value beats = a.kind == TotalKind::least ? b.value < a.value : b.value > a.value;
    const Value wins = (b.place > 0) & (equal(a.place, 0) | beats | (equal(a.value, b.value) & (b.place < a.place)));
    a = {a.kind, select(wins, b.value, a.value), select(wins, b.place, a.place)};
  }
  return first;
}

int packed_channels(const graph::Node& node) {
  ir::Builder builder;
  const Value zero(builder, builder.constant(Scalar::i32, 0));
  Probe probe(node, {zero, zero, zero});
  return static_cast<int>(pack_totals(terms_at(probe, zero, zero, zero >= 0)).size());
}

}  // namespace onepass::ops
