// Finds the CUDA toolkit's libraries.
#pragma once

#include <cstdlib>

#include "base/library.hpp"

namespace onepass {

/// The first of `files` that is on the loader's path or under CUDA_HOME. Otherwise throws `missing`, and where to look.
inline Library open_toolkit_library(const std::vector<std::string>& files, std::string_view missing) {
  const char* home = std::getenv("CUDA_HOME");
  std::vector<std::string> names;
  for (const std::string& file : files) {
    names.push_back(file);
    names.push_back(fmt::format("{}/lib64/{}", home != nullptr ? home : "/usr/local/cuda", file));
  }
  Library library(names);
  if (!library) fail("{}, and set CUDA_HOME or LD_LIBRARY_PATH if it is in an unusual place", missing);
  return library;
}

}  // namespace onepass
