#include "base/library.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

namespace onepass {

Library::Library(const std::vector<std::string>& names) {
  std::string broken;
  for (const std::string& name : names) {
    handle_ = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    // The reason starts with the file at fault, which is the bare name only if the search found nothing.
    const std::string reason = dlerror();
    const bool is_there =
        !reason.starts_with(name + ": ") || (name.starts_with('/') && access(name.c_str(), F_OK) == 0);
    if (broken.empty() && is_there) broken = fmt::format("{}: {}", name, reason);
  }
  if (!broken.empty()) fail("cannot load {}", broken);
}

std::filesystem::path Library::path() const {
  const link_map* loaded = nullptr;
  dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&loaded));
  return loaded->l_name;
}

Library::Symbol Library::operator[](const char* symbol) const {
  void* address = dlsym(handle_, symbol);
  if (address == nullptr) fail("{} is too old for onepass: it lacks {}", path().string(), symbol);
  return {address};
}

}  // namespace onepass
