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

struct alignas(8) Voter {
  f32 x;
  f32 y;
};

constexpr int voter_group = 32;

/// Without a list yet, this counts each group's voters.
struct ListVoters {
  Plane<u8> image;
  Plane<int> before;
  Plane<Voter> voters;

  void operator()(int group, int y, int item) const {
    const int left = group * voter_group;
    u32 bits = 0;
    UNROLLED(k, voter_group) bits |= left + k < image.width && image(left + k, y, item) != 0 ? 1U << k : 0;
    int& cell = before(y * groups_of(voter_group, image.width) + group, item);
    if (voters.width == 0) {
      cell = bit_count(bits);
      return;
    }
    for (int index = cell; bits != 0; bits &= bits - 1)
      voters(index++, item) = {static_cast<f32>(left + lowest_bit(bits)), static_cast<f32>(y)};
  }
};

struct CastVotes {
  Plane<Voter> voters;
  Plane<int> total;
  /// A column per angle: its cosine and sine, over the bins' width.
  Plane<f32> normals;
  int farthest;

  struct Ballots {
    const Voter* voters;
    int count;
    f32 cosine;
    f32 sine;
    int farthest;

    int bin(int index) const {
      const Voter voter = voters[index];
      return nearest_int(voter.x * cosine + voter.y * sine) + farthest;
    }
  };

  Ballots operator()(int angle, int item) const {
    return {&voters(0, item), total(0, item), normals(angle, 0, item), normals(angle, 1, item), farthest};
  }
};

struct Peaks {
  /// A row per angle.
  Plane<int> votes;
  /// A cell for each angle of each count of votes, from the most down.
  Plane<int> ranks;
  int threshold;
  int most_votes;
  int first_bin;
  int last_bin;
  int first_angle;
  int last_angle;

  int at(int bin, int angle, int item) const { return votes.contains(bin, angle) ? votes(bin, angle, item) : 0; }
  bool is_peak(int bin, int angle, int item) const {
    const int own = votes(bin, angle, item);
    return own >= threshold && bin >= first_bin && bin <= last_bin && angle >= first_angle && angle <= last_angle &&
           own > at(bin - 1, angle, item) && own >= at(bin + 1, angle, item) && own > at(bin, angle - 1, item) &&
           own >= at(bin, angle + 1, item);
  }
  int cell_of(int bin, int angle, int item) const {
    return (most_votes - votes(bin, angle, item)) * votes.height + angle;
  }

  /// As a pass, it counts the peaks of each cell.
  void operator()(int bin, int angle, int item) const {
    if (is_peak(bin, angle, item)) add_to(ranks(cell_of(bin, angle, item), item), 1);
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

struct ClearLines {
  LineList lines;
  Plane<int> total;
  Length length;
  int capacity;

  void operator()(int index, int /*y*/, int item) const {
    const int stored = lesser(total(0, item), capacity);
    if (index >= stored) lines.put(index, item, 0, 0, 0);
    if (index == 0) length.put(item, stored, total(0, item) - stored);
  }
};

struct ReportLines {
  Peaks peaks;
  LineList lines;
  int capacity;
  f64 rho_step;
  f64 theta_step;

  void operator()(int bin, int angle, int item) const {
    if (!peaks.is_peak(bin, angle, item)) return;
    const int own = peaks.votes(bin, angle, item);
    const int cell = peaks.cell_of(bin, angle, item);
    int rank = peaks.ranks(cell, item);
    const bool tied = peaks.ranks(cell + 1, item) > rank + 1;
    for (int other = 0; tied && other < bin && rank < capacity; ++other)
      rank += peaks.votes(other, angle, item) == own && peaks.is_peak(other, angle, item) ? 1 : 0;
    const int from_origin = bin - peaks.votes.width / 2;
    if (rank < capacity)
      lines.put(rank, item, static_cast<f32>(from_origin * rho_step), static_cast<f32>(angle * theta_step), own);
  }
};

#ifndef __CUDACC_RTC__
/// The inputs are a u8 image and the normals.
template <class Machine>
void find_lines(Machine& machine) {
  const auto image = machine.template input<u8>(0);
  const auto normals = machine.template input<f32>(1);
  const int groups = groups_of(voter_group, image.width);
  ListVoters list{image, machine.template scratch<int>(groups * image.height), {}};
  machine.each(groups, image.height, list);
  const Plane<int> voters = sum_before(machine, list.before);
  list.voters = machine.template scratch<Voter>(image.width * image.height);
  machine.each(groups, image.height, list);

  const int farthest = machine.number(farthest_slot);
  const int most_votes = machine.number(most_votes_slot);
  const Peaks peaks{machine.template scratch<int>(2 * farthest + 1, normals.width),
                    machine.template scratch<int>(most_votes * normals.width + 1),
                    machine.number(threshold_slot),
                    most_votes,
                    farthest + machine.number(first_bin_slot),
                    farthest + machine.number(last_bin_slot),
                    machine.number(first_angle_slot),
                    machine.number(last_angle_slot)};
  machine.each(peaks.votes.width, normals.width, Fill<int>{peaks.votes, 0});
  machine.each(peaks.ranks.width, 1, Fill<int>{peaks.ranks, 0});
  machine.tally(peaks.votes, CastVotes{list.voters, voters, normals, farthest});
  machine.each(peaks.votes.width, normals.width, peaks);

  const int capacity = machine.number(capacity_slot);
  const LineList lines{machine.template output<f32>(2, 0), machine.template output<f32>(2, 1),
                       machine.template output<int>(3)};
  machine.each(capacity, 1, ClearLines{lines, sum_before(machine, peaks.ranks), machine.length(0), capacity});
  machine.each(peaks.votes.width, normals.width,
               ReportLines{peaks, lines, capacity, machine.template number<f64>(rho_step_slot),
                           machine.template number<f64>(theta_step_slot)});
}
#endif

}  // namespace onepass::algorithms
