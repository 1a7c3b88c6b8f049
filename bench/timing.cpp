#include "timing.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <onepass/onepass.hpp>
#include <thread>

#ifdef ONEPASS_WITH_CUDART
#include <cuda_runtime_api.h>
#endif

namespace onepass::bench {
namespace {

using Times = std::vector<double>;

Times by_clock(const Stream& stream, const Work& work, int runs) {
  Times times(runs);
  for (double& time : times) {
    stream.wait();
    const auto start = std::chrono::steady_clock::now();
    work();
    stream.wait();
    time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  }
  return times;
}

#ifdef ONEPASS_WITH_CUDART
cudaStream_t native(const Stream& stream) { return stream.native_handle(); }

Times by_events(const Stream& stream, const Work& work, int runs) {
  std::vector<cudaEvent_t> marks(runs + 1);
  cudaSetDevice(stream.device().index);
  for (cudaEvent_t& mark : marks) cudaEventCreate(&mark);
  for (cudaEvent_t mark : marks) {
    work();
    cudaEventRecord(mark, native(stream));
  }
  stream.wait();
  Times times(runs);
  for (int k = 0; k < runs; ++k) {
    float milliseconds = 0;
    if (cudaEventElapsedTime(&milliseconds, marks[k], marks[k + 1]) != cudaSuccess)
      throw Error("CUDA's event timer failed");
    times[k] = 1e3 * milliseconds;
  }
  for (cudaEvent_t mark : marks) cudaEventDestroy(mark);
  return times;
}
#endif

void copy_on_all_cores(u8* to, const u8* from, std::size_t bytes) {
  const std::size_t share = bytes / std::thread::hardware_concurrency() + 1;
  std::vector<std::jthread> threads;
  for (std::size_t first = 0; first < bytes; first += share) {
    threads.emplace_back([=] { std::memcpy(to + first, from + first, std::min(share, bytes - first)); });
  }
}

}  // namespace

double median_us(const Stream& stream, const Work& work, int runs) {
  work();
  auto measure = by_clock;
#ifdef ONEPASS_WITH_CUDART
  if (stream.device() != Device::cpu()) measure = by_events;
#endif
  Times times = measure(stream, work, runs);
  std::ranges::sort(times);
  return times[runs / 2];
}

std::optional<double> replay_us([[maybe_unused]] const Stream& stream, [[maybe_unused]] const Work& work,
                                [[maybe_unused]] int runs) {
  std::optional<double> time;
#ifdef ONEPASS_WITH_CUDART
  if (stream.device() == Device::cpu()) return time;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  bool captured = cudaStreamBeginCapture(native(stream), cudaStreamCaptureModeGlobal) == cudaSuccess;
  try {
    work();
  } catch (const Error&) {
    captured = false;
  }
  captured = cudaStreamEndCapture(native(stream), &graph) == cudaSuccess && captured;
  if (captured && cudaGraphInstantiate(&replay, graph, 0) == cudaSuccess) {
    time = median_us(
        stream, [&] { cudaGraphLaunch(replay, native(stream)); }, runs);
    cudaGraphExecDestroy(replay);
  }
  if (graph != nullptr) cudaGraphDestroy(graph);
  cudaGetLastError();
#endif
  return time;
}

double copy_rate(const Stream& stream) {
  const bool on_cpu = stream.device() == Device::cpu();
  const i64 bytes = on_cpu ? 256 << 20 : 1536 << 20;
  const Vector<u8> from(bytes, stream);
  const Vector<u8> to(bytes, stream);
  stream.wait();
  Work work = [&] { run_into(stream, to, from); };
  if (on_cpu) work = [&] { copy_on_all_cores(to.data(), from.data(), bytes); };
#ifdef ONEPASS_WITH_CUDART
  if (!on_cpu) work = [&] { cudaMemcpyAsync(to.data(), from.data(), bytes, cudaMemcpyDeviceToDevice, native(stream)); };
#endif
  return 2.0 * static_cast<double>(bytes) / median_us(stream, work);
}

}  // namespace onepass::bench
