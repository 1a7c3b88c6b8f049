// What the opaque filters share. The host defines Element, border and channels (of a plane).

constexpr bool has_colour = border == 1;

/// A constant border clamps, so that the load that its colour replaces is safe.
INLINE int folded(int coordinate, int size) {
  return border <= 1 ? clamp_index(coordinate, size) : fold_coordinate(coordinate, size, border);
}

/// Takes the lowest digit, in that base, off a block's index.
INLINE u32 take_digit(u32& index, u32 base) {
  const u32 digit = index % base;
  index /= base;
  return digit;
}
