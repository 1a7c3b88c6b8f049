#include "base/file.hpp"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#include "base/fail.hpp"

namespace onepass {
namespace fs = std::filesystem;
namespace {

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

std::error_code last_error() { return {errno, std::generic_category()}; }

std::error_code write_new(const fs::path& path, const char* mode, std::initializer_list<Bytes> pieces) {
  File file(std::fopen(path.c_str(), mode));
  if (!file) return last_error();
  for (const Bytes piece : pieces) {
    if (!piece.empty() && std::fwrite(piece.data(), piece.size(), 1, file.get()) != 1) return last_error();
  }
  return std::fclose(file.release()) == 0 ? std::error_code() : last_error();
}

}  // namespace

std::vector<std::byte> read_file(const fs::path& path) {
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file) fail("cannot read {}: {}", path.string(), last_error().message());
  std::error_code no_size;  // a pipe has none
  const auto size = fs::file_size(path, no_size);
  std::vector<std::byte> bytes(no_size ? 1 << 16 : size + 1);
  std::size_t filled = 0;
  while ((filled += std::fread(bytes.data() + filled, 1, bytes.size() - filled, file.get())) == bytes.size()) {
    bytes.resize(2 * filled);
  }
  if (std::ferror(file.get()) != 0) fail("cannot read {}: {}", path.string(), last_error().message());
  bytes.resize(filled);
  return bytes;
}

void replace_file(const fs::path& path, std::initializer_list<Bytes> pieces) {
  std::error_code error;
  const fs::file_status old = fs::status(path, error);
  if (fs::is_other(old)) {
    error = write_new(path, "wbe", pieces);  // a rename would destroy the pipe or device
  } else {
    const fs::path target = fs::exists(old) ? fs::canonical(path, error) : path;
    const fs::path temporary = target.parent_path() / fmt::format(".onepass-{:08x}.tmp", std::random_device()());
    error = write_new(temporary, "wbxe", pieces);
    if (!error && fs::is_regular_file(old)) fs::permissions(temporary, old.permissions(), error);
    if (!error) fs::rename(temporary, target, error);
    std::error_code ignored;
    if (error) fs::remove(temporary, ignored);
  }
  if (error) fail("cannot write {}: {}", path.string(), error.message());
}

}  // namespace onepass
