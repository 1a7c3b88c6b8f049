// A bounded, thread-safe map that forgets what was least recently used.
#pragma once

#include <array>
#include <cstring>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/fork.hpp"

namespace onepass {

template <class T>
class Cache {
 public:
  explicit Cache(std::size_t capacity) : capacity_(capacity) {}

  /// `make` runs unlocked, so a slow one holds up no other key. `weigh` gives the share of the capacity that it takes.
  template <class Make, class Weigh>
  std::shared_ptr<T> find(const std::string& key, const Make& make, const Weigh& weigh) {
    std::unique_lock lock(mutex_);
    if (auto found = touch(key)) return found;
    lock.unlock();
    std::shared_ptr<T> made = make();
    std::list<Entry> evicted;
    lock.lock();
    if (auto found = touch(key)) return found;
    // Nothing changes unless both allocations succeed.
    std::list<Entry> added{{key, made, static_cast<std::size_t>(weigh(*made))}};
    index_.emplace(added.front().key, added.begin());
    entries_.splice(entries_.begin(), added);
    for (weight_ += entries_.front().weight; weight_ > capacity_ && entries_.size() > 1;) {
      weight_ -= entries_.back().weight;
      index_.erase(entries_.back().key);
      evicted.splice(evicted.end(), entries_, std::prev(entries_.end()));
    }
    lock.unlock();
    return made;
  }

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<T> value;
    std::size_t weight;
  };

  std::shared_ptr<T> touch(const std::string& key) {
    const auto found = index_.find(key);
    if (found == index_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->value;
  }

  std::size_t capacity_;
  std::size_t weight_ = 0;
  Mutex mutex_;
  std::list<Entry> entries_;
  std::unordered_map<std::string_view, typename std::list<Entry>::iterator> index_;
};

/// Appends the bytes of each field to a cache key.
template <class... Fields>
void append_to_key(std::string& key, const Fields&... fields) {
  static_assert((std::has_unique_object_representations_v<Fields> && ...));
  std::array<char, (sizeof(Fields) + ...)> bytes;
  char* next = bytes.data();
  ((std::memcpy(next, &fields, sizeof(Fields)), next += sizeof(Fields)), ...);
  key.append(bytes.data(), bytes.size());
}

}  // namespace onepass
