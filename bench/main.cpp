// onepass-bench: each workload beside the memory floor and NPP, or on a CPU, OpenCV.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "timing.hpp"
#include "workloads.hpp"

namespace onepass::bench {
namespace {

struct Row {
  int kernels = 0;
  double us = 0;
  double per_call_us = 0;
  double floor_us = 0;
  std::optional<double> peer_us;
};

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

Row measure(const Workload& workload, const Peer& peer, const Stream& stream, double bytes_per_us) {
  const int units = workload.frames / workload.unit_frames;
  const std::vector<AnyExpr> exprs = workload.exprs(std::nullopt);
  const AnyPrepared whole(stream, exprs);
  whole(stream);
  check_results(workload, whole.results(), stream);
  std::vector<AnyPrepared> each;
  each.reserve(workload.frames);
  for (int frame = 0; frame < workload.frames; ++frame) each.emplace_back(stream, workload.exprs(frame));

  Row row{explain(exprs).kernels, median_us(stream, [&] { whole(stream); }) / units,
          median_us(stream,
                    [&] {
                      for (const AnyPrepared& call : each) call(stream);
                    }) /
              units,
          workload.bytes / bytes_per_us, std::nullopt};
  if (const auto found = peer.find(workload.name); found != peer.end()) {
    const Work work = [&] {
      for (int unit = 0; unit < units; ++unit) found->second(unit);
    };
    const double launched = median_us(stream, work);
    row.peer_us = std::min(launched, replay_us(stream, work).value_or(launched)) / units;
  }
  return row;
}

Peer peer_for([[maybe_unused]] const Data& data) {
#ifdef ONEPASS_WITH_NPP
  if (data.stream.device() != Device::cpu()) return npp_peer(data);
#endif
#ifdef ONEPASS_WITH_OPENCV
  if (data.stream.device() == Device::cpu()) return opencv_peer(data);
#endif
  return {};
}

struct Request {
  std::string device = "auto";
  std::vector<std::string> names;
  std::array<i64, 2> size{3840, 2160};
  int frames = 0;
  bool json = false;
  bool alone = false;
  bool overheads = false;
};

void benchmark(const Request& request) {
  const Stream stream(Device::parse(request.device));
  const bool on_cpu = stream.device() == Device::cpu();
  const double bytes_per_us = copy_rate(stream);
  const Data data(stream, {request.size[0], request.size[1]}, request.frames != 0 ? request.frames : on_cpu ? 2 : 16);
  if (request.overheads) return print_overheads(data);
  std::vector<Workload> workloads = make_workloads(data);
  for (const std::string& name : request.names) {
    if (std::ranges::count(workloads, name, &Workload::name) == 0)
      throw SyntaxError("there is no workload named " + name);
  }
  if (!request.names.empty())
    std::erase_if(workloads, [&](const Workload& each) { return std::ranges::count(request.names, each.name) == 0; });
  const Peer peer = request.alone ? Peer() : peer_for(data);

  constexpr const char* columns = "{:<16} {:>7} {:>9} {:>12} {:>9} {:>9} {:>8} {:>11}\n";
  if (!request.json) {
    const std::vector<DeviceInfo> all = devices();
    fmt::print("{}; a copy moves {:.0f} GB/s. Microseconds, for {} frames of {}x{}.\n\n",
               std::ranges::find(all, stream.device(), &DeviceInfo::device)->description, bytes_per_us / 1e3,
               data.frames, data.size.width, data.size.height);
    fmt::print(columns, "workload", "kernels", "onepass", "call a frame", "floor", on_cpu ? "OpenCV" : "NPP",
               "speed-up", "H100 target");
  }
  nlohmann::ordered_json rows = nlohmann::ordered_json::array();
  for (const Workload& workload : workloads) {
    const Row row = measure(workload, peer, stream, bytes_per_us);
    auto& entry = rows.emplace_back(nlohmann::ordered_json{{"name", workload.name},
                                                           {"us", row.us},
                                                           {"floor_us", row.floor_us},
                                                           {"npp_us", nullptr},
                                                           {"per_call_us", row.per_call_us},
                                                           {"kernels", row.kernels}});
    if (row.peer_us) entry[on_cpu ? "opencv_us" : "npp_us"] = *row.peer_us;
    if (request.json) continue;
    const auto cell = [](bool known, double value) { return known ? fmt::format("{:.1f}", value) : "-"; };
    const double peer_us = row.peer_us.value_or(0);
    fmt::print(columns, workload.name, row.kernels, cell(true, row.us), cell(true, row.per_call_us),
               cell(true, row.floor_us), cell(peer_us > 0, peer_us), cell(peer_us > 0, peer_us / row.us),
               cell(!on_cpu, workload.target));
    std::fflush(stdout);
  }
  if (request.json) {
    fmt::print("{}\n", rows.dump(2));
  }
}

}  // namespace
}  // namespace onepass::bench

int main(int argc, char** argv) try {
  onepass::bench::Request request;
  CLI::App app("Times onepass beside the memory floor and NPP, or on a CPU, OpenCV.", "onepass-bench");
  app.add_option("NAME", request.names, "Workloads to time; all by default");
  app.add_option("--device", request.device, "auto, cpu, cuda or cuda:N");
  app.add_option("--size", request.size, "The frames' WIDTHxHEIGHT; 3840x2160 by default")
      ->delimiter('x')
      ->check(CLI::Range(64, 16384));
  app.add_option("--frames", request.frames, "Frames in a batch; 16 on a GPU and 2 on a CPU by default")
      ->check(CLI::Range(1, 256));
  app.add_flag("--json", request.json, "Print JSON");
  app.add_flag("--no-peers", request.alone, "Leave out NPP and OpenCV");
  app.add_flag("--overheads", request.overheads, "Measure first use, host time, streaming and scratch instead");
  CLI11_PARSE(app, argc, argv);
  onepass::bench::benchmark(request);
} catch (const std::exception& error) {
  std::fprintf(stderr, "onepass-bench: %s\n", error.what());
  return 1;
}
