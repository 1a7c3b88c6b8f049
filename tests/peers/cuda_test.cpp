// onepass beside the caller's own CUDA code, and its declarations beside CUDA's headers.
#include <cuda.h>
#include <cuda_runtime_api.h>

#include <thread>

#include "../gate.hpp"
#include "cuda/driver.hpp"

namespace onepass::test {
namespace {
using testing::Each;

static_assert(sizeof(cuda::PoolProperties) == sizeof(CUmemPoolProps));
static_assert(offsetof(cuda::PoolProperties, location_id) == offsetof(CUmemPoolProps, location.id));
static_assert(cuda::PoolProperties().allocation_type == CU_MEM_ALLOCATION_TYPE_PINNED);
static_assert(cuda::PoolProperties().location_type == CU_MEM_LOCATION_TYPE_DEVICE);
static_assert(sizeof(cuda::Copy2d) == sizeof(CUDA_MEMCPY2D));
static_assert(offsetof(cuda::Copy2d, source.address) == offsetof(CUDA_MEMCPY2D, srcDevice));
static_assert(offsetof(cuda::Copy2d, destination.pitch) == offsetof(CUDA_MEMCPY2D, dstPitch));
static_assert(cuda::Copy2d::Side().memory_type == CU_MEMORYTYPE_UNIFIED);
static_assert(cuda::relaxed_capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED);
static_assert(+cuda::pool_release_threshold == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD);
static_assert(+cuda::pool_reserved_bytes == CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT);
static_assert(+cuda::pool_used_bytes == CU_MEMPOOL_ATTR_USED_MEM_CURRENT);
static_assert(cuda::out_of_memory == CUDA_ERROR_OUT_OF_MEMORY && cuda::no_device == CUDA_ERROR_NO_DEVICE);
static_assert(cuda::stub_library == CUDA_ERROR_STUB_LIBRARY && cuda::not_ready == CUDA_ERROR_NOT_READY);
static_assert(cuda::stream_non_blocking == CU_STREAM_NON_BLOCKING &&
              cuda::event_disable_timing == CU_EVENT_DISABLE_TIMING);
static_assert(+cuda::multiprocessor_count == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
static_assert(+cuda::capability_major == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
static_assert(+cuda::capability_minor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);

class Cuda : public OnDevice {
 protected:
  cudaStream_t native() const { return stream().native_handle(); }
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

TEST_P(Cuda, AGraphOnTheCallersStreamSeesCurrentConstantsAndKeepsItsMemory) {
  cudaStream_t theirs = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&theirs, cudaStreamNonBlocking), cudaSuccess);
  const Stream wrapped = Stream::wrap(theirs);
  const Constant<u8> offset({1}, stream());
  std::optional unrelated = Vector<u8>(100, wrapped);
  std::optional total = prepare(stream(), (Image<u8>({900, 700}, stream()) + offset) | box(17) | sharpen() | sum());
  const Constant<i64> result = total->result();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(theirs, cudaStreamCaptureModeGlobal), cudaSuccess);
  (*total)(wrapped);
  EXPECT_THAT([&] { run(wrapped, offset + 1); }, fails_with("prepare the pipeline first"));
  EXPECT_THAT(unrelated->to_host(stream()), Each(0));
  unrelated.reset();
  ASSERT_EQ(cudaStreamEndCapture(theirs, &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiate(&replay, graph, 0), cudaSuccess);
  cudaGraphDestroy(graph);
  total.reset();
  const Image<u8> bystander({900, 700}, stream());
  fill(stream(), bystander, 99);
  for (const int value : {2, 3}) {
    run_into(wrapped, offset, offset + 1);
    cudaGraphLaunch(replay, theirs);
    EXPECT_THAT(result.to_host(wrapped), Each(900 * 700 * value));
  }
  EXPECT_THAT(bystander.to_host(stream()), Each(99));
  cudaGraphExecDestroy(replay);
  cudaStreamDestroy(theirs);
}

TEST_P(Cuda, AGraphHoldsAListOfOpaqueSteps) {
  cudaStream_t theirs = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&theirs, cudaStreamNonBlocking), cudaSuccess);
  const Stream wrapped = Stream::wrap(theirs);
  ImageList<u8> images;
  for (int k = 0; k < 11; ++k) images.emplace_back(Size{300 + k, 200}, wrapped);
  const auto totals = prepare(wrapped, images | label() | sum());
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(theirs, cudaStreamCaptureModeGlobal), cudaSuccess);
  const auto& sums = totals(wrapped);
  ASSERT_EQ(cudaStreamEndCapture(theirs, &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiate(&replay, graph, 0), cudaSuccess);
  for (const int value : {1, 0}) {
    for (const Image<u8>& image : images) fill(wrapped, image, value);
    if (value == 1) {
      cudaGraphLaunch(replay, theirs);
    } else {
      totals(wrapped);
    }
    for (int k = 0; k < 11; ++k) EXPECT_THAT(sums[k].to_host(wrapped), Each((300 + k) * 200 * value));
  }
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(theirs);
}

TEST_P(Cuda, ArraysOutliveTheCallersStream) {
  cudaStream_t theirs = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&theirs, cudaStreamNonBlocking), cudaSuccess);
  const Stream wrapped = Stream::wrap(theirs);
  const Vector<u8> values(1 << 20, wrapped);
  const Vector<u8> never_read(100, wrapped);
  {
    const Loan loan = values.lend(wrapped, Access::write);
    cudaMemsetAsync(values.data(), 6, values.length(), theirs);
  }
  cudaStreamDestroy(theirs);
  EXPECT_THAT(values.to_host(stream()), Each(6));
  EXPECT_THAT(run(Stream::wrap(nullptr), values + 1).to_host(stream()), Each(7));
}

TEST_P(Cuda, TheCallersCurrentContextIsLeftAlone) {
  std::thread([] {
    for (const DeviceInfo& info : devices()) {
      const Stream own(info.device);
      EXPECT_THAT(run(own, Vector<u8>(3, own) + 1).to_host(own), Each(1));
    }
    int untouched = 0;
    cuda::Handle current = &untouched;
    cuda::driver().context_current(&current);
    EXPECT_EQ(current, nullptr);
  }).join();
}

// In a process of its own, since the failure ends all use of the GPU there.
TEST_P(Cuda, AFailedKernelReachesEveryWaiter) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto count_told = [&] {
    const Vector<i32> real(64, stream());
    const auto doubled = prepare(stream(), real * 2);
    Gate gate(stream());
    doubled(stream(), Vector<i32>::borrow(real.data() + (i64{1} << 36), 64, Device::cuda()));
    const Event event = stream().record();
    std::future<void> future = stream().done().future();
    const auto values = download(stream(), doubled.result());
    gate.open();
    int told = 0;
    for (const auto& wait :
         std::vector<std::function<void()>>{[&] { future.get(); }, [&] { values.get(); }, [&] { event.wait(); },
                                            [&] { stream().wait(); }, [&] { stream().done().get(); }}) {
      told += testing::Matches(fails_with("illegal"))(wait) ? 1 : 0;
    }
    std::exit(told);
  };
  EXPECT_EXIT(count_told(), testing::ExitedWithCode(5), "");
}

}  // namespace
}  // namespace onepass::test
