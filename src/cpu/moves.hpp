// A map that only moves pixels, as pad, flip and a nearest resize do, need not take their channels apart.
#pragma once

#include "cpu/machine.hpp"

namespace onepass::cpu {

struct Moves {
  /// Nothing, unless the kernel's one result is an array's pixels, with or without a colour in place of some.
  static std::optional<Moves> find(const plan::Kernel& kernel);

  bool suits(const device::Bindings& bindings) const {
    return source.has_runs(bindings.buffers[source.buffer]) && result.has_runs(bindings.buffers[result.buffer]);
  }

  Fetch source;
  Access result;
  /// Gives the source's x, y and item; then, with a colour, a byte that is 0 where that goes, a boolean that is false
  /// if it fills the row, and its channels.
  Code places;
  Convert encode_colour;
};

class Mover {
 public:
  Mover(const Compiled& compiled, const device::Bindings& bindings);

  /// Starts afresh on these, and says that it can.
  bool bind(const device::Bindings& bindings);
  void move(const Rect& rect, i64 item);

  const std::uint64_t serial;

 private:
  /// Has the machine's outputs hold a row, and gives its lane in their blocks. The rows come in order, from `top` on.
  i64 run_row(i64 top, i64 y);
  void move_turned(const Rect& rect, i64 item);
  void spread_colour(i64 item);
  void paint(std::byte* run, i64 first, i64 last) const;

  const Moves& moves_;
  device::View view_;
  PixelScratch scratch_;
  Machine machine_;
  std::optional<Reader> reader_;
  /// The item whose colour fills a strip of each plane, in the scratch memory.
  i64 coloured_item_ = -1;
};

}  // namespace onepass::cpu
