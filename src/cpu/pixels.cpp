#include "cpu/pixels.hpp"

#include <algorithm>
#include <cstring>

#include "base/shape.hpp"

namespace onepass::cpu {
namespace {

using Gather = void (*)(std::byte*, const std::byte*, const Strides&, const std::array<Coordinates, 3>&, const Columns&,
                        int);

/// The lanes from `first` to `last` read neighbouring pixels. A border breaks a strip only at its ends.
std::pair<int, int> consecutive_middle(const i32* columns, int count) {
  constexpr int max_broken = 32;
  const i32 offset = columns[count / 2] - count / 2;
  int first = 0;
  int last = count;
  while (first < max_broken && columns[first] - first != offset) ++first;
  while (last > count - max_broken && columns[last - 1] - (last - 1) != offset) --last;
  i32 differences = 0;
  if (columns[first] - first != offset || columns[last - 1] - (last - 1) != offset) return {0, 0};
  for (int i = first; i < last; ++i) differences |= (columns[i] - i) ^ offset;
  return differences == 0 ? std::pair(first, last) : std::pair(0, 0);
}

template <i64 Bytes>
void gather(std::byte* __restrict packed, const std::byte* base, const Strides& strides,
            const std::array<Coordinates, 3>& at, const Columns& surveyed, int count) {
  const auto [x, y, item] = at;
  const Strides step = strides;
  const i32* columns = at[0].values;
  const auto pick = [&](int first, int last, const auto& address) {
    i64 i = first;
    // A pixel of three elements moves as four, if each has a neighbour after it. The next one overwrites the excess.
    if (Bytes % 3 == 0 && surveyed.followed) {
#pragma GCC unroll 4
      for (; i + 1 < last; ++i) std::memcpy(packed + i * Bytes, address(i), Bytes / 3 * 4);
    }
#pragma GCC unroll 4
    for (; i < last; ++i) std::memcpy(packed + i * Bytes, address(i), Bytes);
  };
  const i32* rows = at[1].values;
  if (!x.wide || item.wide)
    return pick(0, count, [&](int i) { return base + at[2][i] * step.item + at[1][i] * step.row + at[0][i] * Bytes; });
  base += item[0] * step.item;
  if (y.wide) return pick(0, count, [&](i64 i) { return base + rows[i] * step.row + columns[i] * Bytes; });
  base += y[0] * step.row;
  const auto [first, last, followed] = surveyed;
  std::memcpy(packed + first * Bytes, base + columns[first] * Bytes, (last - first) * Bytes);
  pick(0, first, [&](i64 i) { return base + columns[i] * Bytes; });
  pick(last, count, [&](i64 i) { return base + columns[i] * Bytes; });
}

Gather gather_for(int bytes) {
  switch (bytes) {
    case 1: return gather<1>;
    case 2: return gather<2>;
    case 3: return gather<3>;
    case 4: return gather<4>;
    case 6: return gather<6>;
    case 8: return gather<8>;
    case 12: return gather<12>;
    case 16: return gather<16>;
    case 24: return gather<24>;
    case 32: return gather<32>;
    case 48: return gather<48>;
    default: return gather<64>;
  }
}

Rows planes_of(PixelScratch& scratch) {
  Rows planes{};
  std::ranges::transform(scratch.planes, planes.begin(), [](auto& plane) { return plane.data(); });
  return planes;
}

void copy_element(std::byte* to, const std::byte* from, int bytes) {
  switch (bytes) {
    case 1: return void(std::memcpy(to, from, 1));
    case 2: return void(std::memcpy(to, from, 2));
    case 4: return void(std::memcpy(to, from, 4));
    default: return void(std::memcpy(to, from, 8));
  }
}

}  // namespace

Columns survey(Coordinates columns, int count, i64 width, bool crosses_rows) {
  if (!columns.wide) return {};
  const auto last_column = static_cast<i32>(width - 1);
  i32 at_end = 0;
  for (int i = 0; i < count; ++i) at_end |= columns.values[i] == last_column ? 1 : 0;
  const auto [first, last] = crosses_rows ? std::pair(0, 0) : consecutive_middle(columns.values, count);
  return {first, last, at_end == 0};
}

std::byte* pixel_address(const device::View& view, const Format& format, i64 x, i64 y, i64 item) {
  return view.data + item * view.strides.item + y * view.strides.row + x * (pixel_step(format) + view.strides.gap);
}

void fetch_run(const Fetch& fetch, const device::View& view, const std::byte* first, const Rows& rows, int count,
               PixelScratch& scratch) {
  Rows planes = planes_of(scratch);
  if (fetch.split != nullptr) {
    for (int c = 0; c < fetch.format.channels; ++c) planes[c] = fetch.plain[c] ? rows[c] : planes[c];
    fetch.split(first, planes.data(), count);
  }
  for (int c = 0; c < fetch.format.channels; ++c) {
    if (rows[c] != nullptr && rows[c] != planes[c])
      fetch.decode[c](fetch.split != nullptr ? planes[c] : first + c * view.strides.plane, rows[c], count);
  }
}

void fetch_scattered(const Fetch& fetch, const device::View& view, const std::array<Coordinates, 3>& at,
                     const Columns& columns, const Rows& rows, int count, PixelScratch& scratch) {
  const auto [x, y, item] = at;
  if (columns.last - columns.first == count) {
    return fetch_run(fetch, view, pixel_address(view, fetch.format, x[0], y[0], item[0]), rows, count, scratch);
  }
  const Gather gather = gather_for(pixel_step(fetch.format));
  device::View gathered{scratch.packed.data(), {.plane = PixelScratch::plane_bytes}, {}, 1};
  for (int plane = 0; plane < plane_count(fetch.format); ++plane) {
    if (fetch.format.planar && rows[plane] == nullptr) continue;
    gather(gathered.data + plane * gathered.strides.plane, view.data + plane * view.strides.plane, view.strides, at,
           columns, count);
  }
  fetch_run(fetch, gathered, gathered.data, rows, count, scratch);
}

void fetch_strided(const Fetch& fetch, const device::View& view, const std::function<const std::byte*(int)>& pixel,
                   const Rows& rows, int count, PixelScratch& scratch) {
  const int bytes = size_of(fetch.format.type);
  for (int i = 0; i < count; ++i) {
    const std::byte* first = pixel(i);
    for (int c = 0; c < fetch.format.channels; ++c) {
      copy_element(&scratch.planes[c][i64{i} * bytes], first + c * view.strides.plane, bytes);
    }
  }
  for (int c = 0; c < fetch.format.channels; ++c) {
    if (rows[c] != nullptr) fetch.decode[c](scratch.planes[c].data(), rows[c], count);
  }
}

Writer::Writer(const plan::Kernel& kernel, const plan::Store& store, ir::Program& program)
    : store_(store), format_(kernel.buffers[store.buffer].format) {
  for (int c = 0; c < format_.channels; ++c) {
    ir::Id& value = program.outputs[store.first_output + c];
    const bool small_integer = is_integer(format_.type) && size_of(format_.type) <= 2;
    if (small_integer && program[value].op == ir::Op::cast && !is_narrow(program[value].type) &&
        program[program[value].args[0]].type == ir::Scalar::f32) {
      value = program[value].args[0];
    }
    encode_[c] = find_encode(program[value].type, format_.type);
    plain_[c] = ir::size_of(program[value].type) == size_of(format_.type);
  }
  if (!format_.planar && format_.channels > 1) join_ = find_join(size_of(format_.type), format_.channels);
}

void Writer::write(const device::Bindings& bindings, std::span<void* const> outputs, i64 x, i64 y, i64 item, int count,
                   PixelScratch& scratch) const {
  const device::View& view = bindings.buffers[store_.buffer];
  std::byte* first = pixel_address(view, format_, x, y, item);
  Rows planes = planes_of(scratch);
  const bool runs = has_runs(format_, view.strides);
  for (int c = 0; c < format_.channels; ++c) {
    if (runs && join_ != nullptr && plain_[c]) {
      planes[c] = outputs[store_.first_output + c];
      continue;
    }
    encode_[c](outputs[store_.first_output + c], join_ != nullptr || !runs ? planes[c] : first + c * view.strides.plane,
               count);
  }
  if (runs) return join_ != nullptr ? join_(planes.data(), first, count) : void();
  const int bytes = size_of(format_.type);
  const i64 step = pixel_step(format_) + view.strides.gap;
  for (int c = 0; c < format_.channels; ++c) {
    for (i64 i = 0; i < count; ++i)
      copy_element(first + i * step + c * view.strides.plane, &scratch.planes[c][i * bytes], bytes);
  }
}

}  // namespace onepass::cpu
