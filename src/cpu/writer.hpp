// Moves some of a machine's outputs to an array.
#pragma once

#include "cpu/machine.hpp"

namespace onepass::cpu {

class Writer : public Access {
 public:
  /// Rewires the program where the encoding can do the last cast itself.
  Writer(const plan::Kernel& kernel, const plan::Store& store, ir::Program& program);

  /// Has the machine compute its next row straight into the array, where it can.
  void aim(const device::Bindings& bindings, Machine& machine, i64 x, i64 y, i64 item) const;
  /// `outputs` has a row for each of the program's outputs.
  void write(const device::Bindings& bindings, std::span<void* const> outputs, i64 x, i64 y, i64 item, int count,
             PixelScratch& scratch, Prefetcher::Trail& trail) const;
  /// The same for a band, if that takes one call a row. Says whether it did.
  bool write_band(const device::Bindings& bindings, std::span<void* const> outputs, const Band& band, i64 item,
                  Prefetcher& prefetcher) const;
  /// Adds one for each channel, if the machine computed that row straight into the array. Says whether it did.
  bool add_cursors(const device::Bindings& bindings, const Machine& machine, i64 x, i64 y, i64 item,
                   std::vector<Cursor>& cursors) const;
  /// Whether the outputs' rows hold the stored elements as they are.
  bool is_plain() const;

 private:
  int first_output_;
  std::array<Convert, max_parts> encode_{};
  /// For each channel, whether its row already holds the elements as they are stored.
  std::array<bool, max_parts> plain_{};
  Join join_ = nullptr;
};

}  // namespace onepass::cpu
