#include "cuda/queue.hpp"

#include "cuda/executable.hpp"

namespace onepass::cuda {
namespace {

/// The driver's two-dimensional calls refuse larger pitches.
bool fits_2d(const device::Rows& rows) { return rows.count > 1 && rows.pitch < (i64{1} << 31); }

class StreamQueue : public device::Queue {
 public:
  explicit StreamQueue(Gpu& gpu) : gpu_(gpu) {
    const Gpu::Current current(gpu_);
    check(driver().stream_create(&stream_, stream_non_blocking), "create a stream");
  }
  StreamQueue(const StreamQueue&) = delete;
  StreamQueue& operator=(const StreamQueue&) = delete;
  // The driver lets the stream's work finish first, without blocking.
  ~StreamQueue() override { driver().stream_destroy(stream_); }

  Device device() const override { return Device::cuda(gpu_.index()); }
  void* native_handle() const override { return stream_; }

  std::shared_ptr<device::Executable> load(std::shared_ptr<const plan::Kernel> kernel) override {
    return make_executable(gpu_, std::move(kernel));
  }

  void* allocate(i64 bytes) override {
    const Gpu::Current current(gpu_);
    void* memory = nullptr;
    const Status status = driver().allocate(&memory, bytes, gpu_.pool(), stream_);
    if (status == out_of_memory) fail("{} is out of memory: {} bytes were requested", to_string(device()), bytes);
    check(status, "allocate memory");
    return memory;
  }

  void release(void* memory, i64 /*bytes*/) override {
    const Gpu::Current current(gpu_);
    check(driver().release(memory, stream_), "free memory");
  }

  void zero(void* memory, const device::Rows& rows) override {
    const Gpu::Current current(gpu_);
    if (fits_2d(rows))
      return check(driver().set_2d(memory, rows.pitch, 0, rows.bytes, rows.count, stream_), "clear memory");
    for (i64 row = 0; row < rows.count; ++row) {
      check(driver().set(static_cast<std::byte*>(memory) + row * rows.pitch, 0, rows.bytes, stream_), "clear memory");
    }
  }

  void upload(void* memory, std::span<const std::byte> host) override {
    const Gpu::Current current(gpu_);
    gpu_.staging().upload(memory, host, stream_);
  }

  void download(void* host, const void* memory, const device::Rows& rows) override {
    const Gpu::Current current(gpu_);
    const auto bytes = static_cast<std::size_t>(rows.bytes);
    if (fits_2d(rows)) {
      const Copy2d copy{{.memory_type = 2, .device = memory, .pitch = static_cast<std::size_t>(rows.pitch)},
                        {.memory_type = 1, .host = host, .pitch = bytes},
                        bytes,
                        static_cast<std::size_t>(rows.count)};
      return check(driver().copy_2d(&copy, stream_), "download");
    }
    for (i64 row = 0; row < rows.count; ++row) {
      check(driver().download(static_cast<std::byte*>(host) + row * rows.bytes,
                              static_cast<const std::byte*>(memory) + row * rows.pitch, bytes, stream_),
            "download");
    }
  }

  void wait_for(Queue& other) override {
    const Gpu::Current current(gpu_);
    Handle event = nullptr;
    check(driver().event_create(&event, event_disable_timing), "create an event");
    const std::unique_ptr<void, Status (*)(Handle)> owner(event, driver().event_destroy);
    check(driver().event_record(event, other.native_handle()), "order two streams");
    check(driver().stream_wait_event(stream_, event, 0), "order two streams");
  }

  bool idle() override {
    const Gpu::Current current(gpu_);
    int capturing = 0;  // asking a capturing stream would spoil the capture
    return driver().stream_is_capturing(stream_, &capturing) == success && capturing == 0 &&
           driver().stream_query(stream_) == success;
  }

  void synchronize() override {
    const Gpu::Current current(gpu_);
    check(driver().stream_synchronize(stream_), "finish the stream's work");
  }

 private:
  Gpu& gpu_;
  Handle stream_ = nullptr;
};

}  // namespace

std::shared_ptr<device::Queue> make_queue(int gpu) { return std::make_shared<StreamQueue>(Gpu::get(gpu)); }

}  // namespace onepass::cuda
