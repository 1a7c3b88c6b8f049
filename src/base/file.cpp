#include "base/file.hpp"

#include <fcntl.h>
#include <unistd.h>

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

constexpr std::string_view temporary_prefix = ".onepass-";

std::error_code write_new(const fs::path& path, int flags, mode_t mode, std::initializer_list<Bytes> pieces) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, mode);
  if (descriptor < 0) return last_error();
  std::error_code error;
  for (Bytes rest : pieces) {
    while (!rest.empty() && !error) {
      const ssize_t written = write(descriptor, rest.data(), rest.size());
      if (written >= 0) rest = rest.subspan(written);
      if (written < 0 && errno != EINTR) error = last_error();
    }
  }
  return close(descriptor) == 0 || error ? error : last_error();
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

void replace_file(const fs::path& path, std::initializer_list<Bytes> pieces, bool secret) {
  std::error_code error;
  const fs::file_status old = fs::status(path, error);
  if (fs::is_other(old)) {
    error = write_new(path, 0, 0, pieces);  // a rename would destroy the pipe or device
  } else {
    const fs::path target = fs::exists(old) ? fs::canonical(path, error) : path;
    const fs::path temporary =
        target.parent_path() / fmt::format("{}{:08x}.tmp", temporary_prefix, std::random_device()());
    // What replaces a file stays private until it has that file's permissions.
    error = write_new(temporary, O_CREAT | O_EXCL, secret || fs::exists(old) ? 0600 : 0666, pieces);
    if (!error && fs::is_regular_file(old)) fs::permissions(temporary, old.permissions(), error);
    if (!error) fs::rename(temporary, target, error);
    std::error_code ignored;
    if (error) fs::remove(temporary, ignored);
  }
  if (error) fail("cannot write {}: {}", path.string(), error.message());
}

bool is_temporary_file(const fs::path& path) {
  return path.filename().string().starts_with(temporary_prefix) && path.extension() == ".tmp";
}

}  // namespace onepass
