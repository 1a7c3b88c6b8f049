#include "cuda/disk_cache.hpp"
#include "cuda/nvrtc.hpp"
#include "cuda/source.hpp"
#include "support.hpp"

namespace onepass::test {
namespace {
namespace fs = std::filesystem;

plan::Plan plan_for(const Shape& shape, const std::string& steps) {
  const Stream stream(Device::cpu());
  return plan::make_plan(graph::Graph(std::array{AnyExpr(Array::zeros(shape, stream)) | parse(steps)}), true);
}

TEST(KernelSource, HoldsNoSizesOrNumbers) {
  const auto source = [](Size size, int n) {
    const plan::Plan plan = plan_for(
        image_shape(Type::u8, 3, size),
        fmt::format(
            "letterbox width={0} height=9{0} value={0} | multiply value={0} scale={0} | gaussian sigma={0} size=5", n));
    return cuda::write_source(plan.kernels.at(0), cuda::choose_tiling(plan.kernels.at(0)), {});
  };
  EXPECT_EQ(source({64, 48}, 2), source({333, 7}, 19));
  EXPECT_THAT(source({64, 48}, 2), testing::Not(testing::HasSubstr("#include")));
}

TEST(KernelSource, EveryVariantOfEverySkeletonCompiles) {
  if (!has_nvrtc()) GTEST_SKIP() << "NVRTC is not installed";
  for (const char* steps :
       {"divide value=3", "sharpen | sum", "gaussian sigma=6 | histogram bins=4 low=0 high=9",
        "resize width=5 height=5 interpolation=cubic", "bilateral size=9 sigma_value=9 sigma_space=2 | min_index"}) {
    const plan::Kernel kernel = plan_for(image_shape(Type::u8, 3, {8, 8}), steps).kernels.at(0);
    std::vector<cuda::Variant> variants{{},
                                        {.aligned_loads = false},
                                        {.aligned_stores = false, .huge = true},
                                        {.aligned_loads = false, .aligned_stores = false, .strided = true},
                                        {.aligned_loads = false, .aligned_stores = false, .listed = true}};
    if (kernel.skeleton == plan::Skeleton::resample) variants[0].taps = variants.back().taps = 4;
    if (kernel.ignores_rows) variants.push_back({.one_row = true});
    for (const cuda::Variant variant : variants) {
      const std::string source = cuda::write_source(kernel, cuda::choose_tiling(kernel), variant);
      for (const int architecture : {75, 90}) EXPECT_FALSE(cuda::compile(source, architecture).empty());
    }
  }
}

// With an initialiser for each value, NVRTC would never finish these.
TEST(KernelSource, DeepFormulasCompile) {
  if (!has_nvrtc()) GTEST_SKIP() << "NVRTC is not installed";
  for (const auto& [type, steps] :
       {std::pair{Type::u16, "equalize"}, {Type::i64, "gamma curve=srgb | gamma curve=srgb"}}) {
    const plan::Plan plan = plan_for(image_shape(type, 2, {8, 8}), steps);
    for (const plan::Kernel& kernel : plan.kernels) {
      if (kernel.skeleton == plan::Skeleton::opaque) continue;
      EXPECT_FALSE(cuda::compile(cuda::write_source(kernel, cuda::choose_tiling(kernel), {}), 90).empty());
    }
  }
}

class DiskCache : public testing::Test {
 protected:
  TemporaryFolder folder;
  fs::path path = folder / "cache";
  std::vector<std::byte> value = std::vector(100, std::byte{7});
};

TEST_F(DiskCache, ADamagedEntryIsAMiss) {
  const cuda::DiskCache cache(path, 1000);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_all);
  cache.store("key", value);
  EXPECT_EQ(cache.find("key"), value);
  EXPECT_FALSE(cache.find("other key"));
  const std::string entry = fs::directory_iterator(path)->path();
  for (const std::string& damaged :
       {read_text(entry).replace(5, 1, "x"), read_text(entry).substr(0, 50), std::string()}) {
    write_text(entry, damaged);
    EXPECT_FALSE(cache.find("key"));
  }
}

TEST_F(DiskCache, TheOldestEntriesMakeRoomAndOtherFilesStay) {
  const cuda::DiskCache cache(path, 250);
  write_text(path / "notes.txt", std::string(999, 'x'));
  for (const char* key : {"a", "b", "c"}) {
    for (const auto& entry : fs::directory_iterator(path))
      fs::last_write_time(entry, entry.last_write_time() - std::chrono::hours(1));
    cache.store(key, value);
  }
  EXPECT_FALSE(cache.find("a"));
  EXPECT_TRUE(cache.find("b") && cache.find("c"));
  EXPECT_TRUE(fs::exists(path / "notes.txt"));
}

TEST_F(DiskCache, AFolderThatOthersCanWriteToIsNotUsed) {
  cuda::DiskCache(path, 1000).store("key", value);
  fs::permissions(path, fs::perms::all);
  EXPECT_FALSE(cuda::DiskCache(path, 1000).find("key"));
}

}  // namespace
}  // namespace onepass::test
