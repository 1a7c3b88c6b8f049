#include "measure.hpp"

#include <atomic>
#include <future>
#include <thread>

#include "timing.hpp"

namespace onepass::bench {
namespace {

std::vector<std::byte> bytes_of(const Array& array, const Stream& stream) {
  std::vector<std::byte> bytes(array.shape().bytes());
  array.to_host(bytes, stream);
  return bytes;
}

/// The batch's last frame must equal that frame computed alone, a step at a time.
void check_results(const Workload& workload, const std::vector<Array>& results, const Stream& stream) {
  const int last = workload.frames - 1;
  const std::vector<Array> expected = run(stream, workload.exprs(last), {.fuse = false});
  for (std::size_t k = 0; k < results.size(); ++k) {
    const Array actual = expected[k].shape().batched ? results[k] : results[k].item(last);
    if (bytes_of(actual, stream) != bytes_of(expected[k], stream))
      throw Error(workload.name + ": the fused result is wrong");
  }
}

}  // namespace

double peer_us(const std::function<void(int)>& call, int units, const Stream& stream, int runs) {
  const Work work = [&] {
    for (int unit = 0; unit < units; ++unit) call(unit);
  };
  const double launched = median_us(stream, work, runs);
  return std::min(launched, replay_us(stream, work, runs).value_or(launched)) / units;
}

Row measure(const Workload& workload, const Peer& peer, const Stream& stream, double bytes_per_us) {
  const int units = workload.frames / workload.unit_frames;
  const std::vector<AnyExpr> exprs = workload.exprs(workload.single ? Frame(0) : std::nullopt);
  const AnyPrepared whole(stream, exprs);
  whole(stream);
  if (workload.exact) check_results(workload, whole.results(), stream);
  std::vector<AnyPrepared> each;
  each.reserve(workload.frames);
  for (int frame = 0; frame < workload.frames; ++frame) each.emplace_back(stream, workload.exprs(frame));

  const double per_call_us = median_us(stream,
                                       [&] {
                                         for (const AnyPrepared& call : each) call(stream);
                                       }) /
                             units;
  Row row{explain(exprs).kernels, workload.single ? per_call_us : median_us(stream, [&] { whole(stream); }) / units,
          per_call_us, workload.bytes / bytes_per_us, std::nullopt};
  if (const auto found = peer.find(workload.name); found != peer.end()) {
    row.peer_us = peer_us(found->second, units, stream, usual_runs);
  }
  return row;
}

void compile_ahead(const Stream& stream, std::size_t count,
                   const std::function<void(std::size_t, const Stream&)>& prepare) {
  if (stream.device() == Device::cpu()) return;
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    const Stream own(stream.device());
    for (std::size_t k = 0; (k = next++) < count;) {
      try {
        prepare(k, own);
      } catch (const Error&) {  // it comes again when the work is timed
      }
    }
    own.wait();
  };
  std::vector<std::future<void>> threads(std::thread::hardware_concurrency());
  for (std::future<void>& thread : threads) thread = std::async(std::launch::async, work);
  for (std::future<void>& thread : threads) thread.get();
}

Peer peer_of([[maybe_unused]] const Staged& staged, [[maybe_unused]] const Setting& setting) {
  [[maybe_unused]] const bool on_cpu = setting.stream.device() == Device::cpu();
#ifdef ONEPASS_WITH_OPENCV
  if (setting.with_peer && on_cpu) return opencv_peer(staged, setting.frames);
#endif
#ifdef ONEPASS_WITH_NPP
  if (setting.with_peer && !on_cpu && staged.definition().npp) {
    const Array scratch = NppCall::make_scratch(setting.stream, setting.size);
    auto calls = std::make_shared<std::vector<NppCall>>();
    for (int frame = 0; frame < setting.frames; ++frame) calls->emplace_back(staged, frame, scratch);
    return {{staged.definition().name, [calls](int frame) { (*calls)[frame](); }}};
  }
#endif
  return {};
}

void measure_cases(const std::vector<Case>& cases, const Setting& setting,
                   const std::function<void(const Case&, const Row&)>& report) {
  const Size small_and_aligned_alike{setting.size.width % 256 + 256, setting.size.height % 48 + 96};
  compile_ahead(setting.stream, cases.size(), [&](std::size_t k, const Stream& stream) {
    const Staged staged(cases[k], small_and_aligned_alike, 2, stream);
    run(stream, std::array{staged.expr(0)});
    run(stream, std::array{staged.expr(0)}, {.fuse = false});
    if (!cases[k].single) run(stream, std::array{staged.expr(std::nullopt)});
  });
  for (const Case& definition : cases) {
    try {
      const Staged staged(definition, setting.size, setting.frames, setting.stream);
      const Workload workload{.name = definition.name,
                              .target = 0,
                              .bytes = staged.bytes(),
                              .exprs = [&](Frame frame) { return std::vector{staged.expr(frame)}; },
                              .frames = setting.frames,
                              .exact = definition.device_tolerance == 0 && !definition.single,
                              .single = definition.single};
      report(definition, measure(workload, peer_of(staged, setting), setting.stream, setting.bytes_per_us));
    } catch (const Error& error) {
      std::fprintf(stderr, "onepass-bench: %s: %s\n", definition.name.c_str(), error.what());
    }
  }
}

}  // namespace onepass::bench
