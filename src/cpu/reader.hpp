// Moves a strip's pixels from an array to a machine's rows.
#pragma once

#include "base/fold.hpp"
#include "cpu/bands.hpp"
#include "cpu/gather.hpp"
#include "cpu/permutes.hpp"

namespace onepass::cpu {

/// All the channels that are loaded from one place.
struct Fetch : Access {
  Fetch(const plan::Kernel& kernel, const ir::Program& program, ir::Id load);

  /// Reads the strip's own columns, without computing them.
  bool direct;
  bool in_loop;
  /// Reads those columns of any one row.
  bool straight;
  /// Reads consecutive columns, which a border folds.
  bool shifted;
  /// For a shifted fetch: where it starts, the values that are its rows from a few lanes on, and the most such lanes.
  int offset;
  struct Tap {
    ir::Id id;
    ir::Id row;
    int lanes_on;
  };
  std::vector<Tap> taps;
  int reach = 0;
  /// Whether each row of a strip reads the same columns.
  bool keeps_columns;
  /// If the columns are those of the step plus a number for each row: that number.
  ir::Id slide = ir::none;
  std::array<ir::Id, max_parts> values{ir::none, ir::none, ir::none, ir::none, ir::none, ir::none, ir::none, ir::none};
  std::array<int, max_parts> lane_bytes{};
  std::array<Convert, max_parts> decode{};
  /// For each channel, whether its row holds the stored elements as they are.
  std::array<bool, max_parts> plain{};
  /// Whether the array's own rows can serve as the values' rows.
  bool as_stored = !is_interleaved();

  Split split = is_interleaved() ? find_split(element_bytes, format.channels) : nullptr;
  Repeat repeat = find_repeat();
  Survey survey = find_survey();
  Gather gather = find_gather(pixel_bytes);
  /// For pixels of up to four bytes, which are gathered as words and then split.
  GatherWords gather_words = pixel_bytes <= 4 ? find_gather_words() : nullptr;
  Split split_words = element_bytes < 4 ? find_split(element_bytes, 4 / element_bytes) : nullptr;
  /// A loop that folds lines reads each in short runs.
  GatherWords gather_groups = in_loop && format.channels == 1 ? find_gather_groups(pixel_bytes) : nullptr;
  const Permutes* permutes = cpu::permutes();
};

/// A border along one axis.
struct Fold {
  i32 size;
  int border;
  i64 operator()(i32 coordinate) const { return fold_coordinate(coordinate, size, border); }
};

class Reader {
 public:
  Reader(const Fetch& fetch, const device::View& view, PixelScratch& scratch);

  const device::View& view() const { return view_; }
  void begin_strip() { columns_.reset(); }

  /// Has the columns count from this one.
  void slide_to(i64 column);

  /// Where a run starts. Asking for each in turn has those after it prefetched.
  std::byte* approach(i64 x, i64 y, i64 item, i64 count);
  /// These fill the rows of the channels that the fetch needs.
  void read_run(const std::byte* first, const Rows& rows, int count);
  void read(const Places& at, const Rows& rows, int count);
  /// One pixel, for a whole block.
  void read_repeated(const std::byte* pixel, const Rows& rows);
  /// From column `x` on of the row that starts at `row`.
  void read_shifted(const std::byte* row, i32 x, Fold across, const Rows& rows, int count);
  void read_band(const Band& band, i64 item, Fold across, Fold down, const Rows& rows);

  /// Copies whole pixels to `run`, from an array that has runs.
  void copy(const Places& at, std::byte* run, i64 plane_step, int count);

 private:
  /// What the columns of a strip allow.
  struct Columns : Spread {
    bool is_nearly_run(int count) const { return last != 0 && count - (last - first) <= 32; }

    /// The rows that have read them.
    int uses = 0;
    std::vector<Pick> picks = {};
  };

  const Columns& survey(const Places& at, int count, int picked_bytes);
  void gather(const Places& at, const Columns& columns, int plane, std::byte* run, int count) const;
  void read_groups(const Places& at, const Rows& rows, int count);
  void read_words(const Places& at, const Rows& rows, int count);
  template <class Address>
  void read_strided(const Address& pixel, const Rows& rows, int count);
  /// The lanes from `begin` to `end` are a run, and the others are read one by one.
  template <class Address>
  void read_around_run(const Address& pixel, int begin, int end, const Rows& rows, int count);
  WordLayout layout() const { return {fetch_.pixel_bytes, static_cast<i32>(view_.strides.row), last_word_}; }
  Rows from_lane(const Rows& rows, i64 lane) const;
  /// Where each channel's elements go first: to its row, or to scratch if they need decoding.
  Rows planes_for(const Rows& rows) const;
  void decode(const Rows& planes, const Rows& rows, int count) const;

  const Fetch& fetch_;
  /// From the column that was slid to on.
  device::View view_;
  i64 slide_ = 0;
  PixelScratch& scratch_;
  /// The offset of the last whole word within an item's plane, or -1 if an i32 cannot hold the offsets.
  i32 last_word_ = -1;
  std::optional<Columns> columns_;
  Prefetcher::Trail trail_;
};

}  // namespace onepass::cpu
