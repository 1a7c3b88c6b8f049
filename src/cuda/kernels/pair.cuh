// Two bytes, for min and max. A byte's f32 has nothing in its low half, and its high half keeps its order.

#if __CUDA_ARCH__ >= 800
struct Pair {
  u32 bits;

  Pair() = default;
  INLINE explicit Pair(u32 both) : bits(both) {}
  INLINE Pair(f32 first, f32 second) : bits(__byte_perm(__float_as_uint(first), __float_as_uint(second), 0x7632)) {}
  INLINE f32 half(int index) const { return __uint_as_float(index == 0 ? bits << 16 : bits & 0xffff0000); }

#if __CUDA_ARCH__ >= 900
  INLINE Pair least(Pair other) const { return Pair(__vminu2(bits, other.bits)); }
  INLINE Pair greatest(Pair other) const { return Pair(__vmaxu2(bits, other.bits)); }
#else
  INLINE Pair least(Pair other) const {
    asm("min.bf16x2 %0, %0, %1;" : "+r"(other.bits) : "r"(bits));
    return other;
  }
  INLINE Pair greatest(Pair other) const {
    asm("max.bf16x2 %0, %0, %1;" : "+r"(other.bits) : "r"(bits));
    return other;
  }
#endif
};
#else
struct Pair {
  f32 first;
  f32 second;

  Pair() = default;
  INLINE Pair(f32 a, f32 b) : first(a), second(b) {}
  INLINE f32 half(int index) const { return index == 0 ? first : second; }
  INLINE Pair least(Pair other) const { return {lesser(first, other.first), lesser(second, other.second)}; }
  INLINE Pair greatest(Pair other) const { return {greater(first, other.first), greater(second, other.second)}; }
};
#endif
