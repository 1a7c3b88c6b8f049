#include "cpu/writer.hpp"

#include <algorithm>

#include "base/element.hpp"

namespace onepass::cpu {

Writer::Writer(const plan::Kernel& kernel, const plan::Store& store, ir::Program& program)
    : Access(kernel, store.buffer), first_output_(store.first_output) {
  for (int c = 0; c < format.channels; ++c) {
    ir::Id& value = program.outputs[first_output_ + c];
    const bool small_integer = is_integer(format.type) && element_bytes <= 2;
    if (small_integer && program[value].op == ir::Op::cast && !is_narrow(program[value].type) &&
        program[program[value].args[0]].type == ir::Scalar::f32) {
      value = program[value].args[0];
    }
    // Storing rounds it anyway.
    if (program[value].op == ir::Op::narrow && static_cast<Type>(program[value].imm[0]) == format.type)
      value = program[value].args[0];
    encode_[c] = find_encode(program[value].type, format.type);
    plain_[c] = ir::size_of(program[value].type) == element_bytes;
  }
  if (is_interleaved()) join_ = find_join(element_bytes, format.channels);
}

void Writer::aim(const device::Bindings& bindings, Machine& machine, i64 x, i64 y, i64 item) const {
  const device::View& view = bindings.buffers[buffer];
  if (is_interleaved() || !has_runs(view)) return;
  std::byte* first = address(view, x, y, item);
  for (int c = 0; c < format.channels; ++c) {
    if (plain_[c])
      machine.redirect(first_output_ + c, machine.may_borrow(element_bytes) ? first + c * view.strides.plane : nullptr);
  }
}

bool Writer::add_cursors(const device::Bindings& bindings, const Machine& machine, i64 x, i64 y, i64 item,
                         std::vector<Cursor>& cursors) const {
  const device::View& view = bindings.buffers[buffer];
  for (int c = 0; c < format.channels; ++c) {
    if (is_interleaved() || machine.outputs()[first_output_ + c] != address(view, x, y, item) + c * view.strides.plane)
      return false;
    cursors.push_back({machine.program().outputs[first_output_ + c], element_bytes, view.strides.row});
  }
  return true;
}

bool Writer::is_plain() const { return std::all_of(plain_.begin(), plain_.begin() + format.channels, std::identity()); }

bool Writer::write_band(const device::Bindings& bindings, std::span<void* const> outputs, const Band& band, i64 item,
                        Prefetcher& prefetcher) const {
  const device::View& view = bindings.buffers[buffer];
  if (!has_runs(view) || !is_plain()) return false;
  expect_rows(view, band.y + band.rows, item, band.rows, prefetcher);
  Rows planes;
  for (i64 row = 0; row < band.rows; ++row) {
    std::byte* first = address(view, band.x, band.y + row, item);
    for (int c = 0; c < format.channels; ++c) {
      planes[c] = static_cast<std::byte*>(outputs[first_output_ + c]) + row * band.pitch * element_bytes;
      if (!is_interleaved()) encode_[c](planes[c], first + c * view.strides.plane, band.width);
    }
    if (is_interleaved()) join_(planes.data(), first, band.width);
  }
  return true;
}

void Writer::write(const device::Bindings& bindings, std::span<void* const> outputs, i64 x, i64 y, i64 item, int count,
                   PixelScratch& scratch, Prefetcher::Trail& trail) const {
  const device::View& view = bindings.buffers[buffer];
  std::byte* first = address(view, x, y, item);
  Rows planes;
  const bool runs = has_runs(view);
  if (runs && count < long_strip_lanes)
    scratch.prefetcher.follow(trail, first, i64{count} * pixel_bytes, plane_count(format), view.strides.plane);
  scratch.prefetcher.tick();
  for (int c = 0; c < format.channels; ++c) {
    void* row = outputs[first_output_ + c];
    planes[c] = scratch.planes[c].data();
    if (runs) planes[c] = !is_interleaved() ? first + c * view.strides.plane : plain_[c] ? row : planes[c];
    if (planes[c] != row) encode_[c](row, planes[c], count);
  }
  if (runs) return is_interleaved() ? join_(planes.data(), first, count) : void();
  const i64 step = pixel_bytes + view.strides.gap;
  for (int c = 0; c < format.channels; ++c) {
    for (i64 i = 0; i < count; ++i)
      copy_element(first + i * step + c * view.strides.plane, &scratch.planes[c][i * element_bytes], element_bytes);
  }
}

}  // namespace onepass::cpu
