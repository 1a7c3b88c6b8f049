// Times a workload, or the cases of single steps, beside the floor and the peer.
#pragma once

#include "cases/case.hpp"
#include "workloads.hpp"

namespace onepass::bench {

struct Row {
  int kernels = 0;
  double us = 0;
  double per_call_us = 0;
  double floor_us = 0;
  std::optional<double> peer_us;
};

/// For one unit: the better of stream launches and graph replay.
double peer_us(const std::function<void(int)>& call, int units, const Stream& stream, int runs);

Row measure(const Workload& workload, const Peer& peer, const Stream& stream, double bytes_per_us);

struct Setting {
  Stream stream;
  Size size;
  int frames;
  double bytes_per_us;
  bool with_peer;
};

/// Compiling takes far longer than timing, so on a GPU all cores first prepare the work, each with its own stream.
void compile_ahead(const Stream& stream, std::size_t count,
                   const std::function<void(std::size_t, const Stream&)>& prepare);

/// The case in NPP, or on a CPU in OpenCV; empty if that has no counterpart.
Peer peer_of(const Staged& staged, const Setting& setting);
Peer opencv_peer(const Staged& staged, int frames);

void measure_cases(const std::vector<Case>& cases, const Setting& setting,
                   const std::function<void(const Case&, const Row&)>& report);

}  // namespace onepass::bench
