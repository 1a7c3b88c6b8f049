// A TIFF file in memory, open in libtiff, whose failures become exceptions.
#pragma once

#include <tiffio.h>

#include <memory>
#include <string>

#include "base/file.hpp"

namespace onepass::io {

class TiffFile {
 public:
  /// For reading. `bytes` must outlive it.
  explicit TiffFile(Bytes bytes);
  /// For writing, with one of libtiff's modes.
  explicit TiffFile(const char* mode);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  operator TIFF*() const { return tiff_.get(); }

  /// Throws libtiff's complaint unless a call `succeeded`.
  void check(bool succeeded) const;
  /// Also throws if `call` draws any complaint: after some, libtiff goes on and makes pixels up.
  template <class Call>
  void strictly(const Call& call) {
    complaint_.clear();
    const bool succeeded = call();
    check(succeeded && complaint_.empty());
  }

  /// A tag's value, or its default.
  template <class T>
  T field(ttag_t tag, T absent = 0) const {
    TIFFGetFieldDefaulted(*this, tag, &absent);
    return absent;
  }

  std::vector<std::byte> finish();

 private:
  void open(const char* mode);

  std::vector<std::byte> written_;
  Bytes bytes_;
  toff_t position_ = 0;
  std::string complaint_;
  /// No exception may pass through libtiff.
  bool out_of_memory_ = false;
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

}  // namespace onepass::io
