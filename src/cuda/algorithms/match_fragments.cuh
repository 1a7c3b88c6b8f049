// Sums under a template of bytes, on the tensor cores. One multiplication takes 16 shifts of two of the template's
// rows, and 8 stretches of two of the image's. The definitions give `measure` and `normalized`.
using namespace onepass::algorithms;

constexpr Scoring scoring{measure, normalized};

/// Four weights of one row at two shifts, and then the same of the next row.
using Weights = uint4;

/// A lane's part of a row of sums: two neighbours, in each half of the strip.
struct Fragment {
  u32 sum[2][2] = {};

#if __CUDA_ARCH__ >= 800
#define MULTIPLY(type)                                                                                              \
  asm("mma.sync.aligned.m16n8k32.row.col.s32." type ".u8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
      : "+r"(sum[0][0]), "+r"(sum[0][1]), "+r"(sum[1][0]), "+r"(sum[1][1])                                          \
      : "r"(weights.x), "r"(weights.y), "r"(weights.z), "r"(weights.w), "r"(upper), "r"(lower))
#else
#define MULTIPLY(type)                                                                     \
  UNROLLED(k, 4)                                                                           \
  asm("mma.sync.aligned.m8n8k16.row.col.s32." type ".u8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};" \
      : "+r"(sum[k % 2][0]), "+r"(sum[k % 2][1])                                           \
      : "r"(nth(k, weights.x, weights.y, weights.z, weights.w)), "r"(k < 2 ? upper : lower))
#endif
  INLINE void add(const Weights& weights, u32 upper, u32 lower) { MULTIPLY("u8"); }
  INLINE void add_signed(const Weights& weights, u32 upper, u32 lower) { MULTIPLY("s8"); }
};

struct SquaredBytes {
  u32 low;
  u32 high;

  /// With two bytes at the ends of a word, their squares lie clear of the cross term in the word's square.
  INLINE explicit SquaredBytes(u32 word) {
    const auto two_squares = [](u32 ends) {
      const u64 square = wide_product(ends, ends);
      return __byte_perm(square, square >> 32, 0x7610);
    };
    const u32 outer = two_squares(word & 0xff0000ff);
    const u32 inner = two_squares(__byte_perm(word, 0, 0x2441));
    low = __byte_perm(outer, inner, 0x2640);
    high = __byte_perm(outer, inner, 0x3751);
  }
};

struct Windows {
  Fragment values;
  Fragment low_squares;
  Fragment high_squares;

  INLINE void add(const Weights& signs, u32 upper, u32 lower) {
    if (scoring.needs_values()) values.add_signed(signs, upper, lower);
    if (!scoring.needs_squares()) return;
    const SquaredBytes first(upper), second(lower);
    low_squares.add_signed(signs, first.low, second.low);
    high_squares.add_signed(signs, first.high, second.high);
  }
  INLINE Sums<u32> at(int neighbour, int half) const {
    return {values.sum[neighbour][half], 256 * high_squares.sum[neighbour][half] + low_squares.sum[neighbour][half]};
  }
};
