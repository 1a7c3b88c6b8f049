// Hough lines: list the points, count their votes an angle at a time, and sort the peaks by counting.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/prefix_counts.hpp"
#endif

namespace onepass::algorithms {

/// The numbers of the node. Distances are in bins, from the origin's.
enum HoughSlot {
  capacity_slot,
  threshold_slot,
  farthest_slot,
  most_votes_slot,
  first_bin_slot,
  last_bin_slot,
  first_angle_slot,
  last_angle_slot,
  rho_step_slot,
  theta_step_slot
};

/// Lists the pixels that are not zero, in any order. A voter has its x in the low `x_bits`, and its y above them.
struct ListVoters {
  static constexpr int phases = 4;
  static constexpr int member_pixels = 64;
  struct Shared {
    u64 found[team_size];
    int before[team_size];
    int count;
    int first;
  };
  Plane<u8> image;
  Plane<u32> voters;
  Plane<int> total;
  int x_bits;

  int row_members() const { return groups_of(member_pixels, image.width); }
  /// Bit 8 i + k stands for byte i of word k.
  static int column_of(int bit) { return bit % 8 * 8 + bit / 8; }

  void operator()(int phase, int member, int team, int item, Shared& shared) const {
    const u32 index = team * team_size + member;
    const int left = index % row_members() * member_pixels;
    const int y = index / row_members();
    if (phase == 0) {
      shared.found[member] = y < image.height ? find(left, y, item) : 0;
      if (member == 0) shared.count = 0;
    }
    u64 found = shared.found[member];
    if (phase == 1 && found != 0)
      shared.before[member] = take_places(shared.count, bit_count(found) + bit_count(found >> 32));
    if (phase == 2 && member == 0) shared.first = take_places(total(0, item), shared.count);
    if (phase != 3 || found == 0) return;
    for (u32* voter = &voters(shared.first + shared.before[member], item); found != 0; found &= found - 1) {
      const int bit = static_cast<u32>(found) != 0 ? lowest_bit(found) : 32 + lowest_bit(found >> 32);
      *voter++ = (static_cast<u32>(y) << x_bits) + left + column_of(bit);
    }
  }

  u64 find(int left, int y, int item) const {
    const u8* pixels = &image(left, y, item);
    u64 found = 0;
    if (left + member_pixels > image.width) {
      for (int x = 0; x < image.width - left; ++x) found |= u64{pixels[x] != 0} << column_of(x);
      return found;
    }
    constexpr u64 low_bits = 0x7f7f7f7f7f7f7f7f;
    const auto words = load_unaligned<8>(pixels);
    UNROLLED(k, 8) found |= ((((words.at[k] & low_bits) + low_bits) | words.at[k]) & ~low_bits) >> (7 - k);
    return found;
  }
};

/// The bins of one angle. They start at the least distance that any pixel has.
struct Distances {
  /// Over the bins' width.
  f32 cosine;
  f32 sine;
  int least;
  int x_bits;

  int bin(u32 voter) const {
    const auto x = static_cast<f32>(static_cast<int>(voter & bits_below(x_bits)));
    return nearest_int(x * cosine + static_cast<f32>(static_cast<int>(voter >> x_bits)) * sine) - least;
  }
};

struct CastVotes {
  /// A column per angle: its cosine and sine.
  Plane<f32> normals;
  int width;
  int x_bits;

  Distances operator()(int angle) const {
    const f32 cosine = normals(angle, 0, 0);
    return {cosine, normals(angle, 1, 0), cosine < 0 ? nearest_int(static_cast<f32>(width - 1) * cosine) : 0, x_bits};
  }
};

struct alignas(16) Peak {
  int distance;
  int angle;
  int votes;
  /// Among those with its angle and its votes, in any order.
  int place;
};

/// The peaks are sorted by counting. Each count of votes that occurs is a level, the highest first. Only as many levels
/// as there are lines to report can matter, and each of those has a cell for each angle.
struct Ranking {
  static constexpr int workers = 8192;
  Plane<Peak> peaks;
  Plane<int> total;
  /// From `most_votes` down: at first 1 for a count that occurs, and then its level.
  Plane<int> levels;
  /// At first each cell's peaks, and then those before it.
  Plane<int> cells;
  /// The peaks' distances, in the order of their cells.
  Plane<int> distances;
  int most_votes;
  int angles;
  int capacity;

  /// Calls `visit(peak, cell)` for a worker's share of the peaks that have a cell.
  template <class Visit>
  void each_peak(int worker, int item, const Visit& visit) const {
    for (int index = worker; index < total(0, item); index += workers) {
      Peak& peak = peaks(index, item);
      const int level = levels(most_votes - peak.votes, item);
      if (level < capacity) visit(peak, &cells(level * angles + peak.angle, item));
    }
  }
};

struct FindPeaks {
  static constexpr int bins = 8;
  /// A row per angle, in whole groups.
  Plane<int> votes;
  CastVotes angles;
  Ranking ranking;
  int threshold;
  int first_distance;
  int last_distance;
  int first_angle;
  int last_angle;

  int at(int distance, int angle, int item) const {
    if (angle < 0 || angle >= votes.height) return 0;
    const int bin = distance - angles(angle).least;
    return votes.contains(bin, angle) ? votes(bin, angle, item) : 0;
  }
  bool is_peak(int own, int distance, int angle, int item) const {
    return own >= threshold && distance >= first_distance && distance <= last_distance &&
           own > at(distance - 1, angle, item) && own >= at(distance + 1, angle, item) &&
           own > at(distance, angle - 1, item) && own >= at(distance, angle + 1, item);
  }

  void operator()(int group, int angle, int item) const {
    const Group<int, bins> counts = group_at<bins>(votes(group * bins, angle, item));
    int most = counts.at[0];
    UNROLLED(k, bins) most = greater(most, counts.at[k]);
    if (most < threshold || angle < first_angle || angle > last_angle) return;
    for (int bin = group * bins; bin < (group + 1) * bins; ++bin) {
      const int own = votes(bin, angle, item);
      const int distance = bin + angles(angle).least;
      if (!is_peak(own, distance, angle, item)) continue;
      ranking.peaks(take_places(ranking.total(0, item), 1), item) = {distance, angle, own, 0};
      poke(ranking.levels(ranking.most_votes - own, item), 1);
    }
  }
};

struct CountPeaks {
  Ranking ranking;

  void operator()(int worker, int /*y*/, int item) const {
    ranking.each_peak(worker, item, [](Peak& peak, int* cell) { peak.place = take_places(*cell, 1); });
  }
};

struct GatherTies {
  Ranking ranking;

  void operator()(int worker, int /*y*/, int item) const {
    ranking.each_peak(worker, item, [&](const Peak& peak, const int* cell) {
      if (*cell < ranking.capacity) ranking.distances(*cell + peak.place, item) = peak.distance;
    });
  }
};

struct LineList {
  Plane<f32> rho;
  Plane<f32> theta;
  Plane<int> votes;

  void put(int index, int item, f32 distance, f32 angle, int count) const {
    rho.put(index, 0, item, distance);
    theta.put(index, 0, item, angle);
    votes.put(index, 0, item, count);
  }
};

struct ReportLines {
  Ranking ranking;
  LineList lines;
  Length length;
  f64 rho_step;
  f64 theta_step;

  void operator()(int worker, int /*y*/, int item) const {
    const int total = ranking.total(0, item);
    const int stored = lesser(total, ranking.capacity);
    if (worker == 0) length.put(item, stored, total - stored);
    for (int index = stored + worker; index < ranking.capacity; index += Ranking::workers)
      lines.put(index, item, 0, 0, 0);
    ranking.each_peak(worker, item, [&](const Peak& peak, const int* cell) {
      int rank = cell[0];
      if (rank >= stored) return;
      for (int tie = cell[0]; tie < cell[1]; ++tie) rank += ranking.distances(tie, item) < peak.distance ? 1 : 0;
      if (rank >= stored) return;
      lines.put(rank, item, static_cast<f32>(peak.distance * rho_step), static_cast<f32>(peak.angle * theta_step),
                peak.votes);
    });
  }
};

#ifndef __CUDACC_RTC__
/// The inputs are a u8 image and the normals.
template <class Machine>
void find_lines(Machine& machine) {
  const auto image = machine.template input<u8>(0);
  const auto normals = machine.template input<f32>(1);
  const int angles = normals.width;
  const int capacity = machine.number(capacity_slot);
  const int most_votes = machine.number(most_votes_slot);
  const int groups = groups_of(FindPeaks::bins, machine.number(farthest_slot) + 2);
  const int bins = groups * FindPeaks::bins;
  const int cells = lesser(capacity, most_votes) * angles + 1;

  // All that starts at 0 lies together.
  using Zeros = Group<int, 4>;
  const auto zeros = machine.template scratch<Zeros>(groups_of(4, bins * angles + most_votes + cells + 2));
  machine.each(zeros.width, 1, Fill<Zeros>{zeros, {}});
  i64 used = 0;
  const auto counters = [&](int width, int height = 1) {
    constexpr int size = sizeof(int);
    const i64 offset = std::exchange(used, used + i64{width} * height * size);
    return Plane<int>{zeros.data == nullptr ? nullptr : zeros.data + offset,
                      i64{width} * size,
                      zeros.item_stride,
                      size,
                      width,
                      height};
  };
  const Plane<int> votes = counters(bins, angles);

  const auto x_bits = static_cast<int>(std::bit_width(static_cast<u32>(image.width - 1)));
  const ListVoters list{image, machine.template scratch<u32>(image.width * image.height), counters(1), x_bits};
  machine.each_team(groups_of(team_size, list.row_members() * image.height), list);
  const CastVotes poll{normals, image.width, x_bits};
  machine.tally(votes, list.voters, list.total, poll);

  // Of two neighbouring bins, only one is a peak.
  const int most_peaks = bins / 2 * angles;
  const Ranking ranking{machine.template scratch<Peak>(most_peaks),
                        counters(1),
                        counters(most_votes),
                        counters(cells),
                        machine.template scratch<int>(lesser(capacity + bins, most_peaks)),
                        most_votes,
                        angles,
                        capacity};
  machine.each(
      groups, angles,
      FindPeaks{votes, poll, ranking, machine.number(threshold_slot), machine.number(first_bin_slot),
                machine.number(last_bin_slot), machine.number(first_angle_slot), machine.number(last_angle_slot)});
  sum_before(machine, ranking.levels);
  machine.each(Ranking::workers, 1, CountPeaks{ranking});
  sum_before(machine, ranking.cells);
  machine.each(Ranking::workers, 1, GatherTies{ranking});
  const LineList lines{machine.template output<f32>(2, 0), machine.template output<f32>(2, 1),
                       machine.template output<int>(3)};
  machine.each(Ranking::workers, 1,
               ReportLines{ranking, lines, machine.length(0), machine.template number<f64>(rho_step_slot),
                           machine.template number<f64>(theta_step_slot)});
}
#endif

}  // namespace onepass::algorithms
