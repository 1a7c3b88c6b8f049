// SIMD kernels over one row of values, chosen for this processor when first used.
#pragma once

#include <span>

#include "base/math.hpp"
#include "ir/program.hpp"

namespace onepass::cpu {

/// Rows are processed in whole blocks, so every row has room up to the next multiple.
inline constexpr int block_lanes = 32;

inline constexpr int strip_lanes = 512;
/// A kernel with few or narrow values takes longer strips, to spread the cost of starting each step.
inline constexpr int max_strip_lanes = 4096;
/// A kernel that needs no row of its own takes these, since the stores that start a strip wait behind its results.
inline constexpr int long_strip_lanes = 32768;
/// Beyond a strip: the halos of the windows that follow, and the rest of the last block.
inline constexpr int spare_halo_lanes = 2 * block_lanes;
inline constexpr int spare_lanes = spare_halo_lanes + block_lanes;
inline constexpr int max_lanes = max_strip_lanes + spare_lanes;

struct Operands {
  void* out;
  std::array<const void*, 3> in;
  int lanes;
};

/// Each operand moves on by its step for each block: `block_lanes` for a row, or 0 for one block that stands for it
/// all.
using RowOp = void (*)(const Operands& operands, const std::array<int, 3>& steps);

/// The kernel for an arithmetic instruction, other than a cast to or from a narrow type. A boolean is an i32 of 0 or 1.
RowOp find_row_op(const ir::Program& program, ir::Id id);
RowOp find_copy(ir::Scalar type);
/// Whether a plain comparison already treats NaN and the zeros as this min or max must.
bool orders_plainly(const ir::Program& program, const ir::Instruction& instruction);

/// Between stored elements and values. These touch exactly `count` elements of memory.
using Convert = void (*)(const void* from, void* to, int count);
Convert find_decode(Type from, ir::Scalar to);
/// A narrow value is stored as its own type, or an i16 as an i8.
Convert find_encode(ir::Scalar from, Type to);

/// Between packed pixels and a row per channel.
using Split = void (*)(const void* pixels, void* const* planes, int count);
using Join = void (*)(void* const* planes, void* pixels, int count);
Split find_split(int element_bytes, int channels);
Join find_join(int element_bytes, int channels);

/// Sets one block, in stores as wide as the loads that follow, which would otherwise wait for all earlier stores.
using Repeat = void (*)(i32* block, i32 value);
Repeat find_repeat();

struct Spread {
  i32 lowest;
  i32 highest;
  /// The lanes from `first` to `last` hold consecutive numbers, if most do. A border breaks a strip only at its ends.
  int first = 0;
  int last = 0;
};
using Survey = Spread (*)(const i32* columns, int count);
Survey find_survey();

/// The steps between an image's pixels and rows, and the offset of its last whole word.
struct WordLayout {
  i32 pixel;
  i32 row;
  i32 last;
};
/// The four bytes from each of the pixels on. Nothing past the image's end is read.
using GatherWords = void (*)(void* words, const std::byte* image, const i32* x, const i32* y, WordLayout layout,
                             int count);
GatherWords find_gather_words();

inline constexpr int group_lanes = 8;
/// Copies just the pixels, a group at a time where they lie side by side. For pixels of 1, 2, 4 or 8 bytes, else null.
GatherWords find_gather_groups(int pixel_bytes);

/// Folds a row of terms into one number. Terms of an integer sum are whole.
struct Folds {
  double (*real_sum)(const void* terms, int count);
  i128 (*integer_sum)(const void* terms, int count);
  /// These skip NaN, and give an infinity or the type's limit if nothing else is there.
  Number (*least)(const void* terms, int count);
  Number (*greatest)(const void* terms, int count);
  /// The first term equal to `value`, which becomes that term; `count` if there is none.
  int (*find)(const void* terms, int count, Number& value);
  /// For narrow factors, of which those in an i16 are no larger than 255.
  i64 (*sum_of_products)(const void* first, const void* second, int count) = nullptr;
};
Folds find_folds(ir::Scalar type);

/// sums[i] = above[i] + terms[i] + terms[i - step] + ..., wrapping around. The step is at most 4.
using AddRunningSums = void (*)(u32* sums, const u32* above, const void* terms, i64 count, int step);
/// The terms are bytes or else u32.
AddRunningSums find_add_running_sums(bool of_bytes);

/// sums[i] += weights[i] * values[i], where the weight is not zero; `values[starts[i]]` if there are starts.
using Weigh = void (*)(void* sums, const void* values, const i32* starts, const void* weights, bool one_weight,
                       int count);
Weigh find_weigh(ir::Scalar type);

/// sums[i] = the sum over t of weights[t] * rows[t][i], in that order. Integers are summed as f32.
using WeighRows = void (*)(void* sums, std::span<const void* const> rows, const void* weights, int count);
/// For rows of u8, u16, f32 or f64, else null.
WeighRows find_weigh_rows(Type type);

/// The element type that a narrow value is.
constexpr Type element_of(ir::Scalar narrow) {
  return narrow == ir::Scalar::u8 ? Type::u8 : narrow == ir::Scalar::i16 ? Type::i16 : Type::u16;
}

/// Calls `visit` with a value of the C++ type that holds `type`, which is not narrow.
template <class Visit>
auto visit_scalar(ir::Scalar type, const Visit& visit) {
  switch (type) {  // NOLINTBEGIN(bugprone-branch-clone): each branch instantiates another type
    case ir::Scalar::i64: return visit(i64{});
    case ir::Scalar::i128: return visit(i128{});
    case ir::Scalar::f32: return visit(f32{});
    case ir::Scalar::f64: return visit(f64{});
    default: return visit(i32{});
  }  // NOLINTEND(bugprone-branch-clone)
}

}  // namespace onepass::cpu
