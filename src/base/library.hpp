// A shared library opened at run time, so that onepass builds and starts where it is not installed.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/fail.hpp"

namespace onepass {

class Library {
 public:
  /// Opens the first of `names` that loads, and never closes it. Throws if none does although one is there.
  explicit Library(const std::vector<std::string>& names);

  explicit operator bool() const { return handle_ != nullptr; }
  std::filesystem::path path() const;

  /// Converts to whichever function pointer it initialises.
  struct Symbol {
    void* address;
    template <class Function>
    operator Function*() const {
      return reinterpret_cast<Function*>(address);
    }
  };
  Symbol operator[](const char* symbol) const;

 private:
  void* handle_ = nullptr;
};

}  // namespace onepass
