// Streams frames from the host through a pipeline and back, with upload, compute and download overlapped.
#pragma once

#include <onepass/transfer.hpp>
#include <string>

namespace onepass {

/// Each of `depth` slots has its own stream and memory. For one thread, or one coroutine, at a time.
template <class Frame, class Result>
class FrameQueue {
 public:
  /// `pipeline` turns a frame like `example` into an expression. The example's device does the work.
  template <class Pipeline>
  FrameQueue(const Frame& example, const Pipeline& pipeline, int depth = 3) : uploads_(example.array().device()) {
    if (depth < 1) throw Error("FrameQueue: expected a depth of at least 1, got " + std::to_string(depth));
    for (int k = 0; k < depth; ++k) {
      const Stream stream(example.array().device());
      const Frame frame(Array::zeros(example.array().shape(), stream));
      slots_.push_back({stream, frame, prepare(stream, pipeline(frame))});
    }
  }

  /// Ready when `push` would not block. An earlier frame's failure shows here too.
  Pending<void> room() const { return slots_[next_].stream.done(); }

  /// Blocks while `depth` frames are in flight. The host must leave the frame alone until its result is ready; pinned
  /// frames upload fastest. The result is in pinned memory of its own.
  Pending<Result> push(const Frame& frame) {
    return submit([&](const Slot& slot) { copy_into(uploads_, slot.frame, frame); });
  }

  /// From dense host data, which the caller may reuse as soon as this returns.
  Pending<Result> push(std::span<const typename Frame::Element> frame) {
    return submit([&](const Slot& slot) { copy_into(uploads_, slot.frame, frame); });
  }

 private:
  struct Slot {
    Stream stream;
    Frame frame;
    Prepared<Result> pipeline;
  };

  template <class Upload>
  Pending<Result> submit(const Upload& upload) {
    Slot& slot = slots_[next_];
    slot.stream.wait();
    upload(slot);
    Pending<Result> result = download_pinned(slot.stream, slot.pipeline(slot.stream));
    next_ = (next_ + 1) % slots_.size();
    return result;
  }

  /// One for all, since uploads side by side would end together and leave the bus idle.
  Stream uploads_;
  std::vector<Slot> slots_;
  std::size_t next_ = 0;
};

template <class Frame, class Pipeline, class... Depth>
FrameQueue(const Frame&, const Pipeline&, Depth...)
    -> FrameQueue<Frame, ResultOf<std::invoke_result_t<Pipeline, Frame>>>;

}  // namespace onepass
