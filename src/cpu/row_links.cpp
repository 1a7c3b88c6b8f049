#include <bit>
#include <limits>
#include <onepass/shape.hpp>

#include "cpu/links.hpp"
#include "cpu/rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/row_links.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace onepass::cpu::HWY_NAMESPACE {
// The links rely on x86's minimum, and on its passing eight vectors in registers.
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
namespace {
namespace hn = hwy::HWY_NAMESPACE;
using ir::Op;
using ir::Scalar;

template <class T>
constexpr hn::ScalableTag<T> tag;
template <class T>
constexpr std::ptrdiff_t lanes_of = hn::MaxLanes(tag<T>);
using Bits = hn::Vec<hn::ScalableTag<u8>>;
constexpr int block_bytes = 8 * sizeof(Bits);
static_assert(block_bytes <= chain_bytes);
using Kernel = void (*)(const Link*, void* const*, std::ptrdiff_t, Bits, Bits, Bits, Bits, Bits, Bits, Bits, Bits);

/// Adding it rounds a small number, and leaves the integer in the low bits.
constexpr f32 rounder = 0x1.8p23F;

struct Position {
  void* const* rows;
  std::ptrdiff_t lane;

  template <class T>
  T* of(const Place& place) const {
    return static_cast<T*>(rows[place.value]) + (lane & place.lane_mask);
  }
};

/// Calls `visit` with each vector and its number. In an array, the compiler would keep them in memory.
template <class Visit, class... Vectors>
HWY_INLINE void for_each(const Visit& visit, Vectors&... vectors) {
  int k = 0;
  (visit(vectors, k++), ...);
}

/// `Body` works on the vectors, between the link's load of `T` and its store.
template <class T, class Body, class... Vectors>
HWY_FLATTEN void link(const Link* self, void* const* rows, std::ptrdiff_t lane, Vectors... vectors) {
  const Position at{rows, lane};
  if (Body::reads && self->start.value != ir::none) {
    const T* row = at.of<T>(self->start);
    for_each([&](Bits& v, int k) { v = BitCast(tag<u8>, LoadU(tag<T>, row + k * lanes_of<T>)); }, vectors...);
  }
  Body::apply(*self, at, vectors...);
  if constexpr (requires { Body::takes_run; }) self += self->more_in_run;
  if (Body::writes && self->result.value != ir::none) {
    T* row = at.of<T>(self->result);
    for_each([&](Bits v, int k) { StoreU(BitCast(tag<T>, v), tag<T>, row + k * lanes_of<T>); }, vectors...);
  }
  reinterpret_cast<Kernel>(self[1].kernel)(self + 1, rows, lane, vectors...);
}

template <class T, class Body>
Link::Kernel kernel() {
  return reinterpret_cast<Link::Kernel>(Kernel{link<T, Body>});
}

void end(const Link*, void* const*, std::ptrdiff_t, Bits, Bits, Bits, Bits, Bits, Bits, Bits, Bits) {}

HWY_FLATTEN void run(const Link* chain, void* const* rows, int lanes, int lane_bytes, bool stays_within,
                     Prefetcher& prefetcher) {
  const Bits zero = Zero(tag<u8>);
  const auto step = block_bytes >> std::countr_zero(static_cast<unsigned>(lane_bytes));
  const std::ptrdiff_t last = stays_within ? lanes - step : lanes;
  for (std::ptrdiff_t lane = 0; lane < lanes; lane += step) {
    prefetcher.tick();
    prefetcher.keep_ahead_of(lane, step);
    reinterpret_cast<Kernel>(chain->kernel)(chain, rows, std::min(lane, last), zero, zero, zero, zero, zero, zero, zero,
                                            zero);
  }
  // The compiler leaves this to the callee, and without it plain code runs several times as slowly.
  _mm256_zeroupper();
}

/// Gives a function that reads an operand's vector, given the held one and its number.
template <class T, Source source>
auto reader(const Position& at, const Place& place) {
  if constexpr (source == Source::held) {
    return [](Bits held, int) { return BitCast(tag<T>, held); };
  } else if constexpr (source == Source::number) {
    return [number = *static_cast<const T*>(at.rows[place.value])](Bits, int) { return Set(tag<T>, number); };
  } else if constexpr (source == Source::row) {
    return [row = at.of<T>(place)](Bits, int k) { return LoadU(tag<T>, row + k * lanes_of<T>); };
  } else if constexpr (source == Source::words || source == Source::whole_words) {
    using Word = std::conditional_t<std::is_same_v<T, f64> && source == Source::words, f32, i32>;
    return [row = at.of<Word>(place)](Bits, int k) {
      return PromoteTo(tag<T>, LoadU(hn::Rebind<Word, hn::ScalableTag<T>>(), row + k * lanes_of<T>));
    };
  } else {
    using Stored =
        std::conditional_t<source == Source::bytes, u8, std::conditional_t<source == Source::shorts, i16, u16>>;
    return [row = at.of<Stored>(place)](Bits, int k) {
      const auto narrow = LoadU(hn::Rebind<Stored, hn::ScalableTag<T>>(), row + k * lanes_of<T>);
      if constexpr (std::is_same_v<T, f32>) {
        return ConvertTo(tag<f32>, PromoteTo(tag<i32>, narrow));
      } else if constexpr (sizeof(T) == 8) {
        return PromoteTo(tag<T>, PromoteTo(hn::Rebind<i32, hn::ScalableTag<T>>(), narrow));
      } else {
        return PromoteTo(tag<T>, narrow);
      }
    };
  }
}

template <class T, Source source>
struct Load {
  static constexpr bool reads = false, writes = true;
  static void apply(const Link& link, const Position& at, auto&... vectors) {
    const auto read = reader<T, source>(at, link.operands[0]);
    for_each([&](Bits& v, int k) { v = BitCast(tag<u8>, read(v, k)); }, vectors...);
  }
};

/// The formula takes the held value first, and ignores what it does not need.
template <class T, class Formula, Source second = Source::held, Source third = Source::held>
struct Compute {
  static constexpr bool reads = true, writes = true;
  static void apply(const Link& link, const Position& at, auto&... vectors) {
    const auto b = reader<T, second>(at, link.operands[0]);
    const auto c = reader<T, third>(at, link.operands[1]);
    for_each([&](Bits& v, int k) { v = BitCast(tag<u8>, Formula()(BitCast(tag<T>, v), b(v, k), c(v, k))); },
             vectors...);
  }
};

/// A choice that is the same for all lanes.
template <class T, Source otherwise>
struct KeepOrLoad {
  static constexpr bool reads = false, writes = true;
  static void apply(const Link& link, const Position& at, auto&... vectors) {
    const auto load = [&](const auto& read) {
      for_each([&](Bits& v, int k) { v = BitCast(tag<u8>, read(v, k)); }, vectors...);
    };
    if (*static_cast<const T*>(at.rows[link.operands[0].value]) == 0)
      return load(reader<T, otherwise>(at, link.operands[1]));
    if (link.start.value != ir::none) load(reader<T, Source::row>(at, link.start));
  }
};

#if HWY_TARGET <= HWY_AVX3
/// Adds a run of taps, each a lane on from the one before. The first may be a bare product, which starts the sum.
template <bool starts_sum>
struct Taps {
  static constexpr bool reads = !starts_sum, writes = true, takes_run = true;
  static void apply(const Link& first, const Position& at, auto&... vectors) {
    const f32* row = at.of<f32>(starts_sum ? first.start : first.operands[0]);
    __m512i values[sizeof...(vectors) + 1];
    for (std::size_t k = 0; k < std::size(values); ++k) values[k] = _mm512_loadu_si512(row + k * lanes_of<f32>);
    // As bits, the sums would be copied between registers for each tap.
    const auto add_all = [&]<int... shifts>(std::integer_sequence<int, shifts...>, auto... sums) {
      const auto add = [&]<int shift>(std::integral_constant<int, shift>) {
        constexpr bool multiplies = starts_sum && shift == 0;
        const auto weight = reader<f32, Source::number>(at, (&first)[shift].operands[multiplies ? 0 : 1])(Bits(), 0);
        const auto add_to = [&](auto& sum, int k) {
          const auto tap = BitCast(tag<f32>, Bits{_mm512_maskz_alignr_epi32(0xffff, values[k + 1], values[k], shift)});
          sum = multiplies ? Mul(tap, weight) : MulAdd(tap, weight, sum);
        };
        for_each(add_to, sums...);
        return shift < first.more_in_run;
      };
      static_cast<void>((add(std::integral_constant<int, shifts>()) && ...));
      ((vectors = BitCast(tag<u8>, sums)), ...);
    };
    add_all(std::make_integer_sequence<int, max_taps>(), BitCast(tag<f32>, vectors)...);
  }
};
#endif

/// A polynomial's steps, which multiply by the same row, or which each square what they are given.
template <Source factor>
struct Horner {
  static constexpr bool reads = true, writes = true, takes_run = true;
  static void apply(const Link& first, const Position& at, auto&... vectors) {
    const auto read = reader<f32, factor>(at, first.operands[0]);
    const auto loop = [&](auto... sums) {
      for (const Link* step = &first; step <= &first + first.more_in_run; ++step) {
        const auto coefficient = Set(tag<f32>, *static_cast<const f32*>(at.rows[step->operands[1].value]));
        for_each([&](auto& sum, int k) { sum = MulAdd(sum, read(BitCast(tag<u8>, sum), k), coefficient); }, sums...);
      }
      ((vectors = BitCast(tag<u8>, sums)), ...);
    };
    loop(BitCast(tag<f32>, vectors)...);
  }
};

template <class T, bool keeps_least>
struct Order {
  static constexpr bool reads = true, writes = true;
  static void apply(const Link& link, const Position& at, auto&... vectors) {
    const auto read = reader<T, Source::row>(at, link.operands[0]);
    T* other = at.of<T>(link.other_result);
    const auto order = [&](Bits& v, int k) {
      const auto least = Min(BitCast(tag<T>, v), read(v, k));
      const auto greatest = Max(BitCast(tag<T>, v), read(v, k));
      StoreU(keeps_least ? greatest : least, tag<T>, other + k * lanes_of<T>);
      v = BitCast(tag<u8>, keeps_least ? least : greatest);
    };
    for_each(order, vectors...);
  }
};

// These saturate, and work within each 16 bytes. Highway 1.0 has them only for one vector at a time.
#if HWY_TARGET <= HWY_AVX3
Bits rounded(hn::Vec512<f32> real) { return {_mm512_maskz_cvtps_epi32(0xffff, real.raw)}; }
Bits packed_shorts(Bits a, Bits b) { return {_mm512_packs_epi32(a.raw, b.raw)}; }
Bits packed_unsigned_shorts(Bits a, Bits b) { return {_mm512_packus_epi32(a.raw, b.raw)}; }
Bits packed_bytes(Bits a, Bits b) { return {_mm512_packus_epi16(a.raw, b.raw)}; }
#else
Bits rounded(hn::Vec256<f32> real) { return {_mm256_cvtps_epi32(real.raw)}; }
Bits packed_shorts(Bits a, Bits b) { return {_mm256_packs_epi32(a.raw, b.raw)}; }
Bits packed_unsigned_shorts(Bits a, Bits b) { return {_mm256_packus_epi32(a.raw, b.raw)}; }
Bits packed_bytes(Bits a, Bits b) { return {_mm256_packus_epi16(a.raw, b.raw)}; }
#endif

/// Puts the lanes of that many packed vectors back in order.
template <int vectors>
Bits in_order(Bits packed) {
  static constexpr auto places = [] {
    constexpr int words = 4 / vectors;
    constexpr int share = lanes_of<i32> / vectors;
    std::array<i32, lanes_of<i32>> all{};
    for (int k = 0; k < lanes_of<i32>; ++k) all.at(k) = k % share / words * 4 + k / share * words + k % words;
    return all;
  }();
  return BitCast(tag<u8>, TableLookupLanes(BitCast(tag<i32>, packed), SetTableIndices(tag<i32>, places.data())));
}

template <class From, class To>
struct Narrow {
  static constexpr bool reads = true, writes = false;

  /// What is too low for an i32 becomes the least one, and so does NaN, which the minimum lets through.
  static Bits whole(Bits v) {
    if constexpr (!std::is_same_v<From, f32>) return v;
    const auto real = BitCast(tag<f32>, v);
    const auto capped = Min(Set(tag<f32>, std::numeric_limits<To>::max()), real);
    return rounded(std::is_signed_v<To> ? IfThenElseZero(real == real, capped) : capped);
  }

  static void store(To* row, Bits a, Bits b, Bits c, Bits d) {
    constexpr auto pack = std::is_same_v<To, u16> ? packed_unsigned_shorts
                          : sizeof(From) == 4     ? packed_shorts
                                                  : packed_bytes;
    const Bits first = pack(whole(a), whole(b));
    const Bits second = pack(whole(c), whole(d));
    if constexpr (sizeof(From) == 2 * sizeof(To)) {
      StoreU(BitCast(tag<To>, in_order<2>(first)), tag<To>, row);
      StoreU(BitCast(tag<To>, in_order<2>(second)), tag<To>, row + lanes_of<To>);
    } else {
      StoreU(in_order<4>(packed_bytes(first, second)), tag<To>, row);
    }
  }

  static void apply(const Link& link, const Position& at, Bits a, Bits b, Bits c, Bits d, auto... rest) {
    To* row = at.of<To>(link.result);
    store(row, a, b, c, d);
    store(row + 4 * lanes_of<From>, rest...);
  }
};

template <>
struct Narrow<f64, i32> {
  static constexpr bool reads = true, writes = false;
  static void apply(const Link& link, const Position& at, auto... vectors) {
    i32* row = at.of<i32>(link.result);
    const hn::Rebind<i32, hn::ScalableTag<f64>> words;
    for_each(
        [&](Bits v, int k) { StoreU(DemoteTo(words, Round(BitCast(tag<f64>, v))), words, row + k * lanes_of<f64>); },
        vectors...);
  }
};

template <class T>
struct Finder {
  using V = hn::Vec<hn::ScalableTag<T>>;
  using Whole = std::conditional_t<std::is_same_v<T, f32>, i32, T>;

  int held;
  std::array<Source, 2> others;

  template <class Formula>
  static Link::Kernel unary(Formula /*formula*/) {
    return kernel<T, Compute<T, decltype([](V a, V, V) { return Formula()(a); })>>();
  }

  /// For a formula that does not care which operand is held.
  template <class Formula>
  Link::Kernel symmetric(Formula /*formula*/) const {
    using Padded = decltype([](V a, V b, V) { return Formula()(a, b); });
    if (others[0] == Source::number) return kernel<T, Compute<T, Padded, Source::number>>();
    return others[0] == Source::row ? kernel<T, Compute<T, Padded, Source::row>>() : nullptr;
  }

  template <class Formula>
  Link::Kernel binary(Formula formula) const {
    return held == 0 ? symmetric(formula) : symmetric([](V b, V a) { return Formula()(a, b); });
  }

  template <Source second, class Formula>
  Link::Kernel with_second(Formula /*formula*/) const {
    if (others[1] == Source::number) return kernel<T, Compute<T, Formula, second, Source::number>>();
    return others[1] == Source::row ? kernel<T, Compute<T, Formula, second, Source::row>>() : nullptr;
  }

  template <class Formula>
  Link::Kernel ternary(Formula formula) const {
    if (others[0] == Source::number) return with_second<Source::number>(formula);
    return others[0] == Source::row ? with_second<Source::row>(formula) : nullptr;
  }

  template <class Mask>
  static auto truth(Mask mask) {
    return IfThenElseZero(RebindMask(tag<Whole>, mask), Set(tag<Whole>, 1));
  }

  Link::Kernel any_type(Op op) const {
    switch (op) {
      case Op::add: return symmetric([](V a, V b) { return a + b; });
      case Op::subtract: return binary([](V a, V b) { return a - b; });
      case Op::equal: return symmetric([](V a, V b) { return truth(a == b); });
      default: break;
    }
    if constexpr (sizeof(T) > 1) {
      if (op == Op::abs) return unary([](V a) { return Abs(a); });
      if (op == Op::negate) return unary([](V a) { return Neg(a); });
      if (op == Op::multiply && others[0] == Source::held) return unary([](V a) { return Mul(a, a); });
      if (op == Op::multiply) return symmetric([](V a, V b) { return Mul(a, b); });
    }
    if constexpr (std::is_same_v<T, f32> || std::is_same_v<T, i16>) {
      if (op == Op::fma && others[0] == Source::held) return with_second<Source::held>(Times());
      if (op == Op::fma && held < 2) return ternary(Times());
      if (op == Op::fma) return others[0] == Source::bytes ? with_second<Source::bytes>(Onto()) : ternary(Onto());
    }
    return nullptr;
  }

  /// For 64-bit values, which are mostly totals and their terms.
  Link::Kernel total(const ir::Program& program, const ir::Instruction& instruction) const {
    const Op op = instruction.op;
    if (op == Op::add) return symmetric([](V a, V b) { return a + b; });
    if constexpr (std::is_same_v<T, f64>) {
      if (op == Op::multiply && others[0] == Source::held) return unary([](V a) { return a * a; });
      if (op == Op::multiply) return symmetric([](V a, V b) { return a * b; });
      if (op == Op::divide) return binary([](V a, V b) { return a / b; });
      if (op == Op::min && orders_plainly(program, instruction)) return binary([](V a, V b) { return Min(a, b); });
      if (op == Op::max && orders_plainly(program, instruction)) return binary([](V a, V b) { return Max(a, b); });
    }
    return op == Op::subtract ? binary([](V a, V b) { return a - b; }) : nullptr;
  }

  static V multiply_add(V a, V b, V c) {
    if constexpr (std::is_same_v<T, f32>) {
      return MulAdd(a, b, c);
    } else {
      return Mul(a, b) + c;
    }
  }

  struct Times {
    V operator()(V a, V b, V c) const { return multiply_add(a, b, c); }
  };

  struct Onto {
    V operator()(V c, V a, V b) const { return multiply_add(a, b, c); }
  };

  /// For integers.
  Link::Kernel order(Op op) const {
    switch (op) {
      case Op::min: return symmetric([](V a, V b) { return Min(a, b); });
      case Op::max: return symmetric([](V a, V b) { return Max(a, b); });
      case Op::less: return binary([](V a, V b) { return truth(a < b); });
      case Op::less_equal: return binary([](V a, V b) { return truth(Not(b < a)); });
      default: return nullptr;
    }
  }

  Link::Kernel integer(const ir::Instruction& instruction) const {
    if (const Link::Kernel found = order(instruction.op)) return found;
    switch (instruction.op) {
      case Op::bit_and: return symmetric([](V a, V b) { return a & b; });
      case Op::bit_or: return symmetric([](V a, V b) { return a | b; });
      case Op::bit_xor: return symmetric([](V a, V b) { return a ^ b; });
      case Op::select:
        if (held == 1 && others[0] == Source::number)
          return others[1] == Source::row ? kernel<T, KeepOrLoad<T, Source::row>>()
                                          : kernel<T, KeepOrLoad<T, Source::number>>();
        if (held == 0) return ternary([](V chosen, V a, V b) { return IfThenElse(chosen == Zero(tag<T>), b, a); });
        if (held == 1) return ternary([](V a, V chosen, V b) { return IfThenElse(chosen == Zero(tag<T>), b, a); });
        return nullptr;
      default: break;
    }
    if constexpr (std::is_same_v<T, i16>) {
      // The product rounds a half up, so a number that lies above an even one first steps down.
      const auto round_off = [](V a, V bits) {
        const V stepped = IfThenElse(TestBit(a, Set(tag<T>, 1 << GetLane(bits))), a, a - Set(tag<T>, 1));
        return MulFixedPoint15(stepped, Set(tag<T>, 0x8000 >> GetLane(bits)));
      };
      if (instruction.op == Op::round && held == 0) return symmetric(round_off);
    }
    if constexpr (sizeof(T) == 4) {
      const Op op = instruction.op;
      if (op == Op::shift_left) return binary([](V a, V b) { return a << (b & Set(tag<T>, 31)); });
      if (op == Op::shift_right) return binary([](V a, V b) { return a >> (b & Set(tag<T>, 31)); });
      if (op == Op::fold && static_cast<Border>(instruction.imm[0]) == Border::replicate)
        return binary([](V x, V size) { return Min(Max(x, Zero(tag<T>)), size - Set(tag<T>, 1)); });
      if (op == Op::cast && instruction.type == Scalar::f32) return unary([](V a) { return ConvertTo(tag<f32>, a); });
    }
    return any_type(instruction.op);
  }

  Link::Kernel real(const ir::Program& program, const ir::Instruction& instruction) const {
    switch (instruction.op) {
      case Op::subtract:
        if (others[0] != Source::bytes) return any_type(instruction.op);
        return kernel<T, Compute<T, decltype([](V b, V a, V) { return a - b; }), Source::bytes>>();
      case Op::divide: return binary([](V a, V b) { return a / b; });
      case Op::sqrt: return unary([](V a) { return Sqrt(a); });
      case Op::floor: return unary([](V a) { return Floor(a); });
      case Op::round: return unary([](V a) { return Round(a) + Zero(tag<T>); });
      case Op::narrow:
        if (static_cast<Type>(instruction.imm[0]) != Type::f16) return nullptr;
        return unary([](V a) { return PromoteTo(tag<T>, DemoteTo(hn::Rebind<hwy::float16_t, hn::DFromV<V>>(), a)); });
      case Op::less: return binary([](V a, V b) { return truth(a < b); });
      case Op::less_equal: return binary([](V a, V b) { return truth(a <= b); });
      case Op::cast:
        if (!program[instruction.args[0]].facts.within(-0x1p22, 0x1p22))
          return unary([](V a) { return NearestInt(a); });
        return unary(
            [](V a) { return BitCast(tag<i32>, a + Set(tag<T>, rounder)) - BitCast(tag<i32>, Set(tag<T>, rounder)); });
      case Op::min:
        if (orders_plainly(program, instruction)) return binary([](V a, V b) { return Min(a, b); });
        return binary([](V a, V b) { return IfThenElse(b == b, IfThenElse(a == b, a | b, Min(a, b)), a); });
      case Op::max:
        if (orders_plainly(program, instruction)) return binary([](V a, V b) { return Max(a, b); });
        return binary([](V a, V b) { return IfThenElse(b == b, IfThenElse(a == b, a & b, Max(a, b)), a); });
      default: return any_type(instruction.op);
    }
  }
};

Link::Kernel find_arithmetic(const ir::Program& program, ir::Id id, int held, std::array<Source, 2> others) {
  const ir::Instruction& instruction = program[id];
  const Scalar type = program[instruction.args[0]].type;
  if (instruction.type == Scalar::f64) return Finder<f64>{held, others}.total(program, instruction);
  if (instruction.type == Scalar::i64) return Finder<i64>{held, others}.total(program, instruction);
  if (ir::size_of(type) > 4) return nullptr;
  if (type == Scalar::f32) return Finder<f32>{held, others}.real(program, instruction);
  if (type == Scalar::u8) return Finder<u8>{held, others}.integer(instruction);
  if (type == Scalar::i16) return Finder<i16>{held, others}.integer(instruction);
  if (type == Scalar::u16) {
    // Only the order of its values differs from an i16's.
    const Op op = instruction.op;
    const bool orders = op == Op::min || op == Op::max || op == Op::less || op == Op::less_equal;
    if (op == Op::abs) return nullptr;
    return orders ? Finder<u16>{held, others}.order(op) : Finder<i16>{held, others}.integer(instruction);
  }
  return Finder<i32>{held, others}.integer(instruction);
}

Link::Kernel find_interpolation(bool holds_a, Source other_end, Source t) {
  using V = Finder<f32>::V;
  const Finder<f32> finder{0, {other_end, t}};
  const auto from_a = [](V a, V b, V fraction) { return MulAdd(b - a, fraction, a); };
  if (other_end == Source::bytes) return finder.with_second<Source::bytes>(from_a);
  if (holds_a) return finder.with_second<Source::row>(from_a);
  return finder.with_second<Source::row>([](V b, V a, V fraction) { return MulAdd(b - a, fraction, a); });
}

Link::Kernel weighted_term() { return kernel<f32, Compute<f32, Finder<f32>::Onto, Source::row, Source::number>>(); }

Link::Kernel find_taps([[maybe_unused]] Link::Kernel first) {
#if HWY_TARGET <= HWY_AVX3
  if (first == weighted_term()) return kernel<f32, Taps<false>>();
  if (first == Finder<f32>{0, {Source::number}}.any_type(Op::multiply)) return kernel<f32, Taps<true>>();
#endif
  return nullptr;
}

template <Source factor>
Link::Kernel horner_for(Link::Kernel step) {
  const bool fits = step == kernel<f32, Compute<f32, Finder<f32>::Times, factor, Source::number>>();
  return fits ? kernel<f32, Horner<factor>>() : nullptr;
}

Link::Kernel find_horner(Link::Kernel step) {
  const Link::Kernel by_row = horner_for<Source::row>(step);
  return by_row != nullptr ? by_row : horner_for<Source::held>(step);
}

template <class T>
Link::Kernel load_as(Source source) {
  if constexpr (sizeof(T) > 1) {
    if (source == Source::bytes) return kernel<T, Load<T, Source::bytes>>();
  }
  if constexpr (sizeof(T) > 2) {
    if (source == Source::shorts) return kernel<T, Load<T, Source::shorts>>();
    if (source == Source::unsigned_shorts) return kernel<T, Load<T, Source::unsigned_shorts>>();
  }
  return source == Source::number ? kernel<T, Load<T, Source::number>>() : kernel<T, Load<T, Source::row>>();
}

Link::Kernel find_load(Source source, Scalar type) {
  if (source == Source::whole_words) return kernel<f64, Load<f64, Source::whole_words>>();
  if (source == Source::words)
    return type == Scalar::f64 ? kernel<f64, Load<f64, Source::words>>() : kernel<i64, Load<i64, Source::words>>();
  if (ir::size_of(type) == 8) return type == Scalar::f64 ? load_as<f64>(source) : load_as<i64>(source);
  if (is_narrow(type)) return type == Scalar::u8 ? load_as<u8>(source) : load_as<i16>(source);
  return type == Scalar::f32 ? load_as<f32>(source) : load_as<i32>(source);
}

Link::Kernel find_identity(Scalar type) {
  const auto same = [](auto a) { return a; };
  if (is_narrow(type)) return type == Scalar::u8 ? Finder<u8>::unary(same) : Finder<i16>::unary(same);
  return ir::size_of(type) == 8 ? Finder<i64>::unary(same) : Finder<i32>::unary(same);
}

template <class From>
Link::Kernel narrow_from(Scalar to) {
  if (to == Scalar::u8) return kernel<From, Narrow<From, u8>>();
  return to == Scalar::i16 ? kernel<From, Narrow<From, i16>>() : kernel<From, Narrow<From, u16>>();
}

Link::Kernel find_narrowing(Scalar from, Scalar to) {
  if (from == Scalar::f64) return kernel<f64, Narrow<f64, i32>>();
  if (is_narrow(from)) return kernel<i16, Narrow<i16, u8>>();
  return from == Scalar::f32 ? narrow_from<f32>(to) : narrow_from<i32>(to);
}

template <class T>
Link::Kernel order_as(Op op) {
  return op == Op::min ? kernel<T, Order<T, true>>() : kernel<T, Order<T, false>>();
}

Link::Kernel find_ordering(Op op, Scalar type) {
  return (type == Scalar::u8    ? order_as<u8>
          : type == Scalar::i16 ? order_as<i16>
          : type == Scalar::u16 ? order_as<u16>
          : type == Scalar::f32 ? order_as<f32>
          : type == Scalar::f64 ? order_as<f64>
                                : order_as<i32>)(op);
}

}  // namespace

const LinkKernels* kernels() {
  static const LinkKernels all{find_arithmetic,
                               find_load,
                               find_identity,
                               find_narrowing,
                               find_ordering,
                               find_interpolation,
                               weighted_term(),
                               find_taps,
                               find_horner,
                               reinterpret_cast<Link::Kernel>(end),
                               run};
  return &all;
}
#else
const LinkKernels* kernels() { return nullptr; }
#endif
}  // namespace onepass::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace onepass::cpu {

HWY_EXPORT(kernels);

const LinkKernels* link_kernels() { return HWY_DYNAMIC_DISPATCH(kernels)(); }

}  // namespace onepass::cpu
#endif
