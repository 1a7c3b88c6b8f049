// NVIDIA's libraries, missing, old or failing.
#include "mocks.hpp"

namespace onepass::test {
namespace {
namespace fs = std::filesystem;
using testing::HasSubstr;

bool machine_has(const char* library) {
  return status_of(start_child([&] { _exit(dlopen(library, RTLD_NOW) != nullptr ? 0 : 1); })) == 0;
}

void expect_working_cpu() {
  const Stream cpu(Device::cpu());
  EXPECT_EQ(download(run(cpu, std::array{on_zeros("add value=2 | sum", cpu)})[0], cpu).at(0, 0), 2 * 64 * 64);
}

/// The CPU is never taken in its place without a word.
void expect_unusable_gpu(const std::string& reason) {
  EXPECT_THAT([] { Stream(); }, fails_with(reason));
  EXPECT_THAT(devices().at(1).problem, HasSubstr(reason));
  expect_working_cpu();
}

TEST(Driver, WithoutAGpuTheCpuIsTaken) {
  for (const char* age : {"current", "old"}) {
    in_child([&] {
      install(age, "libcuda.so.1") = {.init_status = 100, .version = 11040};
      EXPECT_EQ(Stream().device(), Device::cpu());
      EXPECT_THAT([] { Stream{Device::cuda()}; }, fails_with("shows no GPU"));
    });
  }
}

TEST(Driver, AMissingOneIsNamed) {
  if (machine_has("libcuda.so.1")) GTEST_SKIP() << "this machine has a driver";
  in_child([] {
    EXPECT_EQ(Stream().device(), Device::cpu());
    EXPECT_THAT([] { Stream{Device::cuda()}; }, fails_with("no NVIDIA driver is installed"));
  });
}

TEST(Driver, AnOldOrBrokenOneIsNamed) {
  in_child([] {
    install("old", "libcuda.so.1").version = 11040;
    expect_unusable_gpu("supports CUDA 11.4, and onepass needs 12 or newer");
  });
  in_child([] {
    install_gpu().init_status = 803;
    expect_unusable_gpu("failed to start: the mock's reason (error 803)");
  });
  in_child([] {
    install_gpu().architecture = 61;
    expect_unusable_gpu("is sm_61, and onepass needs sm_75");
  });
}

TEST(Driver, AForkedChildNeverCallsIt) {
  in_child([] {
    const MockNvidia& driver = install_gpu();
    std::optional<Stream> stream(Device::cuda());
    AnyExpr expr = on_zeros("square", *stream);
    Array result = run(*stream, std::array{expr})[0];
    std::optional<Event> event = stream->record();
    in_child([&] {
      const int calls = driver.calls;
      expect_unusable_gpu("forked process");
      EXPECT_THAT([&] { run_into(*stream, std::array{result}, std::array{expr}); }, fails_with("forked process"));
      EXPECT_THAT([&] { download(result, *stream); }, fails_with("forked process"));
      EXPECT_THAT([&] { event->wait(); }, fails_with("forked process"));
      EXPECT_THAT([&] { stream->done(); }, fails_with("forked process"));
      expr = {};
      result = {};
      event.reset();
      stream.reset();
      EXPECT_EQ(driver.calls, calls);
    });
    stream->wait();
  });
}

TEST(Driver, EachFailedAllocationIsAnErrorAndLeaksNothing) {
  in_child([] {
    MockNvidia& driver = install_gpu();
    const Stream stream(Device::cuda());
    const auto work = [&] {
      download(run(stream, std::array{on_zeros("box size=31 | convert type=u8 | label | sum", stream)})[0], stream);
    };
    work();
    Device::cuda().trim();
    const int kept = driver.device_blocks;
    driver.allocations_until_failure = -1;
    work();
    const int allocations = -1 - driver.allocations_until_failure;
    EXPECT_GE(allocations, 5);
    for (int point = 0; point < allocations; ++point) {
      Device::cuda().trim();
      driver.allocations_until_failure = point;
      EXPECT_THAT(work, fails_with("is out of memory")) << point;
      stream.wait();
      EXPECT_EQ(driver.device_blocks, kept) << point;
      driver.allocations_until_failure = -1;
      work();
    }
  });
}

TEST(Driver, ADroppedBlockServesItsOwnStreamAndIsNeverLost) {
  in_child([] {
    MockNvidia& driver = install_gpu();
    const Stream stream;
    const Stream other;
    const auto address_on = [](const Stream& user, i64 bytes) { return Vector<u8>(bytes, user).array().data(); };
    const void* first = address_on(stream, 1000);
    EXPECT_NE(address_on(other, 1000), first);
    EXPECT_EQ(address_on(stream, 1000), first);
    EXPECT_EQ(driver.device_blocks, 2);
    stream.wait();
    EXPECT_EQ(driver.device_blocks, 1);

    driver.max_device_blocks = 1;
    address_on(stream, 2000);
    driver.max_device_blocks = -1;
    for (int k = 1; k < 100; ++k) address_on(Stream(), i64{64} * k);
    EXPECT_LE(driver.device_blocks, 16);
    Device::cuda().wait();
    address_on(stream, 33 << 20);
    EXPECT_EQ(driver.device_blocks, 0);
    Device::cuda().set_pool_cap(0);
    address_on(stream, 1000);
    EXPECT_EQ(driver.device_blocks, 0);
  });
}

TEST(Driver, AStandInGetsTheScratchThatItsStridesNeed) {
  in_child([] {
    const MockNvidia& driver = install_gpu();
    const Stream stream;
    const Image<u8> dense({1, 200}, stream);
    const Image<u8> pitched(dense.size(), stream, Memory::pitched);
    const auto bare = prepare(stream, {.own_scratch = false}, dense | sum());
    ASSERT_EQ(bare.scratch_bytes(), 0);
    const int blocks = driver.device_blocks;
    bare(stream, pitched);
    EXPECT_EQ(driver.device_blocks, blocks + 1);
  });
}

TEST(Nvrtc, AMissingOrDamagedOneIsNamed) {
  if (machine_has("libnvrtc.so.12")) GTEST_SKIP() << "this machine has NVRTC 12";
  const TemporaryFolder home;
  in_child([&] {
    install("current", "libcuda.so.1");
    expect_unusable_gpu("was not found (libnvrtc.so.12); install");
    fs::create_directory(home / "lib64");
    write_text(home / "lib64/libnvrtc.so.12", "half a download");
    setenv("CUDA_HOME", (home / "").c_str(), 1);
    expect_unusable_gpu("lib64/libnvrtc.so.12: file too short");
  });
}

TEST(Nvrtc, AnOldOneIsNamed) {
  in_child([] {
    install("current", "libcuda.so.1");
    install("old", "libnvrtc.so.12");
    expect_unusable_gpu("old/lib/libnvrtc.so.12 is too old");
  });
  in_child([] {
    install_gpu().architecture = 120;
    expect_unusable_gpu("is too old for a GPU of sm_120");
  });
}

TEST(Nvrtc, ANewerGpuOfAKnownFamilyGetsThatFamilysCode) {
  in_child([] {
    install_gpu().architecture = 89;
    const Stream stream;
    run(stream, std::array{on_zeros("square", stream)});
    EXPECT_EQ(install("current", "libnvrtc.so.12").compiled_for, 80);
  });
}

TEST(Nvrtc, ItsBuiltInsAreLoadedFromBesideIt) {
  if (machine_has("libnvrtc.so.12")) GTEST_SKIP() << "this machine has NVRTC 12";
  const TemporaryFolder home;
  const std::string builtins = home / "lib/libnvrtc-builtins.so.12.4";
  fs::create_directory(home / "lib");
  fs::copy_file(mocks() / "current/lib/libnvrtc.so.12", home / "lib/libnvrtc.so.12");
  fs::copy_file(mocks() / "old/lib/libcublas.so.12", builtins);
  in_child([&] {
    install("current", "libcuda.so.1");
    setenv("CUDA_HOME", (home / "").c_str(), 1);
    EXPECT_EQ(Stream().device(), Device::cuda());
    EXPECT_NE(dlopen(builtins.c_str(), RTLD_NOW | RTLD_NOLOAD), nullptr);
  });
}

TEST(Cublas, OnlyAProductNeedsIt) {
  if (machine_has("libcublas.so.12")) GTEST_SKIP() << "this machine has cuBLAS 12";
  in_child([] {
    install_gpu();
    const Stream stream;
    const auto multiply = [&] { run(stream, std::array{on_zeros("matmul by=@zeros", stream)}); };
    EXPECT_THAT(multiply, fails_with("cuBLAS, which multiplies matrices on a GPU, was not found; install"));
    install("old", "libcublas.so.12");
    EXPECT_THAT(multiply, fails_with("libcublas.so.12 is too old"));
    run(stream, std::array{on_zeros("square", stream)});
    stream.wait();
  });
}

}  // namespace
}  // namespace onepass::test
