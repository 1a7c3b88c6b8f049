// Each allocation on the host fails in turn, on whichever thread makes it.
#include <malloc.h>

#include <atomic>
#include <onepass/list.hpp>

#include "support.hpp"

namespace {
std::atomic<long> until_failure = -1;
bool fails() { return until_failure >= 0 && until_failure.fetch_sub(1) == 0; }
}  // namespace

void* operator new(std::size_t bytes) {
  void* memory = fails() ? nullptr : std::malloc(bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
extern "C" void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return fails() ? nullptr : memalign(alignment, size);
}

namespace onepass::test {
namespace {

class OutOfMemory : public testing::Test {
 protected:
  using Work = std::function<Array(const Stream&, const Array& input)>;

  static Work running(const std::string& steps) {
    return [steps](const Stream& stream, const Array& input) {
      return run(stream, std::array{AnyExpr(input) | parse(steps, [&](const std::string&) { return input; })}).back();
    };
  }

  /// Returns whether the failure was reached.
  bool fail_at(long point, const Work& work, std::vector<Host>& results) const {
    const Stream stream(Device::cpu());
    const Array input = upload(picture, stream);
    Device::cpu().trim();
    Array result;
    until_failure = point;
    try {
      const Array made = work(stream, input);
      stream.wait();
      result = made;
    } catch (const std::bad_alloc&) {
      EXPECT_LT(until_failure.exchange(-1), 0);
    } catch (const Error& error) {
      EXPECT_LT(until_failure.exchange(-1), 0);
      EXPECT_THAT(error.what(), testing::HasSubstr("out of memory"));
    }
    const bool reached = until_failure.exchange(-1) < 0;
    const Stream other(Device::cpu());
    if (result) results.push_back(download(result, other));
    EXPECT_TRUE(same(download(input, other), picture)) << point;
    Device::cpu().wait();
    return reached;
  }

  /// The first round fails while the plan is being made, which caches it for the second.
  void sweep(const Work& work) const {
    std::vector<Host> results;
    for (int round = 0; round < 2; ++round) {
      long point = 0;
      while (fail_at(point, work, results) && !HasFailure()) ++point;
      EXPECT_GT(point, 10);
    }
    const Stream stream(Device::cpu());
    const Host expected = download(work(stream, upload(picture, stream)), stream);
    for (const Host& result : results) EXPECT_TRUE(same(result, expected));
  }

  void SetUp() override {
    // oneTBB cannot recover from a failure while it starts.
    const Stream stream(Device::cpu());
    download(running("square")(stream, Array::zeros(image_shape(Type::u8, 1, {999, 999}), stream)), stream);
  }

  Host picture = random_host(image_shape(Type::u8, 1, {24, 16}));
};

TEST_F(OutOfMemory, InEachSkeleton) {
  for (const char* steps : {"add value=[3] | formula expression=\"a * b\" b=@input | mean_stddev",
                            "resize width=9 height=40 interpolation=lanczos | filter kernel=[[1,2],[3,4]]",
                            "box size=31 | running_sum | histogram bins=4 low=0 high=999",
                            "binarize value=99 | label | region_properties capacity=99"}) {
    SCOPED_TRACE(steps);
    sweep(running(steps));
  }
}

TEST_F(OutOfMemory, InPlaceAcrossStreamsAndInLists) {
  sweep([](const Stream& stream, const Array& input) {
    const Stream second(Device::cpu());
    const AnyChain turn = parse("flip");
    Array copy = run_list(second, std::array{AnyExpr(input), AnyExpr(input) | turn})[1];
    AnyPrepared(stream, std::array{AnyExpr(copy) | turn}, std::array{copy}, {})(stream);
    stream.done().get();
    return copy;
  });
}

TEST_F(OutOfMemory, BorrowedMemoryOutlivesItsWork) {
  sweep([](const Stream& stream, const Array& input) {
    const Array owner = running("add value=1")(stream, input);
    stream.wait();
    const Array borrowed = Array::borrow(owner.shape(), owner.strides(), owner.data(), Device::cpu(), [owner] {});
    return running("transpose")(stream, borrowed);
  });
}

TEST_F(OutOfMemory, InEachFileFormat) {
  const TemporaryFolder folder;
  for (const char* name : {"a.npy", "a.png", "a.jpg", "a.tiff"}) {
    SCOPED_TRACE(name);
    sweep([path = folder / name](const Stream& stream, const Array& input) {
      write_array(path, input, stream);
      return read_array(path, stream);
    });
  }
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / ""), {}), 4);
}

}  // namespace
}  // namespace onepass::test
