#include "io/tiff_file.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include "base/fail.hpp"

namespace onepass::io {

TiffFile::TiffFile(Bytes bytes) : bytes_(bytes) { open("rm"); }
TiffFile::TiffFile(const char* mode) { open(mode); }

void TiffFile::open(const char* mode) {
  const auto read = [](thandle_t handle, void* to, tmsize_t size) -> tmsize_t {
    auto& self = *static_cast<TiffFile*>(handle);
    const Bytes rest = self.bytes_.subspan(std::min<toff_t>(self.position_, self.bytes_.size()));
    size = std::min<tmsize_t>(size, std::ssize(rest));
    std::copy_n(rest.begin(), size, static_cast<std::byte*>(to));
    self.position_ += size;
    return size;
  };
  const auto write = [](thandle_t handle, void* from, tmsize_t size) -> tmsize_t {
    auto& self = *static_cast<TiffFile*>(handle);
    try {
      self.written_.resize(std::max<toff_t>(self.written_.size(), self.position_ + size));
    } catch (const std::bad_alloc&) {
      self.out_of_memory_ = true;
      return -1;
    }
    std::copy_n(static_cast<std::byte*>(from), size, self.written_.data() + self.position_);
    self.bytes_ = self.written_;
    self.position_ += size;
    return size;
  };
  const auto seek = [](thandle_t handle, toff_t offset, int from) -> toff_t {
    auto& self = *static_cast<TiffFile*>(handle);
    return self.position_ = offset + (from == SEEK_SET ? 0 : from == SEEK_CUR ? self.position_ : self.bytes_.size());
  };
  const auto size = [](thandle_t handle) -> toff_t { return static_cast<TiffFile*>(handle)->bytes_.size(); };
  const auto complain = [](TIFF*, void* handle, const char*, const char* format, va_list arguments) {
    std::array<char, 256> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    const std::string_view message(text.data());
    // These concern only how old writers spelled their data.
    const bool harmless = message.starts_with("Old-style LZW") || message.find("old-style JPEG") != message.npos ||
                          message.starts_with("JPEG strip size exceeds");
    auto& self = *static_cast<TiffFile*>(handle);
    try {
      if (!harmless) self.complaint_ = message;
    } catch (const std::bad_alloc&) {
      self.out_of_memory_ = true;
    }
    return 1;
  };

  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), complain, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), complain, this);
  tiff_.reset(TIFFClientOpenExt(
      "the file", mode, this, read, write, seek, [](thandle_t) { return 0; }, size, nullptr, nullptr, options.get()));
  check(tiff_ != nullptr);
}

void TiffFile::check(bool succeeded) const {
  if (out_of_memory_) throw std::bad_alloc();
  if (!succeeded) fail("bad TIFF: {}", complaint_.empty() ? "the data is damaged or ends too soon" : complaint_);
}

std::vector<std::byte> TiffFile::finish() {
  tiff_.reset();
  check(true);
  return std::move(written_);
}

}  // namespace onepass::io
