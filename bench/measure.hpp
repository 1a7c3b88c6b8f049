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

Row measure(const Workload& workload, const Peer& peer, const Stream& stream, double bytes_per_us);

struct Setting {
  Stream stream;
  Size size;
  int frames;
  double bytes_per_us;
  bool with_peer;
};

void measure_cases(const std::vector<Case>& cases, const Setting& setting,
                   const std::function<void(const Case&, const Row&)>& report);

}  // namespace onepass::bench
