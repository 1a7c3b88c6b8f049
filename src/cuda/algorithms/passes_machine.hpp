// Runs the passes of algorithms/passes.hpp on a GPU, as a kernel each.
#pragma once

#include <typeinfo>

#include "algorithms/passes.hpp"
#include "cuda/algorithm.hpp"

namespace onepass::cuda {

class PassMachine : public algorithms::Arrays<plan::Call> {
 public:
  static constexpr bool is_gpu = true;
  PassMachine(const plan::Call& call, Launcher& launcher) : Arrays(call), launcher_(launcher) {}

  /// For an Algorithm.
  template <void (*driver)(PassMachine&)>
  static void run(const plan::Call& call, Launcher& launcher) {
    PassMachine machine(call, launcher);
    driver(machine);
  }

  /// For each item, with undefined contents.
  template <class T>
  algorithms::Plane<T> scratch(int width, int height = 1) {
    algorithms::Plane<T> plane = dense<T>(width, height);
    plane.data = launcher_.scratch<char>(plane.item_stride * items());
    return plane;
  }

  template <class Pass>
  void each(int columns, int rows, const Pass& pass) {
    each_in_patches(columns, columns, rows, pass);
  }

  /// A warp is only `across` points wide, for a pass whose work is more alike down the rows than along them.
  template <class Pass>
  void each_in_patches(int across, int columns, int rows, const Pass& pass) {
    static const Entry& entry = *new Entry(entry_for(typeid(Pass), ""));
    launcher_.launch(entry, grid_over(across, columns, rows), pass, columns, rows, items());
  }

  template <class Pass>
  void each_team(int teams, const Pass& pass) {
    static const Entry& entry = *new Entry(entry_for(typeid(Pass), "#define TEAMS\n"));
    launcher_.launch(entry, {{teams, 1, layers()}, {algorithms::members_of<Pass>, 1}}, pass, items());
  }

  /// Each of the first `total` ballots adds 1 to each row of `counts`, at `poll(row).bin(ballot)`.
  template <class Poll>
  void tally(const algorithms::Plane<int>& counts, const algorithms::Plane<u32>& ballots,
             const algorithms::Plane<int>& total, const Poll& poll) {
    // Where two rows fit, they share their loads.
    static const auto& entries =
        *new std::array{entry_for(typeid(Poll), "#define TALLY 1\n"), entry_for(typeid(Poll), "#define TALLY 2\n")};
    const int together = 2 * counts.width <= most_tallied_bins ? 2 : 1;
    const int window = std::min(counts.width, most_tallied_bins);
    launcher_.launch(entries.at(together - 1),
                     tally_grid(together * window, algorithms::groups_of(together, counts.height)), poll, counts,
                     ballots, total, items(), window);
  }

 private:
  static constexpr int most_tallied_bins = 12 << 10;
  static Entry entry_for(const std::type_info& pass, const std::string& definitions);
  i64 layers() const { return std::min<i64>(items(), max_grid_rows); }
  Grid grid_over(int most_across, int columns, int rows) const;
  Grid tally_grid(int bins, int rows) const;

  Launcher& launcher_;
};

}  // namespace onepass::cuda
