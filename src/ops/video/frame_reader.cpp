#include "ops/video/frame_reader.hpp"

#include "ops/video/planes.hpp"

namespace onepass::ops {

Value Column::member(int finer, int k) const {
  if (finer == 0) return get();
  if (finer != 1 || shift == 0) return get() * (1 << finer) + k;
  const Value pair = Column{value, shift - 1}.get();
  return k == 0 ? pair & ~1 : pair | 1;
}

Value FrameReader::block(int component, const Column& column, const Value& row, int shift_x, int shift_y) const {
  const int across = shift_x - (component == 0 ? 0 : layout_.shift_x);
  const int down = shift_y - (component == 0 ? 0 : layout_.shift_y);
  const int columns = 1 << std::max(across, 0);
  const int count = columns << std::max(down, 0);
  // Past the frame's end the edge repeats.
  // Components of one size share a bound, which lets a back end load them together.
  const auto inside = [&](const Value& position, int shift, Slot of_luma, Slot of_chroma) {
    return whole_blocks_ ? position : fold(position, size(component == 0 || shift == 0 ? of_luma : of_chroma));
  };
  const auto tap = [&](int k) {
    const Column x =
        across <= 0
            ? Column{column.value, column.shift - across}
            : Column{inside(column.member(across, k % columns), layout_.shift_x, width_slot, chroma_width_slot)};
    const Value y =
        down <= 0 ? Column{row, -down}.get()
                  : inside(Column{row}.member(down, k / columns), layout_.shift_y, height_slot, chroma_height_slot);
    return sample(component, x, y);
  };
  if (count == 1) return tap(0);
  const Scalar real = layout_.is_bit_packed() ? Scalar::f32 : ir::real_of(scope_.format(0).type);
  Value sum = cast(tap(0), real);
  for (int k = 1; k < count; ++k) sum = sum + cast(tap(k), real);
  return sum * (1.0 / count);
}

Value FrameReader::sample(int component, const Column& column, const Value& row) const {
  if (layout_.is_bit_packed()) return cast(from_bits(component, column.get(), row), Scalar::f32);
  if (layout_.planes() > 1) return from_planes(component, column, row);
  if (layout_.packing == YuvPacking::pixels) return scope_.read(0, column.get(), row)[component];
  const Value x = component == 0 ? column.get() : column.member(1, (component == 2) != layout_.v_first ? 1 : 0);
  return scope_.read(0, x, row)[(component == 0) == layout_.chroma_first ? 1 : 0];
}

Value FrameReader::from_planes(int component, const Column& column, const Value& row) const {
  if (component == 0) return scope_.read(0, column.get(), row)[0];
  const int place = (component == 2) != layout_.v_first ? 1 : 0;
  const bool interleaved = layout_.planes() == 2;
  if (!contiguous_) return scope_.read(interleaved ? 1 : 1 + place, column.get(), row)[interleaved ? place : 0];
  const Value plane_row = interleaved || place == 0 ? row : row + size(chroma_height_slot);
  const int shift = chroma_rows_shift(layout_);
  Value x = interleaved ? column.member(1, place) : column.get();
  if (shift != 0) x = x + (plane_row & ((1 << shift) - 1)) * (size(width_slot) >> shift);
  return scope_.read(0, x, size(height_slot) + Column{plane_row, shift}.get())[0];
}

Value FrameReader::from_bits(int component, const Value& column, const Value& row) const {
  constexpr int ten_bits = 1023;
  const auto element = [&](const Value& x) { return scope_.read(0, x, row)[0]; };
  const auto word = [&](const Value& x) { return cast(element(x) & 0x3fffffff, Scalar::i32); };
  if (layout_.packing == YuvPacking::pixels_in_words) {
    return word(column) >> (component == 2 ? 20 : 10 - 10 * component) & ten_bits;
  }
  // The place in the row's stream of U Y V Y.
  const Value index = component == 0 ? column * 2 + 1 : column * 4 + 2 * (component - 1);
  if (layout_.packing == YuvPacking::pairs_in_words) return word(index / 3) >> index % 3 * 10 & ten_bits;
  const Value first = index + (index >> 2);
  return (cast(element(first), Scalar::i32) << 8 | cast(element(first + 1), Scalar::i32)) >> (6 - (index & 3) * 2) &
         ten_bits;
}

}  // namespace onepass::ops
