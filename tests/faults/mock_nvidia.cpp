// Stands in for the NVIDIA driver, NVRTC or cuBLAS. It runs no kernel, and with OLD it lacks most calls.
#include "mock_nvidia.hpp"

#include <cstdlib>
#include <cstring>

extern "C" {
MockNvidia mock;
}

namespace {

int answer(int* to, int value) {
  ++mock.calls;
  *to = value;
  return 0;
}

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

int cuDeviceGetCount(int* count) { return answer(count, 1); }

int cuDeviceGetAttribute(int* value, int which, int) {
  return answer(value, which == 75 ? mock.architecture / 10 : which == 76 ? mock.architecture % 10 : 8);
}

int cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks) { return answer(blocks, 4); }

int cuMemHostAlloc(void** memory, std::size_t bytes) {
  if (mock.allocations_until_failure-- == 0) return 2;
  *memory = std::aligned_alloc(256, (bytes + 255) / 256 * 256);
  return 0;
}

int cuMemAllocFromPoolAsync(void** memory, std::size_t bytes) {
  const int status = cuMemHostAlloc(memory, bytes);
  mock.device_blocks += status == 0 ? 1 : 0;
  return status;
}

int cuMemFreeAsync(void* memory) {
  --mock.device_blocks;
  std::free(memory);
  return 0;
}

int cuStreamCreate(void** stream) {
  *stream = &mock;
  return 0;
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
SUCCEEDS(cuCtxGetCurrent) SUCCEEDS(cuCtxPopCurrent_v2) SUCCEEDS(cuCtxPushCurrent_v2) SUCCEEDS(cuCtxSynchronize)
SUCCEEDS(cuDeviceGet) SUCCEEDS(cuDeviceGetName) SUCCEEDS(cuDevicePrimaryCtxRetain) SUCCEEDS(cuDeviceTotalMem_v2)
SUCCEEDS(cuEventCreate) SUCCEEDS(cuEventDestroy_v2) SUCCEEDS(cuEventQuery) SUCCEEDS(cuEventRecord)
SUCCEEDS(cuEventSynchronize) SUCCEEDS(cuGraphRetainUserObject) SUCCEEDS(cuLaunchCooperativeKernel)
SUCCEEDS(cuLaunchKernel) SUCCEEDS(cuMemFreeHost) SUCCEEDS(cuMemGetInfo_v2) SUCCEEDS(cuMemPoolCreate)
SUCCEEDS(cuMemPoolGetAttribute) SUCCEEDS(cuMemPoolSetAttribute) SUCCEEDS(cuMemPoolTrimTo) SUCCEEDS(cuMemcpy2DAsync_v2)
SUCCEEDS(cuMemcpyAsync) SUCCEEDS(cuMemsetD2D8Async) SUCCEEDS(cuMemsetD8Async) SUCCEEDS(cuModuleGetFunction)
SUCCEEDS(cuModuleLoadData) SUCCEEDS(cuStreamAddCallback) SUCCEEDS(cuStreamDestroy_v2)
SUCCEEDS(cuStreamGetCaptureInfo_v2) SUCCEEDS(cuStreamGetCtx) SUCCEEDS(cuStreamIsCapturing) SUCCEEDS(cuStreamQuery)
SUCCEEDS(cuStreamSynchronize) SUCCEEDS(cuStreamWaitEvent) SUCCEEDS(cuStreamWaitValue32_v2)
SUCCEEDS(cuThreadExchangeStreamCaptureMode) SUCCEEDS(cuUserObjectCreate)
SUCCEEDS(nvrtcCreateProgram) SUCCEEDS(nvrtcDestroyProgram) SUCCEEDS(nvrtcGetCUBIN) SUCCEEDS(nvrtcGetCUBINSize)
SUCCEEDS(nvrtcGetErrorString) SUCCEEDS(nvrtcGetProgramLog) SUCCEEDS(nvrtcGetProgramLogSize)
// clang-format on
#endif
}
