// Finds the CUDA toolkit's libraries.
#pragma once

#include <cstdlib>

#include "base/library.hpp"

namespace onepass {

inline constexpr int oldest_cuda = 12;

/// The files of a library that a driver can use, newest first: it takes code of its own major version or an older one.
inline std::vector<std::string> versions_of(std::string_view library, int driver_version) {
  std::vector<std::string> files;
  for (int major = driver_version / 1000; major >= oldest_cuda; --major)
    files.push_back(fmt::format("{}.{}", library, major));
  return files;
}

/// The first of `files` that is on the loader's path or under CUDA_HOME. Otherwise throws `missing`, and where to look.
inline Library open_toolkit_library(const std::vector<std::string>& files, std::string_view missing) {
  const char* home = std::getenv("CUDA_HOME");
  std::vector<std::string> names;
  for (const std::string& file : files) {
    names.push_back(file);
    for (const char* folder : {"lib64", "lib"})
      names.push_back(fmt::format("{}/{}/{}", home != nullptr ? home : "/usr/local/cuda", folder, file));
  }
  Library library(names);
  if (!library) fail("{}, and set CUDA_HOME or LD_LIBRARY_PATH if it is in an unusual place", missing);
  return library;
}

}  // namespace onepass
