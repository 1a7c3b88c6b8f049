// Calling NPP on onepass's streams and arrays. The tests share this.
#pragma once

#include <npp.h>

#include <onepass/array.hpp>
#include <onepass/error.hpp>

namespace onepass::bench {

inline NppStreamContext npp_context(const Stream& stream) {
  cudaDeviceProp gpu{};
  cudaSetDevice(stream.device().index);
  cudaGetDeviceProperties(&gpu, stream.device().index);
  NppStreamContext context{};
  context.hStream = stream.native_handle();
  context.nCudaDeviceId = stream.device().index;
  context.nMultiProcessorCount = gpu.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = gpu.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = gpu.maxThreadsPerBlock;
  context.nSharedMemPerBlock = gpu.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = gpu.major;
  context.nCudaDevAttrComputeCapabilityMinor = gpu.minor;
  context.nStreamFlags = cudaStreamNonBlocking;
  return context;
}

inline void check_npp(NppStatus status) {
  if (status < 0) throw Error("NPP failed with status " + std::to_string(status));
}

inline NppiSize npp_size(Size size) { return {static_cast<int>(size.width), static_cast<int>(size.height)}; }
inline NppiRect npp_rect(NppiSize size) { return {0, 0, size.width, size.height}; }

}  // namespace onepass::bench
