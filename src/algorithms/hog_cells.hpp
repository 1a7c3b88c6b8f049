// Histograms of oriented gradients: one pass bins each cell's pixels, and one scales the blocks of cells.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/passes.hpp"
#endif

namespace onepass::algorithms {

/// The numbers of the node. `across` and `down` count a window's cells.
enum HogSlot { bins_slot, cell_slot, block_slot, across_slot, down_slot };

struct Gradient {
  f32 dx;
  f32 dy;

  f32 strength() const { return dx * dx + dy * dy; }

  /// From 0 to 1, to within 1e-7. Opposite gradients have the same direction.
  template <bool tame>
  f32 half_turns() const {
    const f32 run = fabsf(dx);
    const f32 rise = fabsf(dy);
    const f32 near = lesser(run, rise);
    const f32 far = greater(run, rise);
    const f32 slope = tame ? tame_quotient(near, far) : near / far;
    constexpr f32 terms[] = {-0.00129060676F, 0.00695918852F, -0.0177974367F, 0.0306920608F,
                             -0.0442725405F,  0.06349189F,    -0.106092242F,  0.318309675F};
    f32 series = terms[0];
    UNROLLED(k, 7) series = series * (slope * slope) + terms[k + 1];
    const f32 acute = rise > run ? 0.5F - series * slope : series * slope;
    return dx * dy < 0 ? 1 - acute : acute;
  }
};

/// A team takes a few cells. Each member bins some columns of one, and then their bins are added in order.
template <class T, int channels>
struct BinCells {
  static constexpr int phases = 3;
  static constexpr int capacity = 16 * team_size;
  struct Shared {
    int left[team_size];
    int top[team_size];
    /// A row for each bin, with a column for each member.
    f32 bins[capacity];
  };
  Plane<T> image;
  i64 channel_stride;
  /// A row of x, y for each window.
  Plane<int> corners;
  /// A row for each cell of each window.
  Plane<f32> cells;
  int side;
  int across;
  int down;
  int cell_members;
  int team_cells;

  void operator()(int phase, int member, int team, int item, Shared& shared) const {
    const int first = team * team_cells;
    const int count = lesser(team_cells, cells.height - first);
    const int members = team_cells * cell_members;
    if (phase == 0 && member < count) place(first + member, item, shared.left[member], shared.top[member]);
    if (phase == 1 && member < count * cell_members) {
      const u32 cell = static_cast<u32>(member) / cell_members;
      f32* own = &shared.bins[member];
      for (int bin = 0; bin < cells.width; ++bin) own[bin * members] = 0;
      for (int x = member - cell * cell_members; x < side; x += cell_members)
        bin_column(shared.left[cell] + x, shared.top[cell], item, own, members);
    }
    for (u32 index = member; phase == 2 && index < static_cast<u32>(count * cells.width); index += team_size) {
      const u32 bin = index / count;
      const u32 cell = index % count;
      const f32* parts = &shared.bins[bin * members + cell * cell_members];
      f32 sum = 0;
      for (int part = 0; part < cell_members; ++part) sum += parts[part];
      cells(bin, first + cell, item) = sum;
    }
  }

  void place(u32 cell, int item, int& left, int& top) const {
    constexpr int far_outside = 1 << 29;
    const auto corner = [&](int axis) {
      return greater(lesser(corners(axis, cell / across / down, item), far_outside), -2 * far_outside);
    };
    left = corner(0) + static_cast<int>(cell % across) * side;
    top = corner(1) + static_cast<int>(cell / across % down) * side;
  }

  /// That of the strongest channel, or of the first on a tie. The arguments point at the pixel's neighbours.
  Gradient gradient(const char* left, const char* right, const char* above, const char* below) const {
    Gradient best{};
    UNROLLED(c, channels) {
      const auto at = [&](const char* pixel) { return *reinterpret_cast<const T*>(pixel + c * channel_stride); };
      const Gradient own{static_cast<f32>(at(right) - at(left)), static_cast<f32>(at(below) - at(above))};
      if (c == 0 || own.strength() > best.strength()) best = own;
    }
    return best;
  }

  void bin_column(int x, int top, int item, f32* bins, int stride) const {
    constexpr bool tame = sizeof(T) == 1;
    const int first = not_negative(top);
    const int end = lesser(top + side, image.height);
    if (!image.contains(x, first)) return;
    const int to_left = x > 0 ? -image.step : 0;
    const int to_right = x + 1 < image.width ? image.step : 0;
    const char* pixel = reinterpret_cast<const char*>(&image(x, first, item));
    const char* above = first > 0 ? pixel - image.row_stride : pixel;
    for (int y = first; y < end; ++y) {
      const char* below = y + 1 < image.height ? pixel + image.row_stride : pixel;
      const Gradient own = gradient(pixel + to_left, pixel + to_right, above, below);
      above = pixel;
      pixel = below;
      if (own.strength() == 0) continue;
      const f32 magnitude = tame ? tame_root(own.strength()) : sqrt(own.strength());
      // Counted from the centre of the bin before the first, which is the last.
      const f32 place = own.half_turns<tame>() * cells.width + 0.5F;
      const int next = tame || place >= 0 ? static_cast<int>(place) : 0;
      const f32 share = magnitude * (place - next);
      bins[((next == 0 ? cells.width : next) - 1) * stride] += magnitude - share;
      bins[(next == cells.width ? 0 : next) * stride] += share;
    }
  }
};

/// A team takes a few blocks. Each member keeps its place in a block, from one to the next.
struct ScaleBlocks {
  static constexpr int phases = 2;
  static constexpr int team_blocks = 128;
  struct alignas(8) Block {
    const f32* bins;
    f32* descriptor;
    f32 scale;
  };
  struct Shared {
    Block blocks[team_blocks];
  };
  Plane<f32> cells;
  Plane<f32> descriptors;
  int side;
  int across;
  int down;
  int blocks;

  int row_length() const { return side * cells.width; }
  int length() const { return side * row_length(); }

  void operator()(int phase, int member, int team, int item, Shared& shared) const {
    const int count = lesser(int{team_blocks}, blocks - team * team_blocks);
    if (phase == 0) {
      if (member < count) shared.blocks[member] = measure(team * team_blocks + member, item);
      return;
    }
    const u32 lanes = lesser(length(), int{team_size});
    const int together = team_size / lanes;
    const int first = member / lanes;
    for (u32 index = member % lanes; first < together && index < static_cast<u32>(length()); index += lanes) {
      const u32 bin = index / row_length() * across * cells.width + index % row_length();
      for (int k = first; k < count; k += together) {
        const Block& block = shared.blocks[k];
        block.descriptor[index] = block.bins[bin] * block.scale;
      }
    }
  }

  Block measure(u32 block, int item) const {
    const u32 blocks_across = across - side + 1;
    const u32 window_blocks = blocks_across * (down - side + 1);
    const u32 window = block / window_blocks;
    const u32 own = block % window_blocks;
    const f32* bins = &cells(0, (window * down + own / blocks_across) * across + own % blocks_across, item);
    f32 squares = 0;
    for (int row = 0; row < side; ++row) {
      const f32* first = bins + row * across * cells.width;
      for (int k = 0; k < row_length(); ++k) squares += first[k] * first[k];
    }
    return {bins, &descriptors(own * length(), window, item), squares == 0 ? 0 : 1 / sqrt(squares)};
  }
};

#ifndef __CUDACC_RTC__
template <class T, int channels = max_channels, class Machine>
void bin_cells(Machine& machine, const Plane<f32>& cells) {
  if constexpr (channels > 1) {
    if (machine.input_shape(0).channels < channels) return bin_cells<T, channels - 1>(machine, cells);
  }
  using Pass = BinCells<T, channels>;
  const auto image = machine.template input<T>(0);
  const int side = machine.number(cell_slot);
  const int members = lesser(team_size, Pass::capacity / cells.width);
  // With two columns, a member's setup counts for little.
  const int cell_members = lesser(groups_of(2, side), members);
  const int team_cells = members / cell_members;
  machine.each_team(
      groups_of(team_cells, cells.height),
      Pass{image, machine.template input<T>(0, channels > 1 ? 1 : 0).data - image.data, machine.template input<int>(1),
           cells, side, machine.number(across_slot), machine.number(down_slot), cell_members, team_cells});
}

/// The inputs are an image of u8, f32 or f64, and the windows' corners.
template <class Machine>
void describe_gradients(Machine& machine) {
  const auto descriptors = machine.template output<f32>(0);
  const int across = machine.number(across_slot);
  const int down = machine.number(down_slot);
  const int block = machine.number(block_slot);
  const auto cells = machine.template scratch<f32>(machine.number(bins_slot), across * down * descriptors.height);
  const Type type = machine.input_shape(0).type;
  (type == Type::u8    ? bin_cells<u8, max_channels, Machine>
   : type == Type::f32 ? bin_cells<f32, max_channels, Machine>
                       : bin_cells<f64, max_channels, Machine>)(machine, cells);
  const int blocks = (across - block + 1) * (down - block + 1) * descriptors.height;
  machine.each_team(groups_of(ScaleBlocks::team_blocks, blocks),
                    ScaleBlocks{cells, descriptors, block, across, down, blocks});
}
#endif

}  // namespace onepass::algorithms
