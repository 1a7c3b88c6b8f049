#pragma once

#include <functional>
#include <onepass/stream.hpp>
#include <optional>

namespace onepass::bench {

using Work = std::function<void()>;

inline constexpr int usual_runs = 11;

/// The median of the runs after a warm-up, in microseconds: by device events on a GPU, else by the clock.
double median_us(const Stream& stream, const Work& work, int runs = usual_runs);
/// Likewise for a replay of the work as a CUDA graph, if it can be captured.
std::optional<double> replay_us(const Stream& stream, const Work& work, int runs = usual_runs);
/// The bytes that a large copy reads and writes in a microsecond.
double copy_rate(const Stream& stream);

}  // namespace onepass::bench
