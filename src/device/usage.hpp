// Brackets work on some arrays. It starts by ordering the queue after conflicting work on other queues, and ends by
// recording the use. Recording any sooner would let another thread wait for the queue before the work is in it.
#pragma once

#include "device/queue.hpp"

namespace onepass::device {

struct Use {
  Array array;
  Access access;
};

class Usage {
 public:
  Usage(std::shared_ptr<Queue> queue, std::vector<Use> uses);
  Usage(const Usage&) = delete;
  Usage& operator=(const Usage&) = delete;
  ~Usage();

 private:
  std::shared_ptr<Queue> queue_;
  std::vector<Use> uses_;
  bool capturing_;
};

}  // namespace onepass::device
