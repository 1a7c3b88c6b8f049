// How a GPU lays out a template of bytes. The host and NVRTC both compile this text, so it includes nothing.
#pragma once

namespace onepass::cuda {

/// A row of scores is a product with a band matrix, whose rows are a row of the template at each shift. One
/// multiplication takes a chunk of its columns, from two rows of the template.
struct MatchBands {
  static constexpr int chunk_columns = 16;
  static constexpr int group_rows = 8;
  /// The scores that a warp holds at once.
  static constexpr int strip_columns = 128;
  static constexpr int block_rows = 16;

  int width;
  int height;
  /// Where the first placement starts in the image: `shift` pixels after `left`, which starts a word.
  int left;
  int shift;
  int top;

  constexpr int chunks() const { return (shift + width + 2 * chunk_columns - 2) / chunk_columns; }
  /// The table has an entry for every second shift of each pair of rows, and a last row for the window's ones.
  constexpr int row_entries() const { return (chunks() + 1) * chunk_columns / 2; }
  constexpr int pairs() const { return (height + group_rows - 1) / group_rows * (group_rows / 2); }
  constexpr int entries() const { return (pairs() + 1) * row_entries(); }
};

}  // namespace onepass::cuda
