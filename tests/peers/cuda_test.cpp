// onepass beside the caller's own CUDA code, and its declarations beside CUDA's headers.
#include <cuda.h>
#include <cuda_runtime_api.h>

#include "../support.hpp"
#include "cuda/driver.hpp"

namespace onepass::test {
namespace {
using testing::Each;

static_assert(sizeof(cuda::PoolProperties) == sizeof(CUmemPoolProps));
static_assert(offsetof(cuda::PoolProperties, location_id) == offsetof(CUmemPoolProps, location.id));
static_assert(cuda::PoolProperties().allocation_type == CU_MEM_ALLOCATION_TYPE_PINNED);
static_assert(cuda::PoolProperties().location_type == CU_MEM_LOCATION_TYPE_DEVICE);
static_assert(sizeof(cuda::Copy2d) == sizeof(CUDA_MEMCPY2D));
static_assert(offsetof(cuda::Copy2d, source.device) == offsetof(CUDA_MEMCPY2D, srcDevice));
static_assert(offsetof(cuda::Copy2d, destination.pitch) == offsetof(CUDA_MEMCPY2D, dstPitch));
static_assert(cuda::pool_release_threshold == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD);
static_assert(cuda::out_of_memory == CUDA_ERROR_OUT_OF_MEMORY && cuda::no_device == CUDA_ERROR_NO_DEVICE);
static_assert(cuda::stub_library == CUDA_ERROR_STUB_LIBRARY && cuda::not_ready == CUDA_ERROR_NOT_READY);
static_assert(cuda::stream_non_blocking == CU_STREAM_NON_BLOCKING &&
              cuda::event_disable_timing == CU_EVENT_DISABLE_TIMING);
static_assert(+cuda::multiprocessor_count == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
static_assert(+cuda::capability_major == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
static_assert(+cuda::capability_minor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);

class Cuda : public OnDevice {
 protected:
  cudaStream_t native() const { return static_cast<cudaStream_t>(stream().native_handle()); }
};
INSTANTIATE_ON_GPU(Cuda);

TEST_P(Cuda, TheCallersPitchedMemoryIsUsedInPlace) {
  void* memory = nullptr;
  std::size_t pitch = 0;
  ASSERT_EQ(cudaMallocPitch(&memory, &pitch, 99, 20), cudaSuccess);
  cudaMemset2DAsync(memory, pitch, 5, 99, 20, native());
  const auto image =
      Image<u8, Rgb>::borrow(static_cast<u8*>(memory), {33, 20}, static_cast<i64>(pitch), Device::cuda());
  run_into(stream(), image, image * 3);
  EXPECT_THAT(image.to_host(stream()), Each(15));
  cudaFree(memory);
}

TEST_P(Cuda, AGraphReplaySeesTheCurrentConstants) {
  const Image<u8> image({900, 700}, stream());
  const Constant<u8> offset({1}, stream());
  const auto total = prepare(stream(), (image + offset) | box(17) | sharpen() | sum());
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(native(), cudaStreamCaptureModeGlobal), cudaSuccess);
  total(stream());
  ASSERT_EQ(cudaStreamEndCapture(native(), &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiate(&replay, graph, 0), cudaSuccess);
  for (const int value : {2, 3}) {
    run_into(stream(), offset, offset + 1);
    cudaGraphLaunch(replay, native());
    EXPECT_THAT(total.result().to_host(stream()), Each(900 * 700 * value));
  }
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
}

}  // namespace
}  // namespace onepass::test
