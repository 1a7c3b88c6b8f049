#include "cpu/reader.hpp"

#include <algorithm>
#include <limits>

#include "cpu/shifts.hpp"
#include "ir/direct.hpp"

namespace onepass::cpu {

Fetch::Fetch(const plan::Kernel& kernel, const ir::Program& program, ir::Id load)
    : Access(kernel, program[load].imm[0]),
      direct(kernel.skeleton == plan::Skeleton::map && ir::is_direct(program, load)),
      in_loop(kernel.skeleton == plan::Skeleton::loop),
      straight(program[program[load].args[0]].op == ir::Op::x &&
               ((program[program[load].args[1]].varies | program[program[load].args[2]].varies) & ir::by_column) == 0),
      shifted(is_shifted(program[load])),
      offset(offset_of(program[load])),
      keeps_columns(program[program[load].args[0]].varies == ir::by_column) {}

Reader::Reader(const Fetch& fetch, const device::View& view, PixelScratch& scratch)
    : fetch_(fetch), view_(view), scratch_(scratch) {
  const i64 bytes = (view.size.height - 1) * view.strides.row + view.size.width * fetch.pixel_bytes;
  if (view.strides.row >= 0 && bytes >= 4 && bytes <= std::numeric_limits<i32>::max())
    last_word_ = static_cast<i32>(bytes - 4);
}

void Reader::slide_to(i64 column) {
  view_.data = fetch_.address(view_, column - slide_, 0, 0);
  view_.size.width -= column - slide_;
  slide_ = column;
}

std::byte* Reader::approach(i64 x, i64 y, i64 item, i64 count) {
  std::byte* first = fetch_.address(view_, x, y, item);
  const i64 bytes = count * fetch_.pixel_bytes;
  if (fetch_.in_loop && fetch_.straight) {
    // Its turns jump back and forth, but each moves on by a row.
    scratch_.prefetcher.expect(reinterpret_cast<std::uintptr_t>(first) + view_.strides.row, bytes,
                               plane_count(fetch_.format), view_.strides.plane);
  } else if (count < long_strip_lanes) {
    scratch_.prefetcher.follow(trail_, first, bytes, plane_count(fetch_.format), view_.strides.plane);
  }
  return first;
}

Rows Reader::planes_for(const Rows& rows) const {
  Rows planes;
  for (int c = 0; c < max_parts; ++c) planes[c] = fetch_.plain[c] ? rows[c] : scratch_.planes[c].data();
  return planes;
}

void Reader::decode(const Rows& planes, const Rows& rows, int count) const {
  for (int c = 0; c < fetch_.format.channels; ++c) {
    if (rows[c] != nullptr && rows[c] != planes[c]) fetch_.decode[c](planes[c], rows[c], count);
  }
}

template <class Address>
void Reader::read_strided(const Address& pixel, const Rows& rows, int count) {
  const Rows planes = planes_for(rows);
  const int bytes = fetch_.element_bytes;
  for (int i = 0; i < count; ++i) {
    const std::byte* first = pixel(i);
    for (int c = 0; c < fetch_.format.channels; ++c)
      copy_element(static_cast<std::byte*>(planes[c]) + i64{i} * bytes, first + c * view_.strides.plane, bytes);
  }
  decode(planes, rows, count);
}

void Reader::read_run(const std::byte* first, const Rows& rows, int count) {
  if (!fetch_.has_runs(view_))
    return read_strided([&](i64 i) { return first + i * (fetch_.pixel_bytes + view_.strides.gap); }, rows, count);
  if (fetch_.is_interleaved()) {
    const Rows planes = planes_for(rows);
    fetch_.split(first, planes.data(), count);
    return decode(planes, rows, count);
  }
  for (int c = 0; c < fetch_.format.channels; ++c) {
    if (rows[c] != nullptr) fetch_.decode[c](first + c * view_.strides.plane, rows[c], count);
  }
}

void Reader::read_repeated(const std::byte* pixel, const Rows& rows) {
  read_run(pixel, rows, 1);
  for (int c = 0; c < fetch_.format.channels; ++c) {
    auto* block = static_cast<std::byte*>(rows[c]);
    const int bytes = fetch_.lane_bytes[c];
    if (block == nullptr) continue;
    if (bytes == sizeof(i32)) {
      i32 bits = 0;
      std::memcpy(&bits, block, sizeof(bits));
      fetch_.repeat(static_cast<i32*>(rows[c]), bits);
    } else {
      for (i64 lane = 1; lane < block_lanes; ++lane) copy_element(block + lane * bytes, block, bytes);
    }
  }
}

Rows Reader::from_lane(const Rows& rows, i64 lane) const {
  Rows part{};
  for (int c = 0; c < fetch_.format.channels; ++c)
    part[c] = rows[c] == nullptr ? nullptr : static_cast<std::byte*>(rows[c]) + lane * fetch_.lane_bytes[c];
  return part;
}

template <class Address>
void Reader::read_around_run(const Address& pixel, int begin, int end, const Rows& rows, int count) {
  if (begin != 0) read_strided(pixel, rows, begin);
  if (end != begin) read_run(pixel(begin), from_lane(rows, begin), end - begin);
  if (end != count) read_strided([&](int i) { return pixel(end + i); }, from_lane(rows, end), count - end);
}

void Reader::read_shifted(const std::byte* row, i32 x, Fold across, const Rows& rows, int count) {
  const i64 step = fetch_.pixel_bytes + view_.strides.gap;
  const auto begin = static_cast<int>(std::clamp<i64>(-i64{x}, 0, count));
  const auto end = static_cast<int>(std::clamp<i64>(i64{across.size} - x, begin, count));
  read_around_run([&](int i) { return row + across(x + i) * step; }, begin, end, rows, count);
}

void Reader::read_band(const Band& band, i64 item, Fold across, Fold down, const Rows& rows) {
  fetch_.expect_rows(view_, band.y + band.rows, item, band.rows, scratch_.prefetcher);
  const bool holds_own_border = band.x <= 0 && band.x + band.width >= across.size;
  for (int row = 0; row < band.rows; ++row) {
    const std::byte* first = fetch_.address(view_, 0, down(band.y + row), item);
    if (holds_own_border) {
      read_run(first, from_lane(rows, row * band.pitch - band.x), across.size);
    } else {
      read_shifted(first, band.x, across, from_lane(rows, i64{row} * band.pitch), band.width);
    }
  }
  for (int c = 0; holds_own_border && c < fetch_.format.channels; ++c) {
    if (rows[c] == nullptr) continue;
    const auto repeat = [&](i32 x) {
      copy_column(rows[c], fetch_.lane_bytes[c], band, across(x) - band.x, x - band.x);
    };
    for (i32 x = band.x; x < 0; ++x) repeat(x);
    for (i32 x = across.size; x < band.x + band.width; ++x) repeat(x);
  }
}

const Reader::Columns& Reader::survey(const Places& at, int count, int picked_bytes) {
  const bool lasts = fetch_.keeps_columns && at.in_one_row();
  if (!columns_ || !lasts)
    columns_ = {at.x.wide ? fetch_.survey(at.x.values, count) : Spread{*at.x.values, *at.x.values}};
  Columns& columns = *columns_;
  if (!at.in_one_row()) columns.first = columns.last = 0;
  if (!lasts) return columns;
  const bool is_second_use = columns.uses == 1;
  columns.uses = std::min(columns.uses + 1, 2);
  const i64 span = columns.highest - columns.lowest + 1;
  // Once columns slide, nothing may lie on either side of them.
  const bool slides = fetch_.slide != ir::none;
  if (is_second_use && fetch_.permutes != nullptr && fetch_.format.channels <= 4 && !columns.is_nearly_run(count) &&
      (!slides || span * fetch_.pixel_bytes >= Pick::window_bytes)) {
    const i64 width = slides ? columns.highest + 1 : view_.size.width;
    columns.picks = plan_picks({at.x.values, static_cast<std::size_t>(count)}, width, fetch_.pixel_bytes, picked_bytes);
  }
  if (span * fetch_.pixel_bytes <= i64{count} * cache_line_bytes) approach(columns.lowest, at.y[0], at.item[0], span);
  return columns;
}

void Reader::gather(const Places& at, const Columns& columns, int plane, std::byte* run, int count) const {
  const std::byte* base = view_.data + plane * view_.strides.plane;
  if (!columns.picks.empty()) {
    const std::byte* row = base + at.item[0] * view_.strides.item + at.y[0] * view_.strides.row;
    return fetch_.permutes->pick(columns.picks, row, std::array<void*, 1>{run}, 0);
  }
  const i64 bytes = fetch_.pixel_bytes;
  const bool followed = columns.highest + 1 < view_.size.width;
  if (columns.first != 0) fetch_.gather(run, base, view_.strides, at, 0, columns.first, followed);
  if (columns.last != 0) {
    const std::byte* middle = fetch_.address(view_, at.x[columns.first], at.y[0], at.item[0]);
    std::memcpy(run + columns.first * bytes, middle + plane * view_.strides.plane,
                (columns.last - columns.first) * bytes);
  }
  if (columns.last != count) fetch_.gather(run, base, view_.strides, at, columns.last, count, followed);
}

void Reader::read_groups(const Places& at, const Rows& rows, int count) {
  const Rows planes = planes_for(rows);
  fetch_.gather_groups(planes[0], fetch_.address(view_, 0, 0, at.item[0]), at.x.values, at.y.values, layout(), count);
  decode(planes, rows, count);
}

void Reader::read_words(const Places& at, const Rows& rows, int count) {
  const Rows planes = planes_for(rows);
  for (int plane = 0; plane < plane_count(fetch_.format); ++plane) {
    if (fetch_.format.planar && rows[plane] == nullptr) continue;
    void* words = fetch_.split_words == nullptr ? planes[plane] : scratch_.packed.data();
    const std::byte* image = fetch_.address(view_, 0, 0, at.item[0]) + plane * view_.strides.plane;
    if (fetch_.permutes != nullptr) {
      fetch_.permutes->gather_near(words, image, at.x.values, at.y.values, layout(), count, fetch_.gather_words);
    } else {
      fetch_.gather_words(words, image, at.x.values, at.y.values, layout(), count);
    }
    if (fetch_.split_words == nullptr) continue;
    // The rest of each word goes to a plane that no such pixel has.
    void* unused = scratch_.planes.back().data();
    const Rows parts = fetch_.format.planar ? Rows{planes[plane], unused, unused, unused} : planes;
    fetch_.split_words(words, parts.data(), count);
  }
  decode(planes, rows, count);
}

void Reader::read(const Places& at, const Rows& rows, int count) {
  const auto pixel = [&](int i) { return fetch_.address(view_, at.x[i], at.y[i], at.item[i]); };
  if (!fetch_.has_runs(view_)) return read_strided(pixel, rows, count);
  if (last_word_ >= 0 && at.x.wide && at.y.wide && !at.item.wide) {
    constexpr int last = group_lanes - 1;
    if (fetch_.gather_groups != nullptr && count > last && at.x[last] == at.x[0] + last && at.y[last] == at.y[0])
      return read_groups(at, rows, count);
    if (fetch_.gather_words != nullptr) return read_words(at, rows, count);
  }
  const Columns& columns = survey(at, count, fetch_.element_bytes);
  if (columns.is_nearly_run(count) && !fetch_.as_stored)
    return read_around_run(pixel, columns.first, columns.last, rows, count);
  const Rows planes = planes_for(rows);
  if (!fetch_.is_interleaved()) {
    for (int c = 0; c < fetch_.format.channels; ++c) {
      if (rows[c] != nullptr) gather(at, columns, c, static_cast<std::byte*>(planes[c]), count);
    }
  } else if (!columns.picks.empty()) {
    fetch_.permutes->pick(columns.picks, fetch_.address(view_, 0, at.y[0], at.item[0]),
                          std::span(planes).first(fetch_.format.channels), fetch_.element_bytes);
  } else {
    gather(at, columns, 0, scratch_.packed.data(), count);
    fetch_.split(scratch_.packed.data(), planes.data(), count);
  }
  decode(planes, rows, count);
}

void Reader::copy(const Places& at, std::byte* run, i64 plane_step, int count) {
  const Columns& columns = survey(at, count, fetch_.pixel_bytes);
  for (int plane = 0; plane < plane_count(fetch_.format); ++plane)
    gather(at, columns, plane, run + plane * plane_step, count);
}

}  // namespace onepass::cpu
