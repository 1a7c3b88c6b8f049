// Types and scalar operations for generated code.
using namespace onepass;
using namespace onepass::cuda;

using u8 = unsigned char;
using i8 = signed char;
using u16 = unsigned short;
using i16 = short;
using u32 = unsigned;
using i32 = int;
using i64 = long long;
using u64 = unsigned long long;
using i128 = __int128;
using f32 = float;
using f64 = double;
enum class f16 : u16 {};
enum class bf16 : u16 {};

#define INLINE __forceinline__
#define UNROLLED(index, count) _Pragma("unroll") for (int index = 0; index < (count); ++index)

constexpr u32 all_lanes = ~0u;
INLINE u32 thread_index() { return threadIdx.y * blockDim.x + threadIdx.x; }
INLINE int lane_index() { return thread_index() % warp_lanes; }
INLINE int warp_index() { return thread_index() / warp_lanes; }

template <class T>
INLINE T lesser(T a, T b) {
  return b < a ? b : a;
}
template <class T>
INLINE T greater(T a, T b) {
  return a < b ? b : a;
}
INLINE f32 lesser(f32 a, f32 b) { return fminf(a, b); }
INLINE f32 greater(f32 a, f32 b) { return fmaxf(a, b); }
INLINE f64 lesser(f64 a, f64 b) { return fmin(a, b); }
INLINE f64 greater(f64 a, f64 b) { return fmax(a, b); }

// For sm_90, ptxas before CUDA 13.4 merges an integer max(x, 0) into its neighbours and gets their results wrong. It
// cannot do that with a zero that it does not know.
__constant__ int hidden_zero;
INLINE int not_negative(int a) { return greater(a, hidden_zero); }
INLINE int clamp_index(int index, int size) { return lesser(not_negative(index), size - 1); }

template <class T>
INLINE T magnitude(T a) {
  return a < 0 ? -a : a;
}
INLINE i32 magnitude(i32 a) { return abs(a); }
INLINE f32 magnitude(f32 a) { return fabsf(a); }
INLINE f64 magnitude(f64 a) { return fabs(a); }

/// In an unrolled loop this is a constant.
template <class... Values>
INLINE int nth(int index, Values... values) {
  int place = 0;
  int found = 0;
  ((found = place++ == index ? values : found), ...);
  return found;
}

// Adding 1.5 * 2^23 rounds a small f32 and leaves the integer in its low bits. It runs at eight times the rate of the
// conversion instructions.
constexpr f32 rounder = 12582912.f;
constexpr int rounder_bits = 0x4b400000;
INLINE f32 round_small(f32 a) { return a + rounder - rounder; }
INLINE int small_to_i32(f32 a) { return __float_as_int(a + rounder) - rounder_bits; }
INLINE f32 small_to_f32(int a) {
#if __CUDA_ARCH__ >= 860
  f32 converted;  // these have a quick 32-bit conversion, but the compiler would pick the slow 8-bit one
  asm("cvt.rn.f32.s32 %0, %1;" : "=f"(converted) : "r"(a));
  return converted;
#else
  return __int_as_float(a + rounder_bits) - rounder;
#endif
}

// The usual course of a correctly rounded division, without the test and the branch for operands near f32's limits.
INLINE f32 tame_reciprocal(f32 divisor) {
  f32 rough;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(rough) : "f"(divisor));
  return fma(rough, fma(-divisor, rough, 1.f), rough);
}
INLINE f32 tame_quotient(f32 dividend, f32 divisor) {
  const f32 reciprocal = tame_reciprocal(divisor);
  const f32 rough = dividend * reciprocal;
  return fma(reciprocal, fma(-divisor, rough, dividend), rough);
}

/// Likewise, for 0 or a value of at least 1.
INLINE f32 tame_root(f32 square) {
  f32 inverse;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(greater(square, 1.f)));
  const f32 rough = square * inverse;
  return fma(fma(-rough, rough, square), 0.5f * inverse, rough);
}

// In assembly, because the compiler otherwise adds the zero high halves of the factors in.
INLINE i64 wide_product(u32 a, u32 b) {
  i64 product;
  asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
  return product;
}

INLINE i32 to_i32(f32 a) { return __float2int_rn(a); }
INLINE i32 to_i32(f64 a) { return __double2int_rn(a); }
INLINE i64 to_i64(f32 a) { return __float2ll_rn(a); }
INLINE i64 to_i64(f64 a) { return __double2ll_rn(a); }
INLINE i128 to_i128(f64 a) { return static_cast<i128>(rint(a)); }

/// Two rounded and saturated bytes, with the low half of `rest` above them. NaN gives 0.
INLINE u32 to_bytes(f32 first, f32 second, u32 rest) {
#if __CUDA_ARCH__ >= 860
  // These do it all in one instruction.
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;" : "+r"(rest) : "r"(to_i32(second)), "r"(to_i32(first)));
  return rest;
#else
  const auto byte = [](f32 value) { return __float_as_uint(lesser(greater(value, 0.f), 255.f) + rounder); };
  return __byte_perm(__byte_perm(byte(first), byte(second), 0x40), rest, 0x5410);
#endif
}

template <class To, class From>
INLINE To bit_cast(From from) {
  // One copy of 64 bytes or more would go through the stack.
  constexpr int piece = sizeof(To) < 64 ? sizeof(To) : 4;
  To to;
  UNROLLED(k, sizeof to / piece)
  memcpy(reinterpret_cast<char*>(&to) + k * piece, reinterpret_cast<const char*>(&from) + k * piece, piece);
  return to;
}

// decode turns a stored element into what a load gives, and encode does the reverse.
template <class T>
INLINE T decode(T stored) {
  return stored;
}
INLINE f32 decode(bf16 stored) { return __uint_as_float(static_cast<u32>(stored) << 16); }
INLINE f32 decode(f16 stored) {
  f32 value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(static_cast<u16>(stored)));
  return value;
}

template <class T, class Value>
INLINE T encode(Value value) {
  return static_cast<T>(value);
}
template <>
INLINE u8 encode<u8, f32>(f32 value) {
  u32 byte;
  asm("cvt.rni.sat.u8.f32 %0, %1;" : "=r"(byte) : "f"(value));
  return byte;
}
template <>
INLINE f16 encode<f16, f32>(f32 value) {
  u16 bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return static_cast<f16>(bits);
}
template <>
INLINE bf16 encode<bf16, f32>(f32 value) {
  const u32 bits = __float_as_uint(value);
  return static_cast<bf16>(value != value ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

/// Any plain value, moved between lanes a word at a time.
template <class T, class Shuffle>
INLINE T shuffled(const T& value, Shuffle shuffle) {
  struct Bits {
    u32 word[sizeof(T) / 4];
  } bits = bit_cast<Bits>(value);
  UNROLLED(k, sizeof(T) / 4) bits.word[k] = shuffle(bits.word[k]);
  return bit_cast<T>(bits);
}
