// onepass-bench: each workload beside the memory floor and NPP, or on a CPU, OpenCV.
#include <fmt/core.h>
#include <fnmatch.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "measure.hpp"
#include "sweep.hpp"
#include "timing.hpp"
#include "vectors.hpp"
#include "workloads.hpp"

namespace onepass::bench {
namespace {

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
  bool steps = false;
  bool vectors = false;
  bool sweep = false;
  std::vector<std::string> variants;
  bool chains = false;
  int count = 60;
  unsigned seed = 1;
  std::size_t worst = 12;
};

void print_device(const Stream& stream, double bytes_per_us) {
  const std::vector<DeviceInfo> all = devices();
  fmt::print("{}; a copy moves {:.0f} GB/s. ",
             std::ranges::find(all, stream.device(), &DeviceInfo::device)->description, bytes_per_us / 1e3);
}

class Report {
 public:
  Report(const Request& request, const Stream& stream, double bytes_per_us)
      : json_(request.json), on_cpu_(stream.device() == Device::cpu()) {
    if (json_) return;
    print_device(stream, bytes_per_us);
    fmt::print("Microseconds, for {} frames of {}x{}.\n\n", request.frames, request.size[0], request.size[1]);
    fmt::print(columns, "workload", "kernels", "onepass", "call a frame", "floor", on_cpu_ ? "OpenCV" : "NPP",
               "speed-up", "H100 target");
  }

  void add(const std::string& name, double target, const Row& row) {
    auto& entry = rows_.emplace_back(nlohmann::ordered_json{{"name", name},
                                                            {"us", row.us},
                                                            {"floor_us", row.floor_us},
                                                            {"npp_us", nullptr},
                                                            {"per_call_us", row.per_call_us},
                                                            {"kernels", row.kernels}});
    if (row.peer_us) entry[on_cpu_ ? "opencv_us" : "npp_us"] = *row.peer_us;
    if (json_) return;
    const auto cell = [](bool known, double value) { return known ? fmt::format("{:.1f}", value) : "-"; };
    const double peer_us = row.peer_us.value_or(0);
    fmt::print(columns, name, row.kernels, cell(true, row.us), cell(true, row.per_call_us), cell(true, row.floor_us),
               cell(peer_us > 0, peer_us), peer_us > 0 ? fmt::format("{:.2f}", peer_us / row.us) : "-",
               cell(!on_cpu_ && target > 0, target));
    std::fflush(stdout);
  }

  void finish() const {
    if (json_) fmt::print("{}\n", rows_.dump(2));
  }

 private:
  static constexpr const char* columns = "{:<28} {:>7} {:>9} {:>12} {:>9} {:>9} {:>8} {:>11}\n";
  bool json_;
  bool on_cpu_;
  nlohmann::ordered_json rows_ = nlohmann::ordered_json::array();
};

/// Keeps those that match a pattern, if there are any patterns.
template <class Named>
std::vector<Named> chosen(std::vector<Named> all, const std::vector<std::string>& patterns) {
  const auto matches = [](const std::string& pattern, const Named& each) {
    return fnmatch(pattern.c_str(), each.name.c_str(), 0) == 0;
  };
  for (const std::string& pattern : patterns) {
    if (std::ranges::none_of(all, std::bind_front(matches, pattern)))
      throw SyntaxError("there is no workload named " + pattern);
  }
  std::erase_if(all, [&](const Named& each) {
    return !patterns.empty() &&
           std::ranges::none_of(patterns, [&](const std::string& pattern) { return matches(pattern, each); });
  });
  return all;
}

void report_vectors(const Request& request, const Stream& stream, double bytes_per_us) {
  constexpr const char* columns = "{:<20} {:>9} {:>9} {:>9} {:>9} {:>14} {:>12} {:>12}\n";
  if (!request.json) {
    print_device(stream, bytes_per_us);
    fmt::print("Microseconds.\n\n");
    fmt::print(columns, "workload", "onepass", "floor", "NPP", "CUB", "cuBLAS, cuRAND", "times floor", "% of direct");
  }
  auto rows = nlohmann::ordered_json::array();
  for (const auto& [name, measure] : chosen(vector_workloads(stream, bytes_per_us, !request.alone), request.names)) {
    const auto [us, floor_us, npp_us, cub_us, direct_us] = measure();
    const auto known = [](double value) { return value > 0 ? nlohmann::ordered_json(value) : nullptr; };
    rows.push_back({{"name", name},
                    {"us", us},
                    {"floor_us", known(floor_us)},
                    {"npp_us", known(npp_us)},
                    {"cub_us", known(cub_us)},
                    {"direct_us", known(direct_us)}});
    if (request.json) continue;
    const auto cell = [](double value, int digits = 1) {
      return value > 0 ? fmt::format("{:.{}f}", value, digits) : "-";
    };
    fmt::print(columns, name, cell(us), cell(floor_us), cell(npp_us), cell(cub_us), cell(direct_us),
               cell(floor_us > 0 ? us / floor_us : 0, 2), cell(100 * direct_us / us));
    std::fflush(stdout);
  }
  if (request.json) fmt::print("{}\n", rows.dump(2));
}

void benchmark(Request request) {
  const Stream stream(Device::parse(request.device));
  const Size size{request.size[0], request.size[1]};
  if (request.frames == 0) request.frames = stream.device() == Device::cpu() ? 2 : 16;
  if (request.overheads) return print_overheads(Data(stream, size, request.frames));
  const double bytes_per_us = copy_rate(stream);
  if (request.vectors) return report_vectors(request, stream, bytes_per_us);
  if (request.sweep || request.chains) {
    const Sweep sweep{{stream, size, request.frames, bytes_per_us, !request.alone}, request.worst, request.json};
    if (!request.json) print_device(stream, bytes_per_us);
    if (request.sweep) return sweep_cases(chosen(all_cases(), request.names), request.variants, sweep);
    return sweep_chains(request.count, request.seed, request.names, sweep);
  }
  Report report(request, stream, bytes_per_us);
  if (request.steps) {
    measure_cases(chosen(all_cases(), request.names), {stream, size, request.frames, bytes_per_us, !request.alone},
                  [&](const Case& definition, const Row& row) {
                    report.add(definition.name, row.peer_us ? std::max(*row.peer_us / 2, 1.25 * row.floor_us) : 0, row);
                  });
  } else {
    const Data data(stream, size, request.frames);
    const Peer peer = request.alone ? Peer() : peer_for(data);
    for (const Workload& workload : chosen(make_workloads(data), request.names)) {
      report.add(workload.name, workload.target, measure(workload, peer, stream, bytes_per_us));
    }
  }
  report.finish();
}

}  // namespace
}  // namespace onepass::bench

int main(int argc, char** argv) try {
  onepass::bench::Request request;
  CLI::App app("Times onepass beside the memory floor and NPP, or on a CPU, OpenCV.", "onepass-bench");
  app.add_option("NAME", request.names, "Workloads to time, with * for any text; all by default");
  app.add_option("--device", request.device, "auto, cpu, cuda or cuda:N");
  app.add_option("--size", request.size, "The frames' WIDTHxHEIGHT; 3840x2160 by default")
      ->delimiter('x')
      ->check(CLI::Range(64, 16384));
  app.add_option("--frames", request.frames, "Frames in a batch; 16 on a GPU and 2 on a CPU by default")
      ->check(CLI::Range(1, 256));
  app.add_flag("--steps", request.steps, "Time the cases of every step instead of the reference workloads");
  app.add_flag("--vectors", request.vectors, "Time vectors and matrices instead, beside NPP, CUB, cuBLAS and cuRAND");
  CLI::Option* sweep =
      app.add_flag("--sweep", request.sweep, "Look for cliffs: time the cases in other sizes and formats");
  app.add_option("--variants", request.variants, "The sweep's variants, with commas between; all by default")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(onepass::bench::variant_names()))
      ->needs(sweep);
  app.add_option("--worst", request.worst, "Rows in each of the sweep's tables; 12 by default")->needs(sweep);
  CLI::Option* chains =
      app.add_flag("--chains", request.chains, "Time random chains, or those given as NAME, fused and unfused")
          ->excludes(sweep);
  app.add_option("--count", request.count, "Random chains; 60 by default")->check(CLI::Range(1, 100000))->needs(chains);
  app.add_option("--seed", request.seed, "Picks the random chains")->needs(chains);
  app.add_flag("--json", request.json, "Print JSON");
  app.add_flag("--no-peers", request.alone, "Leave out the other libraries");
  app.add_flag("--overheads", request.overheads, "Measure first use, host time, streaming and scratch instead");
  CLI11_PARSE(app, argc, argv);
  onepass::bench::benchmark(request);
} catch (const std::exception& error) {
  std::fprintf(stderr, "onepass-bench: %s\n", error.what());
  return 1;
}
