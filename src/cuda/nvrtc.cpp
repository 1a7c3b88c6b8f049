#include "cuda/nvrtc.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <memory>

#include "base/toolkit.hpp"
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
  Status (*architecture_count)(int*) = library["nvrtcGetNumSupportedArchs"];
  Status (*architectures)(int*) = library["nvrtcGetSupportedArchs"];

  std::string release = [this] {
    int major = 0;
    int minor = 0;
    version(&major, &minor);
    return fmt::format("{}.{}", major, minor);
  }();
  std::vector<int> targets = [this] {
    int count = 0;
    architecture_count(&count);
    std::vector<int> known(count);
    architectures(known.data());
    return known;
  }();
};

int usable_version() try { return driver_version(); } catch (const Error&) {
  return 13000;  // compiling ahead of time works without a driver
}

Nvrtc load() {
  const int version = usable_version();
  Nvrtc api{open_toolkit_library(
      versions_of("libnvrtc.so", version),
      fmt::format("NVRTC, which compiles the GPU kernels, was not found (libnvrtc.so.{0}); install NVIDIA's "
                  "cuda-nvrtc-{0}-0 package, conda-forge's cuda-nvrtc, or onepass[cuda] with pip",
                  version / 1000))};
  // NVRTC opens its built-ins by their bare name, and some releases do not look beside themselves.
  const Library builtins({api.library.path().replace_filename("libnvrtc-builtins.so." + api.release)});
  return api;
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

/// Machine code also runs on the later GPUs of its major version.
int target_for(int architecture) {
  std::vector<int> known = nvrtc().targets;
  std::erase_if(known, [&](int each) { return each > architecture || each / 10 != architecture / 10; });
  if (known.empty()) {
    fail("NVRTC {} ({}) is too old for a GPU of sm_{}; install a newer one", nvrtc().release,
         nvrtc().library.path().string(), architecture);
  }
  return std::ranges::max(known);
}

}  // namespace

void require_compiler(int architecture) { target_for(architecture); }
std::int64_t kernels_compiled() { return compile_calls; }

std::vector<std::byte> compile(const std::string& source, int architecture) {
  ++compile_calls;
  const std::string target = fmt::format("--gpu-architecture=sm_{}", target_for(architecture));
  // Contracting a multiply and an add would make results depend on what was fused.
  const std::vector<const char*> options{target.c_str(), "--std=c++17", "--fmad=false", "--device-int128",
                                         "--device-as-default-execution-space"};
  const std::string key = fmt::format("{} {}\n{}", nvrtc().release, fmt::join(options, " "), source);
  const DiskCache cache = DiskCache::from_environment();
  if (auto cubin = cache.find(key)) return std::move(*cubin);
  std::vector<std::byte> cubin = run_compiler(source, options);
  cache.store(key, cubin);
  return cubin;
}

}  // namespace onepass::cuda
