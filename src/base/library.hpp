// A shared library opened at run time, so that onepass builds and starts where it is not installed.
#pragma once

#include <dlfcn.h>

#include <string>
#include <vector>

#include "base/fail.hpp"

namespace onepass {

class Library {
 public:
  /// Opens the first of `names` that loads, and never closes it.
  explicit Library(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      if (handle_ != nullptr) break;
      handle_ = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
      name_ = name;
    }
  }

  explicit operator bool() const { return handle_ != nullptr; }

  /// Converts to whichever function pointer it initialises.
  struct Symbol {
    void* address;
    template <class Function>
    operator Function*() const {
      return reinterpret_cast<Function*>(address);
    }
  };

  Symbol operator[](const char* symbol) const {
    void* address = dlsym(handle_, symbol);
    if (address == nullptr) fail("{} is too old for onepass: it lacks {}", name_, symbol);
    return {address};
  }

 private:
  void* handle_ = nullptr;
  std::string name_;
};

}  // namespace onepass
