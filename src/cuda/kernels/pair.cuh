// Two whole numbers of at most 8 bits and a sign. The f32 of one has nothing in its low half, and its high half is a
// bf16.

#if __CUDA_ARCH__ >= 800
struct Pair {
  u32 bits;

  Pair() = default;
  INLINE Pair(f32 first, f32 second) : bits(__byte_perm(__float_as_uint(first), __float_as_uint(second), 0x7632)) {}
  INLINE f32 half(int index) const { return __uint_as_float(index == 0 ? bits << 16 : bits & 0xffff0000); }
};

INLINE Pair fma(Pair a, Pair b, Pair c) {
  asm("fma.rn.bf16x2 %0, %1, %2, %0;" : "+r"(c.bits) : "r"(a.bits), "r"(b.bits));
  return c;
}
INLINE Pair lesser(Pair a, Pair b) {
  asm("min.bf16x2 %0, %0, %1;" : "+r"(b.bits) : "r"(a.bits));
  return b;
}
INLINE Pair greater(Pair a, Pair b) {
  asm("max.bf16x2 %0, %0, %1;" : "+r"(b.bits) : "r"(a.bits));
  return b;
}
#else
struct Pair {
  f32 first;
  f32 second;

  Pair() = default;
  INLINE Pair(f32 a, f32 b) : first(a), second(b) {}
  INLINE f32 half(int index) const { return index == 0 ? first : second; }
};

INLINE Pair fma(Pair a, Pair b, Pair c) { return {fma(a.first, b.first, c.first), fma(a.second, b.second, c.second)}; }
INLINE Pair lesser(Pair a, Pair b) { return {lesser(a.first, b.first), lesser(a.second, b.second)}; }
INLINE Pair greater(Pair a, Pair b) { return {greater(a.first, b.first), greater(a.second, b.second)}; }
#endif

INLINE Pair operator+(Pair a, Pair b) { return fma(a, Pair(1, 1), b); }
INLINE Pair operator-(Pair a, Pair b) { return fma(b, Pair(-1, -1), a); }
INLINE Pair operator*(Pair a, Pair b) { return fma(a, b, Pair(0, 0)); }
