// Compiled kernels on disk. The cache only saves time, so whatever goes wrong with it counts as a miss.
#pragma once

#include <optional>
#include <string_view>

#include "base/file.hpp"

namespace onepass::cuda {

class DiskCache {
 public:
  /// An empty path turns the cache off, and so does a folder that another user could write to.
  DiskCache(const std::filesystem::path& folder, std::uintmax_t max_bytes);
  /// In $ONEPASS_CACHE_DIR, else $XDG_CACHE_HOME/onepass, else ~/.cache/onepass.
  static DiskCache from_environment();

  std::optional<std::vector<std::byte>> find(std::string_view key) const;
  void store(std::string_view key, Bytes value) const;

 private:
  std::filesystem::path path_of(std::string_view key) const;
  void evict() const;

  std::filesystem::path folder_;
  std::uintmax_t max_bytes_;
};

}  // namespace onepass::cuda
