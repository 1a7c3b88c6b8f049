// Setting a worker up takes as long as a tiny image's work, so the last few that did brief work are kept for the next
// call.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

namespace onepass::cpu {

/// A hand has the `serial` of the compiled kernel that it was made for, which may be gone by now.
template <class Hand>
class Spares {
 public:
  /// Null if there is none for that kernel.
  static std::unique_ptr<Hand> take(std::uint64_t serial) {
    std::unique_ptr<Hand> hand(slot(serial).exchange(nullptr));
    return hand && hand->serial == serial ? std::move(hand) : nullptr;
  }

  static void keep(std::unique_ptr<Hand> hand) {
    std::atomic<Hand*>& place = slot(hand->serial);
    hand.reset(place.exchange(hand.release()));
  }

 private:
  static std::atomic<Hand*>& slot(std::uint64_t serial) {
    static std::array<std::atomic<Hand*>, 32> slots{};
    return slots[serial % slots.size()];
  }
};

}  // namespace onepass::cpu
