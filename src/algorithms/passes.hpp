// Algorithms that are written once for both devices, as a series of passes.
//
// A pass is a struct of arguments whose `operator()(x, y, item)` runs for every point of a grid, in any order and at
// the same time. A team's pass has `operator()(phase, member, team, item, shared)` instead: all of a team's members
// finish a phase before the next begins, and they have a `Shared` to themselves. Within a phase, a member can rely on
// what earlier members did before `await_earlier_members`, which all must call. A driver is a function over a Machine,
// which provides scratch and runs passes: see passes_machine.hpp in each back end. NVRTC compiles this text too.
#pragma once

#ifndef __CUDACC_RTC__
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>
#include <onepass/shape.hpp>
#include <utility>
#define UNROLLED(index, count) _Pragma("GCC unroll 16") for (int index = 0; (index) < (count); ++(index))
// Unrolling would keep this loop from becoming vector code.
#define EACH_LANE(index, count) _Pragma("GCC unroll 1") for (int index = 0; (index) < (count); ++(index))
#else
#define EACH_LANE UNROLLED
#endif

namespace onepass::algorithms {

using u64 = unsigned long long;
constexpr int greatest_int = 0x7fffffff;
constexpr int team_size = 256;
/// A team's pass may name another size.
template <class Pass, class = void>
inline constexpr int members_of = team_size;
template <class Pass>
inline constexpr int members_of<Pass, decltype(void(Pass::members))> = Pass::members;

/// One channel of an array or of scratch. Strides are in bytes, and `data` is null for an output that nothing uses.
template <class T>
struct Plane {
  char* data;
  i64 row_stride;
  i64 item_stride;
  int step;
  int width;
  int height;

  T& operator()(int x, int y, int item) const {
    return *reinterpret_cast<T*>(data + item * item_stride + y * row_stride + static_cast<i64>(x) * step);
  }
  /// For scratch with one row.
  T& operator()(int index, int item) const { return reinterpret_cast<T*>(data + item * item_stride)[index]; }
  /// What lies right of and below that pixel, as item 0.
  Plane from(int x, int y, int item) const {
    return {reinterpret_cast<char*>(&(*this)(x, y, item)), row_stride, 0, step, width - x, height - y};
  }
  void put(int x, int y, int item, T value) const {
    if (data != nullptr) (*this)(x, y, item) = value;
  }
  bool is_dense() const { return row_stride == static_cast<i64>(width) * step; }
  bool contains(int x, int y) const {
    return static_cast<u32>(x) < static_cast<u32>(width) && static_cast<u32>(y) < static_cast<u32>(height);
  }
};

/// Neighbouring values that move in accesses of up to 16 bytes.
template <class T, int count>
struct alignas(sizeof(T) * count < 16 ? sizeof(T) * count : 16) Group {
  T at[count];
};

template <int count, class T>
bool starts_group(const T* address) {
  return reinterpret_cast<u64>(address) % alignof(Group<T, count>) == 0;
}
template <int count, class T>
Group<T, count>& group_at(T& first) {
  return reinterpret_cast<Group<T, count>&>(first);
}

/// As words, since NVRTC would move narrow elements in several accesses.
template <class T, int count>
Group<T, count> load_whole(const Group<T, count>& group) {
#ifdef __CUDACC_RTC__
  const auto words = reinterpret_cast<const Group<u32, sizeof group / 4>&>(group);
  return bit_cast<Group<T, count>>(words);
#else
  return group;
#endif
}

template <int count>
Group<u64, count> load_unaligned(const u8* from) {
  Group<u64, count> words;
#ifdef __CUDACC_RTC__
  if (starts_group<16>(from)) return *reinterpret_cast<const Group<u64, count>*>(from);
  Run<u8, 1, sizeof words, false> run;
  run.load(from, int{sizeof words}, 0);
  UNROLLED(k, count) words.at[k] = run.word[2 * k] | u64{run.word[2 * k + 1]} << 32;
#else
  memcpy(&words, from, sizeof words);
#endif
  return words;
}

template <int count>
void store_unaligned(u8* to, const Group<u32, count>& words) {
#ifdef __CUDACC_RTC__
  if (starts_group<16>(to)) return void(*reinterpret_cast<Group<u32, count>*>(to) = words);
  Run<u8, 1, sizeof words, false> run;
  UNROLLED(k, count) run.word[k] = words.at[k];
  run.store(to, sizeof words);
#else
  memcpy(to, &words, sizeof words);
#endif
}

/// Writes those of the pixels that lie inside the image.
template <class T, int count>
void store_group(const Plane<T>& image, int x, int y, int item, const Group<T, count>& pixels) {
  T* first = &image(x, y, item);
  if (x + count <= image.width && starts_group<count>(first)) {
    group_at<count>(*first) = pixels;
    return;
  }
  UNROLLED(k, count) {
    if (x + k < image.width) first[k] = pixels.at[k];
  }
}

/// Writes `value(k)` at the raster index `first` + k * `spacing`, as far as the image goes.
template <int count, class T, class Value>
void store_in_raster(const Plane<T>& image, u32 first, u32 spacing, int item, const Value& value) {
  const u32 width = image.width;
  if (image.is_dense() && first + u64{count - 1} * spacing < width * image.height) {
    T* pixels = &image(0, 0, item) + first;
    EACH_LANE(k, count) pixels[k * spacing] = value(k);
    return;
  }
  u32 x = first % width;
  u32 y = first / width;
  if (spacing == 1 && x + count <= width) {
    T* pixels = &image(x, y, item);
    EACH_LANE(k, count) pixels[k] = value(k);
    return;
  }
  for (int k = 0; k < count && y < static_cast<u32>(image.height); ++k) {
    image(x, y, item) = value(k);
    x += spacing % width;
    y += spacing / width + (x >= width ? 1 : 0);
    x -= x >= width ? width : 0;
  }
}

// `peek` may give any value that the cell has had during the pass. `peek_afresh` gives a recent one.
#ifdef __CUDACC_RTC__
inline int peek(int& cell) {
  int value;
  asm volatile("ld.global.ca.s32 %0, [%1];" : "=r"(value) : "l"(__cvta_generic_to_global(&cell)) : "memory");
  return value;
}
inline void poke(int& cell, int value) { *static_cast<volatile int*>(&cell) = value; }
inline int swap_if(int& cell, int expected, int value) { return atomicCAS(&cell, expected, value); }
inline int lower_in_team(int& cell, int value) { return atomicMin(&cell, value); }
inline int swap_in_team_if(int& cell, int expected, int value) { return atomicCAS(&cell, expected, value); }
inline void add_in_team(int& cell, int value) { atomicAdd(&cell, value); }
/// All members must call it. A warp's lanes otherwise drift apart in loops over cells that others change.
inline bool any_in_warp(bool holds) { return __any_sync(all_lanes, holds); }
inline void await_earlier_members() { __syncthreads(); }
/// How many chains of dependent loads a thread should follow at once.
constexpr int chains_in_flight = 4;
inline int peek_afresh(int& cell) { return *static_cast<volatile int*>(&cell); }
inline void add_to(i64& cell, i64 value) { atomicAdd(reinterpret_cast<u64*>(&cell), static_cast<u64>(value)); }
template <class T>
void add_to(T& cell, T value) {
  atomicAdd(&cell, value);
}
/// Adds to a count, and gives what it was.
inline int take_places(int& count, int places) { return atomicAdd(&count, places); }
inline void lower_to(int& cell, int value, int seen) {
  if (value < seen) atomicMin(&cell, value);
}
inline f32 infinite() { return __int_as_float(0x7f800000); }
inline int nearest_int(f32 value) { return __float2int_rn(value); }
inline int bit_count(u32 bits) { return __popc(bits); }
inline int leading_zeros(u32 bits) { return __clz(bits); }
inline int lowest_bit(u32 bits) { return __ffs(bits) - 1; }
#else
using std::rint;
using std::sqrt;
inline int peek(int& cell) { return std::atomic_ref(cell).load(std::memory_order_relaxed); }
inline void poke(int& cell, int value) { std::atomic_ref(cell).store(value, std::memory_order_relaxed); }
inline int swap_if(int& cell, int expected, int value) {
  std::atomic_ref(cell).compare_exchange_strong(expected, value, std::memory_order_relaxed);
  return expected;
}
// One thread plays all of a team's members, in order.
inline int lower_in_team(int& cell, int value) { return std::exchange(cell, value < cell ? value : cell); }
inline int peek_afresh(int& cell) { return peek(cell); }
inline int swap_in_team_if(int& cell, int expected, int value) {
  return cell == expected ? std::exchange(cell, value) : cell;
}
inline void add_in_team(int& cell, int value) { cell += value; }
inline bool any_in_warp(bool holds) { return holds; }
inline void await_earlier_members() {}
constexpr int chains_in_flight = 1;
template <class T>
void add_to(T& cell, T value) {
  std::atomic_ref(cell).fetch_add(value, std::memory_order_relaxed);
}
inline int take_places(int& count, int places) {
  return std::atomic_ref(count).fetch_add(places, std::memory_order_relaxed);
}
inline void lower_to(int& cell, int value, int seen) {
  while (value < seen) seen = swap_if(cell, seen, value);
}
inline f32 infinite() { return INFINITY; }
inline int nearest_int(f32 value) { return static_cast<int>(rint(value)); }
inline f32 tame_root(f32 value) { return sqrt(value); }
inline f32 tame_quotient(f32 dividend, f32 divisor) { return dividend / divisor; }
inline int not_negative(int value) { return value < 0 ? 0 : value; }
inline int bit_count(u32 bits) { return std::popcount(bits); }
inline int leading_zeros(u32 bits) { return std::countl_zero(bits); }
inline int lowest_bit(u32 bits) { return std::countr_zero(bits); }
template <class T>
T lesser(T a, T b) {
  return b < a ? b : a;
}
template <class T>
T greater(T a, T b) {
  return a < b ? b : a;
}
#endif

inline void lower_to(int& cell, int value) { lower_to(cell, value, peek(cell)); }
inline u32 bits_below(int bit) { return (1U << bit) - 1; }
inline int groups_of(int size, int length) { return (length - 1) / size + 1; }

template <class T>
struct Fill {
  Plane<T> cells;
  T value;
  void operator()(int x, int y, int item) const { cells(x, y, item) = value; }
};

/// The two constants that go with a list whose length depends on the data.
struct Length {
  Plane<int> count;
  Plane<int> overflow;

  void put(int item, int stored, int left_out) const {
    count.put(0, 0, item, stored);
    overflow.put(0, 0, item, left_out);
  }
};

#ifndef __CUDACC_RTC__
/// What the two machines share: an opaque node's arrays as planes.
template <class Call>
class Arrays {
 public:
  explicit Arrays(const Call& call) : call_(call) {}

  int items() const { return static_cast<int>(call_.inputs[0].shape.items); }
  const Shape& input_shape(int index) const { return call_.inputs[index].shape; }
  bool wants(int output) const { return call_.outputs[output].present; }
  template <class T = int>
  T number(int slot) const {
    return static_cast<T>(call_.numbers[slot]);
  }

  template <class T>
  Plane<T> input(int index, int channel = 0) const {
    return plane_of<T>(call_.inputs[index], channel);
  }
  template <class T>
  Plane<T> output(int index, int channel = 0) const {
    return plane_of<T>(call_.outputs[index], channel);
  }
  Length length(int first_output) const { return {output<int>(first_output), output<int>(first_output + 1)}; }

 protected:
  /// Scratch, still without its memory.
  template <class T>
  static Plane<T> dense(int width, int height) {
    const i64 row = width * i64{sizeof(T)};
    return {nullptr, row, row * height, sizeof(T), width, height};
  }

 private:
  template <class T>
  static Plane<T> plane_of(const auto& tensor, int channel) {
    const auto& [data, strides, shape, present] = tensor;
    return {data == nullptr ? nullptr : reinterpret_cast<char*>(data) + channel * strides.plane,
            strides.row,
            shape.batched ? strides.item : 0,
            size_of(shape.type) * (shape.planar ? 1 : shape.channels),
            static_cast<int>(shape.width),
            static_cast<int>(shape.height)};
  }

  const Call& call_;
};
#endif

}  // namespace onepass::algorithms
