// Whatever an entry's file holds, the cache gives what was stored or nothing.
#include <algorithm>

#include "cuda/disk_cache.hpp"
#include "fuzz.hpp"

namespace fs = std::filesystem;

void fuzz(std::string_view input) {
  static const fs::path folder = "fuzzed-cache";
  static const onepass::cuda::DiskCache cache(folder, 1 << 20);
  const onepass::Bytes bytes = std::as_bytes(std::span(input));
  const std::vector value(bytes.begin(), bytes.end());
  cache.store("key", value);
  require(cache.find("key") == value);

  const fs::path path = *fs::directory_iterator(folder);
  std::vector<std::byte> damaged = onepass::read_file(path);
  for (std::size_t k = 0; k < bytes.size(); ++k) damaged[damaged.size() - 1 - k] ^= bytes[k];
  for (const onepass::Bytes entry : {bytes, onepass::Bytes(damaged)}) {
    onepass::replace_file(path, {entry});
    require(cache.find("key").value_or(value) == value);
  }
}
