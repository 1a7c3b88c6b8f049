// What a call costs the calling thread.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "workloads.hpp"

namespace onepass::bench {
namespace {

template <class Call>
double elapsed_us(const Call& call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

/// In short bursts, so that a full queue never holds the caller up.
template <class Call>
double host_us(const Stream& stream, const Call& call) {
  constexpr int burst = 100;
  std::array<double, 21> times{};
  for (double& time : times) {
    time = elapsed_us([&] {
             for (int k = 0; k < burst; ++k) call();
           }) /
           burst;
    stream.wait();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

void print_host_times(const Stream& stream) {
  const Image<u8, Bgra> frame({64, 48}, stream);
  const auto to_tensor = [] { return letterbox({32, 32}) | convert<f32>() | normalize(114, 58) | planar(); };
  const double first_use = elapsed_us([&] { run(stream, frame | to_tensor()); });
  const auto prepared = prepare(stream, frame | to_tensor());
  const auto kept = to_tensor();
  fmt::print(
      "\nHost time of a four-step call: prepared {:.1f} us, chain kept {:.1f} us, chain rebuilt {:.1f} us; first use "
      "{:.1f} ms\n",
      host_us(stream, [&] { prepared(stream); }), host_us(stream, [&] { run(stream, frame | kept); }),
      host_us(stream, [&] { run(stream, frame | to_tensor()); }), first_use / 1e3);
}

}  // namespace onepass::bench
