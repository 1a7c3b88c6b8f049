#include "io/nvjpeg.hpp"

#include <array>
#include <map>

#include "base/fork.hpp"
#include "base/toolkit.hpp"

namespace onepass::io {
namespace {

using Handle = void*;
enum Backend : int { gpu_hybrid = 2, hardware = 3 };
enum Output : int { luma = 2, packed_rgb = 5 };
constexpr int relaxed_capture = 2;
constexpr unsigned strict_bitstream = 1 << 2;
constexpr unsigned interpolated_chroma = 1 << 5;

struct Planes {
  std::array<void*, 4> data;
  std::array<std::size_t, 4> pitch;
};

struct Api {
  Library nvjpeg;
  int (*create)(Backend, void*, void*, unsigned, Handle*) = nvjpeg["nvjpegCreateEx"];
  int (*destroy)(Handle) = nvjpeg["nvjpegDestroy"];
  int (*create_state)(Handle, Handle*) = nvjpeg["nvjpegJpegStateCreate"];
  int (*destroy_state)(Handle) = nvjpeg["nvjpegJpegStateDestroy"];
  int (*begin_batch)(Handle, Handle, int, int, Output) = nvjpeg["nvjpegDecodeBatchedInitialize"];
  int (*decode_batch)(Handle, Handle, const std::byte* const*, const std::size_t*, Planes*,
                      Handle) = nvjpeg["nvjpegDecodeBatched"];

  Library driver{{"libcuda.so.1"}};
  int (*stream_context)(Handle, Handle*) = driver["cuStreamGetCtx"];
  int (*push_context)(Handle) = driver["cuCtxPushCurrent_v2"];
  int (*pop_context)(Handle*) = driver["cuCtxPopCurrent_v2"];
  int (*exchange_capture_mode)(int*) = driver["cuThreadExchangeStreamCaptureMode"];
};

Library open_nvjpeg() {
  int version = 0;
  int (*driver_version)(int*) = Library({"libcuda.so.1"})["cuDriverGetVersion"];
  driver_version(&version);
  return open_toolkit_library(versions_of("libnvjpeg.so", version),
                              fmt::format("nvJPEG was not found (libnvjpeg.so.{0}); install NVIDIA's libnvjpeg-{0}-0 "
                                          "package, or onepass[cuda] with pip",
                                          version / 1000));
}

const Api& api() {
  static const Api& loaded = *new Api{open_nvjpeg()};
  return loaded;
}

void check(int status) {
  constexpr std::array reasons{"",
                               "it is not initialised",
                               "a parameter is invalid",
                               "a file is damaged",
                               "a file is not supported",
                               "it is out of memory",
                               "its work failed",
                               "it does not support this GPU"};
  if (status == 0) return;
  fail("nvJPEG failed: {} (status {})", status < std::ssize(reasons) ? reasons.at(status) : "see its manual", status);
}

/// nvJPEG works in the thread's current context, which the caller must find unchanged afterwards. It allocates, which
/// in any but the relaxed mode would spoil a graph that another thread is capturing.
class InContext {
 public:
  explicit InContext(const Stream& stream) {
    Handle context = nullptr;
    if (api().stream_context(stream.native_handle(), &context) != 0 || api().push_context(context) != 0)
      fail("cannot select {} for nvJPEG", to_string(stream.device()));
    api_.exchange_capture_mode(&capture_mode_);
  }
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;
  ~InContext() {
    api_.exchange_capture_mode(&capture_mode_);
    Handle popped = nullptr;
    api_.pop_context(&popped);
  }

 private:
  const Api& api_ = api();
  int capture_mode_ = relaxed_capture;
};

/// It has its own stream, since its buffers can be reused only after a wait.
class Decoder {
 public:
  explicit Decoder(Device device) : stream_(device) {}

  std::vector<Array> decode(std::span<const JpegJob> jobs) {
    const std::lock_guard lock(mutex_);
    const InContext context(stream_);
    std::vector<Array> pictures;
    std::vector<Loan> loans;
    Batch batch{.output = jobs[0].shape.channels == 1 ? luma : packed_rgb};
    for (const auto& [file, shape] : jobs) {
      const Array& picture = pictures.emplace_back(Array::zeros(shape, stream_));
      loans.push_back(picture.lend(stream_, Access::write));
      batch.files.push_back(file.data());
      batch.sizes.push_back(file.size());
      batch.planes.push_back({{picture.data()}, {static_cast<std::size_t>(picture.strides().row)}});
    }
    // Few GPUs have JPEG engines, and those take only some sizes.
    if (decode_with(hardware, engines_, batch) != 0) check(decode_with(gpu_hybrid, kernels_, batch));
    return pictures;
  }

 private:
  using Owned = std::unique_ptr<void, int (*)(Handle)>;
  struct Session {
    Owned library{nullptr, nullptr};
    Owned state{nullptr, nullptr};
  };
  struct Batch {
    Output output;
    std::vector<const std::byte*> files = {};
    std::vector<std::size_t> sizes = {};
    std::vector<Planes> planes = {};
  };

  int decode_with(Backend backend, Session& session, Batch& batch) {
    Handle made = nullptr;
    if (!session.library) {
      if (const int status = api().create(backend, nullptr, nullptr, strict_bitstream | interpolated_chroma, &made))
        return status;
      session.library = {made, api().destroy};
    }
    Handle library = session.library.get();
    if (!session.state) {
      if (const int status = api().create_state(library, &made)) return status;
      session.state = {made, api().destroy_state};
    }
    int status = api().begin_batch(library, session.state.get(), static_cast<int>(batch.files.size()), 1, batch.output);
    if (status == 0) {
      status = api().decode_batch(library, session.state.get(), batch.files.data(), batch.sizes.data(),
                                  batch.planes.data(), stream_.native_handle());
    }
    stream_.wait();
    if (status != 0) session.state.reset();
    return status;
  }

  Mutex mutex_;
  Stream stream_;
  Session engines_;
  Session kernels_;
};

}  // namespace

std::vector<Array> decode_with_nvjpeg(std::span<const JpegJob> jobs, Device device) {
  // Making a decoder takes far longer than a batch does, so threads take turns with one for each GPU.
  static Mutex mutex;
  static auto& decoders = *new std::map<int, Decoder>;
  std::unique_lock lock(mutex);
  Decoder& decoder = decoders.try_emplace(device.index, device).first->second;
  lock.unlock();
  return decoder.decode(jobs);
}

}  // namespace onepass::io
