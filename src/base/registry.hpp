// Lets a source file announce what it defines, so that adding one edits no central list.
#pragma once

#include <map>
#include <onepass/error.hpp>
#include <string>
#include <string_view>

namespace onepass {

/// Define one at namespace scope. The library's are all made before any of its functions can be called.
template <class Entry>
class Registration {
 public:
  Registration(std::string_view name, Entry entry) { entries().emplace(name, entry); }

  static const Entry& find(std::string_view name) {
    const auto found = entries().find(name);
    if (found == entries().end()) throw Error("nothing is registered as " + std::string(name));
    return found->second;
  }

  /// In the order of their names.
  static std::multimap<std::string_view, Entry>& entries() {
    static auto& all = *new std::multimap<std::string_view, Entry>;
    return all;
  }
};

}  // namespace onepass
