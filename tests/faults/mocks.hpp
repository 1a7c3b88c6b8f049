// Puts the mocks in place of NVIDIA's libraries. A process loads those once, so each case must be a child.
#pragma once

#include <dlfcn.h>

#include "child.hpp"
#include "mock_nvidia.hpp"

namespace onepass::test {

inline std::filesystem::path mocks() { return std::filesystem::canonical("/proc/self/exe").parent_path() / "mocks"; }

/// A library that is already loaded answers to its bare name.
inline MockNvidia& install(const std::string& age, const std::string& file) {
  setenv("CUDA_HOME", mocks().c_str(), 1);
  setenv("ONEPASS_CACHE_DIR", "", 1);
  void* library = dlopen((mocks() / age / "lib" / file).c_str(), RTLD_NOW);
  if (library == nullptr) throw Error(dlerror());
  return *static_cast<MockNvidia*>(dlsym(library, "mock"));
}

inline MockNvidia& install_gpu() {
  install("current", "libnvrtc.so.12");
  return install("current", "libcuda.so.1");
}

inline AnyExpr on_zeros(const std::string& steps, const Stream& stream) {
  const Array zeros = Array::zeros(image_shape(Type::f32, 1, {64, 64}), stream);
  return AnyExpr(zeros) | parse(steps, [&](const std::string&) { return AnyExpr(zeros); });
}

}  // namespace onepass::test
