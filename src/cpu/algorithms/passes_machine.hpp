// Runs the passes of algorithms/passes.hpp on the CPU's threads.
#pragma once

#include <hwy/targets.h>
#include <tbb/info.h>

#include <functional>
#include <memory>
#include <vector>

#include "algorithms/passes.hpp"
#include "base/parallel.hpp"
#include "cpu/algorithm.hpp"

namespace onepass::cpu {

class PassMachine : public algorithms::Arrays<plan::Call> {
 public:
  static constexpr bool is_gpu = false;
  using Arrays::Arrays;

  /// For an Algorithm.
  template <void (*driver)(PassMachine&)>
  static void run(const plan::Call& call) {
    PassMachine machine(call);
    driver(machine);
  }

  /// Likewise, a few items at a time, so that what one pass writes is still in the cache for the next.
  template <void (*driver)(PassMachine&)>
  static void run_in_turns(const plan::Call& call) {
    constexpr i64 pixels_per_thread = 1 << 20;
    static const i64 threads = tbb::info::default_concurrency();
    const Shape& shape = call.inputs[0].shape;
    const i64 together = std::max<i64>(pixels_per_thread * threads / (shape.width * shape.height), 1);
    for (i64 first = 0; first < shape.items; first += together) {
      plan::Call some = call;
      for (auto* tensors : {&some.inputs, &some.outputs}) {
        for (plan::Tensor& tensor : *tensors) {
          if (!tensor || !tensor.shape.batched) continue;
          tensor.data += first * tensor.strides.item;
          tensor.shape.items = std::min(together, shape.items - first);
        }
      }
      run<driver>(some);
    }
  }

  /// For each item, with undefined contents.
  template <class T>
  algorithms::Plane<T> scratch(int width, int height = 1) {
    algorithms::Plane<T> plane = dense<T>(width, height);
    plane.data = static_cast<char*>(memory_.emplace_back(borrow_scratch(plane.item_stride * items())).get());
    return plane;
  }

  template <class Pass>
  void each(int columns, int rows, const Pass& pass) const {
    const auto visit = has_avx2() ? visit_with_avx2<Pass> : visit_points<Pass>;
    in_pieces(i64{columns} * rows * items(), [&](i64 first, i64 end) { visit(pass, columns, rows, first, end); });
  }

  template <class Pass>
  void each_in_patches(int /*across*/, int columns, int rows, const Pass& pass) const {
    each(columns, rows, pass);
  }

  template <class Pass>
  void each_team(int teams, const Pass& pass) const {
    each(teams, 1, [pass](int team, int /*y*/, int item) {
      typename Pass::Shared shared;
      UNROLLED(phase, Pass::phases) {
        for (int member = 0; member < algorithms::members_of<Pass>; ++member) pass(phase, member, team, item, shared);
      }
    });
  }

  /// Each of the first `total` ballots adds 1 to each row of `counts`, at `poll(row).bin(ballot)`.
  template <class Poll>
  void tally(const algorithms::Plane<int>& counts, const algorithms::Plane<u32>& ballots,
             const algorithms::Plane<int>& total, const Poll& poll) const {
    in_pieces(i64{counts.height} * items(), [&](i64 first, i64 end) {
      for (i64 line = first; line < end; ++line) {
        const auto row = static_cast<int>(line % counts.height);
        const auto item = static_cast<int>(line / counts.height);
        const auto own = poll(row);
        const int count = total(0, item);
        int* bins = &counts(0, row, item);
        for (int k = 0; k < count; ++k) ++bins[own.bin(ballots(k, item))];
      }
    });
  }

 private:
  template <class Pass>
  static void visit_points(const Pass& pass, int columns, int rows, i64 first, i64 end) {
    // A copy that stores cannot alias stays in registers.
    const Pass own = pass;
    for (i64 line = first / columns; line * columns < end; ++line) {
      const auto y = static_cast<int>(line % rows);
      const auto item = static_cast<int>(line / rows);
      const auto stop = static_cast<int>(std::min<i64>(end - line * columns, columns));
      for (auto x = static_cast<int>(std::max<i64>(first - line * columns, 0)); x < stop; ++x) own(x, y, item);
    }
  }

  /// The passes count bits and round, for which plain x86-64 calls functions.
  template <class Pass>
#if HWY_ARCH_X86_64
  [[gnu::target("avx2,bmi,bmi2,lzcnt,popcnt"), gnu::flatten]]
#endif
  static void
  visit_with_avx2(const Pass& pass, int columns, int rows, i64 first, i64 end) {
    visit_points(pass, columns, rows, first, end);
  }

  static bool has_avx2() {
    static const bool supported = (hwy::SupportedTargets() & HWY_AVX2) != 0;
    return supported;
  }

  static void in_pieces(i64 count, const std::function<void(i64 first, i64 end)>& work) {
    in_parallel(tbb::blocked_range<i64>(0, count, 4), [&](const auto& range) { work(range.begin(), range.end()); });
  }

  std::vector<std::shared_ptr<void>> memory_;
};

}  // namespace onepass::cpu
