// Memory that starts on a cache line, since a vector that straddles two takes longer.
#pragma once

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <onepass/element.hpp>

namespace onepass::cpu {

using AlignedBytes = hwy::AlignedFreeUniquePtr<std::byte[]>;

inline AlignedBytes aligned_bytes(i64 count) {
  AlignedBytes memory = hwy::AllocateAligned<std::byte>(std::max<i64>(count, 1));
  if (!memory) throw std::bad_alloc();
  return memory;
}

inline AlignedBytes aligned_zeros(i64 count) {
  AlignedBytes memory = aligned_bytes(count);
  std::memset(memory.get(), 0, count);
  return memory;
}

}  // namespace onepass::cpu
