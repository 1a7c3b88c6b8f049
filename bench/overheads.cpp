// Costs other than the kernels' own time.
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

void print_first_use(const Stream& stream) {
  const Image<u8, Bgra> frame({64, 48}, stream);
  const auto edges = gray() | gaussian(1.1, {.size = 5}) | gradient_magnitude(Norm::l1) | compare(100, When::greater);
  stream.wait();
  fmt::print("First use of a four-step pipeline: {:.1f} ms (compiled, or from the disk cache if this has run before)\n",
             elapsed_us([&] { run(stream, frame | edges); }) / 1e3);
}

void print_host_time(const Stream& stream) {
  const Image<u8, Rgb> frame({64, 48}, stream);
  const auto to_tensor = [] { return letterbox({32, 32}) | convert<f32>() | normalize(114, 58) | planar(); };
  const auto prepared = prepare(stream, frame | to_tensor());
  const auto kept = to_tensor();
  fmt::print("Host time of a four-step call: prepared {:.1f} us, chain kept {:.1f} us, chain rebuilt {:.1f} us\n",
             host_us(stream, [&] { prepared(stream); }), host_us(stream, [&] { run(stream, frame | kept); }),
             host_us(stream, [&] { run(stream, frame | to_tensor()); }));
}

void print_streaming(const Stream& stream) {
  constexpr int count = 200;
  const Image<u8, Rgb> frame(video_size, stream);
  const Batch<u8, Rgb> pinned(8, video_size, stream, Memory::pinned);
  FrameQueue frames(frame, [](const Image<u8, Rgb>& input) { return input | letterbox(tensor_size); });
  const auto rate = [&](const auto& send) {
    std::array<double, 5> times{};
    for (double& time : times) {
      time = elapsed_us([&] {
        for (int k = 0; k < count; ++k) send(pinned[k % pinned.items()]);
        stream.device().wait();
      });
    }
    std::ranges::sort(times);
    return static_cast<double>(count * frame.array().shape().bytes()) / times[times.size() / 2] / 1e3;
  };
  const double bare = rate([&](const Image<u8, Rgb>& source) { copy_into(stream, frame, source); });
  // The bus itself slows an upload while a download runs, and no queue can do better than that.
  const Stream back(stream.device());
  const Image<u8, Rgb> result(tensor_size, back);
  const Image<u8, Rgb> pinned_result(tensor_size, back, Memory::pinned);
  const double both_ways = rate([&](const Image<u8, Rgb>& source) {
    copy_into(stream, frame, source);
    copy_into(back, pinned_result, result);
  });
  const double streamed = rate([&](const Image<u8, Rgb>& source) { frames.push(source); });
  fmt::print("1080p frames uploaded, letterboxed and downloaded: {:.1f} GB/s, {:.0f}% of a bare upload's {:.1f} GB/s\n",
             streamed, 100 * streamed / bare, bare);
  fmt::print("The same copies with no order between them and no kernel: {:.1f} GB/s\n", both_ways);
}

void print_memory(const Data& data) {
  i64 most = 0;
  for (const Workload& workload : make_workloads(data)) {
    const std::vector<AnyExpr> exprs = workload.exprs(std::nullopt);
    if (explain(exprs).kernels == 1) most = std::max(most, AnyPrepared(data.stream, exprs).scratch_bytes());
  }
  fmt::print("The most scratch that a one-kernel workload needs: {} KiB\n", most / 1024);
}

}  // namespace

void print_overheads(const Data& data) {
  const Stream stream(data.stream.device());
  print_first_use(stream);
  print_host_time(stream);
  print_streaming(stream);
  print_memory(data);
}

}  // namespace onepass::bench
