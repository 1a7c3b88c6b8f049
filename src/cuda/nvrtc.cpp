#include "cuda/nvrtc.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <atomic>
#include <cstdlib>
#include <memory>

#include "cuda/disk_cache.hpp"
#include "cuda/driver.hpp"

namespace onepass::cuda {
namespace {

std::atomic<std::int64_t> compile_calls = 0;

struct Nvrtc {
  Library library;
  Status (*version)(int*, int*) = library["nvrtcVersion"];
  const char* (*error_string)(Status) = library["nvrtcGetErrorString"];
  Status (*create)(Handle*, const char*, const char*, int, const char* const*,
                   const char* const*) = library["nvrtcCreateProgram"];
  Status (*destroy)(Handle*) = library["nvrtcDestroyProgram"];
  Status (*compile)(Handle, int, const char* const*) = library["nvrtcCompileProgram"];
  Status (*log_size)(Handle, std::size_t*) = library["nvrtcGetProgramLogSize"];
  Status (*log)(Handle, char*) = library["nvrtcGetProgramLog"];
  Status (*cubin_size)(Handle, std::size_t*) = library["nvrtcGetCUBINSize"];
  Status (*cubin)(Handle, void*) = library["nvrtcGetCUBIN"];
};

/// A driver loads machine code from its own major version or an older one.
int newest_usable_major() {
  int version = 13000;
  try {
    driver().version(&version);
  } catch (const Error&) {
    // Compiling ahead of time works without a driver.
  }
  return version / 1000;
}

Nvrtc load() {
  constexpr int oldest_major = 12;
  const int newest = newest_usable_major();
  if (newest < oldest_major)
    fail("the NVIDIA driver supports CUDA {}, and onepass needs {} or newer", newest, oldest_major);
  const char* home = std::getenv("CUDA_HOME");
  std::vector<std::string> names;
  for (int major = newest; major >= oldest_major; --major) {
    names.push_back(fmt::format("libnvrtc.so.{}", major));
    names.push_back(fmt::format("{}/lib64/libnvrtc.so.{}", home != nullptr ? home : "/usr/local/cuda", major));
  }
  Library library(names);
  if (!library) {
    fail(
        "NVRTC, which compiles the GPU kernels, was not found (libnvrtc.so.{0}); install NVIDIA's cuda-nvrtc-{0}-0 "
        "package or conda-forge's cuda-nvrtc, and set CUDA_HOME or LD_LIBRARY_PATH if it is in an unusual place",
        newest);
  }
  return {std::move(library)};
}

const Nvrtc& nvrtc() {
  static const Nvrtc& api = *new Nvrtc(load());
  return api;
}

std::vector<std::byte> run_compiler(const std::string& source, const std::vector<const char*>& options) {
  const Nvrtc& api = nvrtc();
  Handle program = nullptr;
  const auto check_compiler = [&](Status status) {
    if (status == success) return;
    std::size_t size = 0;
    if (program != nullptr) api.log_size(program, &size);
    std::string log(size + 1, '\0');
    if (size != 0) api.log(program, log.data());
    fail("NVRTC failed to compile a kernel: {}: {}", api.error_string(status), log.c_str());
  };
  check_compiler(api.create(&program, source.c_str(), "onepass.cu", 0, nullptr, nullptr));
  const std::unique_ptr<Handle, Status (*)(Handle*)> owner(&program, api.destroy);
  check_compiler(api.compile(program, static_cast<int>(options.size()), options.data()));
  std::size_t size = 0;
  check_compiler(api.cubin_size(program, &size));
  std::vector<std::byte> cubin(size);
  check_compiler(api.cubin(program, cubin.data()));
  return cubin;
}

}  // namespace

void require_compiler() { nvrtc(); }
std::int64_t kernels_compiled() { return compile_calls; }

std::vector<std::byte> compile(const std::string& source, int architecture) {
  ++compile_calls;
  const std::string target = fmt::format("--gpu-architecture=sm_{}", architecture);
  // Contracting a multiply and an add would make results depend on what was fused.
  const std::vector<const char*> options{target.c_str(), "--std=c++17", "--fmad=false", "--device-int128",
                                         "--device-as-default-execution-space"};
  int major = 0;
  int minor = 0;
  nvrtc().version(&major, &minor);
  const std::string key = fmt::format("{}.{} {}\n{}", major, minor, fmt::join(options, " "), source);
  const DiskCache cache = DiskCache::from_environment();
  if (auto cubin = cache.find(key)) return std::move(*cubin);
  std::vector<std::byte> cubin = run_compiler(source, options);
  cache.store(key, cubin);
  return cubin;
}

}  // namespace onepass::cuda
