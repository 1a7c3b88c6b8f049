// The few CUDA driver calls that onepass makes, declared here so that it needs no CUDA header.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/library.hpp"

namespace onepass::cuda {

using Status = int;
using Handle = void*;

inline constexpr Status success = 0;
inline constexpr Status out_of_memory = 2;
inline constexpr Status stub_library = 34;
inline constexpr Status no_device = 100;
inline constexpr Status not_ready = 600;

enum Attribute : int { multiprocessor_count = 16, capability_major = 75, capability_minor = 76 };
inline constexpr unsigned stream_non_blocking = 1;
inline constexpr unsigned event_disable_timing = 2;
inline constexpr int relaxed_capture_mode = 2;
enum PoolAttribute : int { pool_release_threshold = 4, pool_reserved_bytes = 5, pool_used_bytes = 7 };

struct PoolProperties {
  int allocation_type = 1;  // pinned
  int handle_types = 0;
  int location_type = 1;  // a device
  int location_id = 0;
  std::array<std::uint64_t, 9> reserved{};
};

struct Copy2d {
  struct Side {
    std::size_t x = 0;
    std::size_t y = 0;
    int memory_type = 4;  // unified: the address says where it is
    const void* host = nullptr;
    const void* address = nullptr;
    Handle array = nullptr;
    std::size_t pitch = 0;
  };
  Side source;
  Side destination;
  std::size_t row_bytes = 0;
  std::size_t rows = 0;
};

struct Driver {
  Library library;
  Status (*version)(int*) = library["cuDriverGetVersion"];
  Status (*error_string)(Status, const char**) = library["cuGetErrorString"];
  Status (*device_count)(int*) = library["cuDeviceGetCount"];
  Status (*device_get)(int*, int) = library["cuDeviceGet"];
  Status (*device_name)(char*, int, int) = library["cuDeviceGetName"];
  Status (*device_attribute)(int*, int, int) = library["cuDeviceGetAttribute"];
  Status (*device_memory)(std::size_t*, int) = library["cuDeviceTotalMem_v2"];
  Status (*primary_context_retain)(Handle*, int) = library["cuDevicePrimaryCtxRetain"];
  Status (*context_current)(Handle*) = library["cuCtxGetCurrent"];
  Status (*context_push)(Handle) = library["cuCtxPushCurrent_v2"];
  Status (*context_pop)(Handle*) = library["cuCtxPopCurrent_v2"];
  Status (*context_synchronize)() = library["cuCtxSynchronize"];
  Status (*stream_create)(Handle*, unsigned) = library["cuStreamCreate"];
  Status (*stream_destroy)(Handle) = library["cuStreamDestroy_v2"];
  Status (*stream_synchronize)(Handle) = library["cuStreamSynchronize"];
  Status (*stream_query)(Handle) = library["cuStreamQuery"];
  Status (*stream_is_capturing)(Handle, int*) = library["cuStreamIsCapturing"];
  Status (*stream_wait_event)(Handle, Handle, unsigned) = library["cuStreamWaitEvent"];
  Status (*stream_wait_value)(Handle, const void*, std::uint32_t, unsigned) = library["cuStreamWaitValue32_v2"];
  Status (*stream_add_callback)(Handle, void (*)(Handle, Status, void*), void*,
                                unsigned) = library["cuStreamAddCallback"];
  Status (*stream_context)(Handle, Handle*) = library["cuStreamGetCtx"];
  Status (*stream_capture_info)(Handle, int*, void*, Handle*, void*, void*) = library["cuStreamGetCaptureInfo_v2"];
  Status (*exchange_capture_mode)(int*) = library["cuThreadExchangeStreamCaptureMode"];
  Status (*user_object_create)(Handle*, void*, void (*)(void*), unsigned, unsigned) = library["cuUserObjectCreate"];
  Status (*graph_retain)(Handle, Handle, unsigned, unsigned) = library["cuGraphRetainUserObject"];
  Status (*event_create)(Handle*, unsigned) = library["cuEventCreate"];
  Status (*event_destroy)(Handle) = library["cuEventDestroy_v2"];
  Status (*event_record)(Handle, Handle) = library["cuEventRecord"];
  Status (*event_query)(Handle) = library["cuEventQuery"];
  Status (*event_synchronize)(Handle) = library["cuEventSynchronize"];
  Status (*pool_create)(Handle*, const PoolProperties*) = library["cuMemPoolCreate"];
  Status (*pool_set_attribute)(Handle, int, void*) = library["cuMemPoolSetAttribute"];
  Status (*pool_get_attribute)(Handle, int, void*) = library["cuMemPoolGetAttribute"];
  Status (*pool_trim)(Handle, std::size_t) = library["cuMemPoolTrimTo"];
  Status (*memory_figures)(std::size_t*, std::size_t*) = library["cuMemGetInfo_v2"];
  Status (*allocate)(void**, std::size_t, Handle, Handle) = library["cuMemAllocFromPoolAsync"];
  Status (*release)(void*, Handle) = library["cuMemFreeAsync"];
  Status (*host_allocate)(void**, std::size_t, unsigned) = library["cuMemHostAlloc"];
  Status (*host_free)(void*) = library["cuMemFreeHost"];
  Status (*set)(void*, unsigned char, std::size_t, Handle) = library["cuMemsetD8Async"];
  Status (*set_2d)(void*, std::size_t, unsigned char, std::size_t, std::size_t, Handle) = library["cuMemsetD2D8Async"];
  Status (*copy)(void*, const void*, std::size_t, Handle) = library["cuMemcpyAsync"];
  Status (*copy_2d)(const Copy2d*, Handle) = library["cuMemcpy2DAsync_v2"];
  Status (*module_load)(Handle*, const void*) = library["cuModuleLoadData"];
  Status (*module_function)(Handle*, Handle, const char*) = library["cuModuleGetFunction"];
  Status (*function_attribute)(int*, int, Handle) = library["cuFuncGetAttribute"];
  Status (*resident_blocks)(int*, Handle, int, std::size_t) = library["cuOccupancyMaxActiveBlocksPerMultiprocessor"];
  Status (*launch)(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**,
                   void**) = library["cuLaunchKernel"];
  Status (*launch_cooperative)(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle,
                               void**) = library["cuLaunchCooperativeKernel"];
};

/// The machine has no NVIDIA driver or no GPU, as opposed to one that does not work.
class NoGpu : public Error {
 public:
  using Error::Error;
};

/// Loads and initialises the driver on first use, or throws the reason why it cannot.
const Driver& driver();

/// 12040 for CUDA 12.4.
int driver_version();

/// Throws "CUDA failed to `action`: ..." unless the call succeeded.
void check(Status status, std::string_view action);

}  // namespace onepass::cuda
