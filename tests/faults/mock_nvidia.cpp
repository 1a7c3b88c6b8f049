// Stands in for the NVIDIA driver, NVRTC or cuBLAS. It copies at once and runs no kernel, and with OLD it lacks
// most calls.
#include "mock_nvidia.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <vector>

#include "cuda/driver.hpp"

extern "C" {
MockNvidia mock;
}

namespace {

template <class T>
int answer(T* to, std::type_identity_t<T> value) {
  ++mock.calls;
  *to = value;
  return 0;
}

#ifndef OLD
using onepass::cuda::Copy2d;
using onepass::cuda::Handle;
using onepass::cuda::PoolProperties;

/// Whatever belongs to a GPU has that GPU's handle.
std::array<char, MockNvidia::max_gpus> handles;
thread_local std::vector<Handle> contexts;

Handle current() { return contexts.empty() ? nullptr : contexts.back(); }
std::size_t gpu_of(Handle handle) { return static_cast<char*>(handle) - handles.data(); }

struct Block {
  const void* end;
  Handle gpu;
};

std::map<const void*, Block, std::greater<>>& blocks() {
  static std::map<const void*, Block, std::greater<>> by_start;
  return by_start;
}

/// Every GPU reaches the host's memory.
Handle home_of(const void* memory) {
  const auto found = blocks().lower_bound(memory);
  return found != blocks().end() && memory < found->second.end ? found->second.gpu : current();
}

/// Stricter than the driver: all must belong to the current context.
int on_one_gpu(std::initializer_list<Handle> used) {
  constexpr int invalid_handle = 400;
  ++mock.calls;
  if (current() != nullptr && std::ranges::count(used, current()) == std::ssize(used)) return 0;
  ++mock.refusals;
  return invalid_handle;
}
#endif

}  // namespace

extern "C" {

int cuInit(unsigned) { return mock.init_status; }
int cuDriverGetVersion(int* version) { return answer(version, mock.version); }
int nvrtcVersion(int* major, int* minor) { return answer(major, 12) + answer(minor, 4); }

#ifndef OLD
int cuGetErrorString(int, const char** text) {
  *text = "the mock's reason";
  return 0;
}

int cuDeviceGetCount(int* count) { return answer(count, mock.gpus); }

int cuDeviceGetAttribute(int* value, int which, int) {
  return answer(value, which == 75 ? mock.architecture / 10 : which == 76 ? mock.architecture % 10 : 8);
}

int cuFuncGetAttribute(int* value) { return answer(value, 0); }

int cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks) { return answer(blocks, 4); }

int cuDeviceGet(int* device, int index) { return answer(device, index); }
int cuDeviceTotalMem_v2(std::size_t* bytes) { return answer(bytes, std::size_t{8} << 30); }
int cuDevicePrimaryCtxRetain(Handle* context, int device) { return answer(context, &handles.at(device)); }
int cuCtxGetCurrent(Handle* context) { return answer(context, current()); }

int cuCtxPushCurrent_v2(Handle context) {
  contexts.push_back(context);
  return 0;
}

int cuCtxPopCurrent_v2(Handle* context) {
  *context = current();
  contexts.pop_back();
  return 0;
}

int cuStreamCreate(Handle* stream) { return answer(stream, current()); }
int cuStreamGetCtx(Handle stream, Handle* context) { return answer(context, stream != nullptr ? stream : current()); }
int cuEventCreate(Handle* event) { return answer(event, current()); }
int cuEventRecord(Handle event, Handle stream) { return on_one_gpu({event, stream}); }
int cuMemPoolCreate(Handle* pool, const PoolProperties* given) { return answer(pool, &handles.at(given->location_id)); }
int cuModuleLoadData(Handle* module) { return answer(module, current()); }
int cuModuleGetFunction(Handle* function, Handle module) { return answer(function, module); }

int cuStreamWaitEvent(Handle stream, Handle event) {
  if (stream != event) ++mock.waits_for_others.at(gpu_of(stream));
  return on_one_gpu({stream});
}

int cuLaunchKernel(Handle function, int, int, int, int, int, int, int, Handle stream) {
  ++mock.launches.at(gpu_of(stream));
  return on_one_gpu({function, stream});
}

int cuMemHostAlloc(void** memory, std::size_t bytes) {
  if (mock.allocations_until_failure == 0) return 2;
  --mock.allocations_until_failure;
  *memory = std::aligned_alloc(256, (bytes + 255) / 256 * 256);
  return 0;
}

int cuMemAllocFromPoolAsync(void** memory, std::size_t bytes, Handle pool, Handle stream) {
  if (mock.device_blocks == mock.max_device_blocks) return 2;
  if (const int status = cuMemHostAlloc(memory, bytes)) return status;
  ++mock.device_blocks;
  blocks()[*memory] = {static_cast<std::byte*>(*memory) + bytes, pool};
  return on_one_gpu({pool, stream});
}

int cuMemFreeAsync(void* memory, Handle stream) {
  const int status = on_one_gpu({home_of(memory), stream});
  --mock.device_blocks;
  blocks().erase(memory);
  std::free(memory);
  return status;
}

int cuMemsetD8Async(void* memory, unsigned char value, std::size_t bytes, Handle stream) {
  std::memset(memory, value, bytes);
  return on_one_gpu({home_of(memory), stream});
}

int cuMemcpyAsync(void* to, const void* from, std::size_t bytes, Handle stream) {
  std::memcpy(to, from, bytes);
  return on_one_gpu({home_of(to), home_of(from), stream});
}

int cuMemcpy2DAsync_v2(const Copy2d* copy, Handle stream) {
  const auto row_of = [](const Copy2d::Side& side, std::size_t row) {
    return static_cast<std::byte*>(const_cast<void*>(side.address)) + row * side.pitch;
  };
  int status = 0;
  for (std::size_t row = 0; row < copy->rows && status == 0; ++row)
    status = cuMemcpyAsync(row_of(copy->destination, row), row_of(copy->source, row), copy->row_bytes, stream);
  return status;
}

int nvrtcGetNumSupportedArchs(int* count) { return answer(count, 3); }
int nvrtcGetSupportedArchs(int* known) { return answer(known, 75) + answer(known + 1, 80) + answer(known + 2, 90); }

int nvrtcCompileProgram(void*, int, const char* const* options) {
  return answer(&mock.compiled_for, static_cast<int>(std::strtol(std::strchr(options[0], '_') + 1, nullptr, 10)));
}

#define SUCCEEDS(name) \
  int name() {         \
    ++mock.calls;      \
    return 0;          \
  }
// clang-format off
SUCCEEDS(cuCtxSynchronize) SUCCEEDS(cuDeviceGetName) SUCCEEDS(cuEventDestroy_v2)
SUCCEEDS(cuEventQuery) SUCCEEDS(cuEventSynchronize) SUCCEEDS(cuGraphRetainUserObject)
SUCCEEDS(cuLaunchCooperativeKernel) SUCCEEDS(cuMemFreeHost) SUCCEEDS(cuMemGetInfo_v2) SUCCEEDS(cuMemPoolGetAttribute)
SUCCEEDS(cuMemPoolSetAttribute) SUCCEEDS(cuMemPoolTrimTo) SUCCEEDS(cuMemsetD2D8Async) SUCCEEDS(cuStreamAddCallback)
SUCCEEDS(cuStreamDestroy_v2) SUCCEEDS(cuStreamGetCaptureInfo_v2) SUCCEEDS(cuStreamIsCapturing) SUCCEEDS(cuStreamQuery)
SUCCEEDS(cuStreamSynchronize) SUCCEEDS(cuStreamWaitValue32_v2) SUCCEEDS(cuThreadExchangeStreamCaptureMode)
SUCCEEDS(cuUserObjectCreate) SUCCEEDS(nvrtcCreateProgram) SUCCEEDS(nvrtcDestroyProgram) SUCCEEDS(nvrtcGetCUBIN)
SUCCEEDS(nvrtcGetCUBINSize) SUCCEEDS(nvrtcGetErrorString) SUCCEEDS(nvrtcGetProgramLog) SUCCEEDS(nvrtcGetProgramLogSize)
// clang-format on
#endif
}
