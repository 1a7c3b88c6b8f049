#include "cuda/disk_cache.hpp"

#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "base/fail.hpp"

namespace onepass::cuda {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view extension = ".onepass-kernel";

/// Seeded with the key, so that an entry under the wrong name fails too.
std::uint64_t checksum(std::string_view key, Bytes value) {
  return XXH3_64bits_withSeed(value.data(), value.size(), XXH3_64bits(key.data(), key.size()));
}

}  // namespace

DiskCache::DiskCache(const fs::path& folder, std::uintmax_t max_bytes) : max_bytes_(max_bytes) {
  if (folder.empty()) return;
  std::error_code ignored;
  fs::create_directories((folder / "").parent_path().parent_path(), ignored);
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status {};
  if (stat(folder.c_str(), &status) == 0 && status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0) {
    folder_ = folder;
  }
}

DiskCache DiskCache::from_environment() {
  constexpr std::uintmax_t max_bytes = 256 << 20;
  if (const char* folder = std::getenv("ONEPASS_CACHE_DIR")) return {folder, max_bytes};
  if (const char* base = std::getenv("XDG_CACHE_HOME"); base != nullptr && *base == '/')
    return {fs::path(base) / "onepass", max_bytes};
  const char* home = std::getenv("HOME");
  return {home != nullptr ? fs::path(home) / ".cache" / "onepass" : fs::path(), max_bytes};
}

fs::path DiskCache::path_of(std::string_view key) const {
  const XXH128_hash_t hash = XXH3_128bits(key.data(), key.size());
  return folder_ / fmt::format("{:016x}{:016x}{}", hash.high64, hash.low64, extension);
}

std::optional<std::vector<std::byte>> DiskCache::find(std::string_view key) const try {
  const fs::path path = path_of(key);
  if (folder_.empty() || !fs::is_regular_file(path) || fs::file_size(path) > max_bytes_) return std::nullopt;
  std::vector<std::byte> entry = read_file(path);
  std::uint64_t stored = 0;
  if (entry.size() < sizeof stored) return std::nullopt;
  std::memcpy(&stored, entry.data() + entry.size() - sizeof stored, sizeof stored);
  entry.resize(entry.size() - sizeof stored);
  if (stored != checksum(key, entry)) return std::nullopt;
  std::error_code read_only;
  fs::last_write_time(path, fs::file_time_type::clock::now(), read_only);
  return entry;
} catch (const std::runtime_error&) {
  return std::nullopt;
}

void DiskCache::store(std::string_view key, Bytes value) const try {
  if (folder_.empty()) return;
  const std::uint64_t sum = checksum(key, value);
  replace_file(path_of(key), {value, std::as_bytes(std::span(&sum, 1))}, true);
  evict();
} catch (const std::runtime_error&) {
  // The kernel is compiled again next time.
}

void DiskCache::evict() const {
  constexpr time_t abandoned_after_seconds = 3600;
  std::vector<std::tuple<time_t, long, std::uintmax_t, fs::path>> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    // Other processes add and remove files meanwhile.
    struct stat status {};
    if (stat(entry.path().c_str(), &status) != 0) continue;
    if (entry.path().extension() == extension)
      entries.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_size, entry.path());
    if (is_temporary_file(entry) && status.st_mtime < std::time(nullptr) - abandoned_after_seconds)
      unlink(entry.path().c_str());
  }
  std::ranges::sort(entries, std::greater());
  std::uintmax_t kept = 0;
  for (const auto& [seconds, nanoseconds, bytes, path] : entries) {
    kept += bytes;
    if (kept > max_bytes_) unlink(path.c_str());
  }
}

}  // namespace onepass::cuda
