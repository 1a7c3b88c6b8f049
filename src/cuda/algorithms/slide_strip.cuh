// A warp's strip of an 8- or 16-bit image, for sliding windows that take one pass. A lane holds a run of each row.
// It combines down its columns first; then a row crosses the lanes through shared memory, where it can be read at any
// offset. The host defines Result, slide, aligned_loads and aligned_stores.

constexpr bool is_signed = Element(-1) < 0;
constexpr int strip_pixels = warp_lanes * strip_run;
/// Longer runs would leave gaps in each store instruction, so the warp deals their words out.
constexpr bool stores_directly = aligned_stores && sizeof(Result) * channels <= 3;
using Row = Run<Element, channels, strip_run, true>;

/// A run whose loads are under way. Nothing waits for them until `row` is called.
struct Fetched {
  u32 word[Row::words + 1];
  u32 end_bytes[4];
  u32 skew;
  bool outside;

  /// An unaligned run is cut from the words that hold it; at a row's ends, the outer two are read as bytes.
  INLINE void fetch(const u8* first, bool near_end) {
    if constexpr (aligned_loads) {
      UNROLLED(k, Row::words / 4) {
        const uint4 part = __ldg(reinterpret_cast<const uint4*>(first) + k);
        memcpy(word + 4 * k, &part, sizeof part);
      }
    } else {
      skew = reinterpret_cast<u64>(first) % 4;
      const u8* start = first - skew;
      const u32* words = reinterpret_cast<const u32*>(start);
      word[0] = near_end ? 0 : __ldg(words);
      UNROLLED(k, Row::words - 1) word[k + 1] = __ldg(words + k + 1);
      word[Row::words] = near_end ? 0 : __ldg(words + Row::words);
      if (near_end) UNROLLED(b, 4) end_bytes[b] = __ldg(start + (b < skew ? Row::bytes + b : b));
    }
  }

  INLINE Row row(bool near_end, const Row& colour) const {
    Row row;
    UNROLLED(k, Row::words) row.word[k] = word[k];
    if constexpr (!aligned_loads) {
      u32 last = word[Row::words];
      if (near_end) row.word[0] = last = end_bytes[0] | end_bytes[1] << 8 | end_bytes[2] << 16 | end_bytes[3] << 24;
      UNROLLED(k, Row::words)
      row.word[k] = __funnelshift_r(row.word[k], k + 1 < Row::words ? word[k + 1] : last, 8 * skew);
    }
    if (has_colour) UNROLLED(k, Row::words) row.word[k] = outside ? colour.word[k] : row.word[k];
    return row;
  }
};

class Strip {
 public:
  using Results = Run<Result, channels, strip_run, stores_directly>;

  int top;
  int bottom;
  Row colour;

  INLINE Strip(const BufferArgument& in, const BufferArgument& outside, const BufferArgument& out,
               const StripLayout& layout)
      : in_(in), out_(out) {
    // Room for a row of totals and what idle lanes read past it, or for a row of results.
    constexpr int line_bytes = 4 * (strip_pixels + 2 * warp_lanes);
    constexpr int result_bytes = warp_lanes * Results::bytes;
    __shared__ Words<16> exchange[(line_bytes > result_bytes ? line_bytes : result_bytes) / 16 + 1];
    exchange_ = exchange;

    const u32 band = blockIdx.x / layout.strips;
    const u32 plane = band / layout.bands % layout.planes;
    const int item = band / layout.bands / layout.planes;
    const int first = blockIdx.x % layout.strips * layout.columns;
    top = band % layout.bands * layout.band_rows;
    bottom = lesser(top + layout.band_rows, in.height);

    const int own = threadIdx.x * strip_run;
    const int origin = first - layout.halo;
    const int last_run = in.width - strip_run;
    const int loaded = clamp_index(origin + own, last_run + 1);
    source_ = reinterpret_cast<const u8*>(row_of<const Element>(in, item, 0, plane) + i64{loaded} * channels);
    near_end_ = !aligned_loads && (loaded < 4 || loaded + 4 > last_run);
    target_ = reinterpret_cast<char*>(row_of<Result>(out, item, 0, plane) + i64{first + own} * channels);
    count_ = clamp_index(lesser(layout.columns, in.width - first) - own, strip_run + 1);

    // A run that crosses the right edge was loaded from further left.
    at_edge_ = origin < 0 || origin + strip_pixels > in.width;
    UNROLLED(i, strip_run) {
      const int x = origin + own + i;
      const int inside = folded(x, in.width);
      const int moved = inside >= in.width / strip_run * strip_run ? -in.width & (strip_run - 1) : 0;
      stand_in(i) = has_colour && inside != x ? -1 : slot(clamp_index(inside + moved - origin, strip_pixels));
    }
    if (has_colour) {
      UNROLLED(e, Row::elements) colour.put(e, row_of<const Element>(outside, item, 0)[plane + e % channels]);
    }
  }

  INLINE Fetched fetch(int y) const {
    Fetched fetched;
    fetched.fetch(address_of(y), near_end_);
    fetched.outside = static_cast<u32>(y) >= in_.height;
    return fetched;
  }
  INLINE Row row(const Fetched& fetched) const { return fetched.row(near_end_, colour); }
  INLINE void prefetch(int y) const { prefetch_to_l2(address_of(y)); }

  /// Gives columns outside the image the totals of those that stand in for them, or `outside`.
  INLINE void apply_border(u32 (&totals)[strip_run], u32 outside) const {
    if (!at_edge_) return;
    publish(totals);
    UNROLLED(i, strip_run) totals[i] = has_colour && stand_in(i) < 0 ? outside : line()[stand_in(i)];
  }

  INLINE void publish(const u32 (&totals)[strip_run]) const {
    __syncwarp();
    UNROLLED(i, strip_run) line()[slot(i) + threadIdx.x] = totals[i];
    __syncwarp();
  }
  /// What was published `offset` pixels after the start of this lane's run.
  INLINE u32 published(int offset) const { return line()[slot(offset) + threadIdx.x]; }

  /// The strip's results start at the first lane.
  INLINE void store(int y, const Results& results) const {
    auto* first = reinterpret_cast<Result*>(target_ + static_cast<u32>(y) * out_.row);
    if constexpr (stores_directly) {
      results.store(first, count_);
    } else {
      __syncwarp();
      results.store_together(first, count_, exchange_);
    }
  }

 private:
  /// Neighbouring lanes use neighbouring banks.
  static INLINE int slot(u32 position) { return position % strip_run * warp_lanes + position / strip_run; }
  /// Three or four channels, or unaligned rows, leave no registers for these.
  INLINE int& stand_in(int i) const {
    if constexpr (channels > 2 || !aligned_loads) {
      __shared__ int of_lanes[strip_run][warp_lanes];
      return of_lanes[i][threadIdx.x];
    } else {
      return stand_ins_[i];
    }
  }
  INLINE u32* line() const { return reinterpret_cast<u32*>(exchange_); }
  INLINE const u8* address_of(int y) const { return source_ + static_cast<u32>(folded(y, in_.height)) * in_.row; }

  const BufferArgument& in_;
  const BufferArgument& out_;
  Words<16>* exchange_;
  const u8* source_;
  char* target_;
  int count_;
  bool near_end_;
  bool at_edge_;
  mutable int stand_ins_[strip_run];
};

/// How many rows to have under way at once. An unaligned one takes six more registers.
constexpr int fetched_words = Row::words + (aligned_loads ? 0 : 6);
constexpr int batch_rows = fetched_words <= 4 ? 8 : fetched_words <= 16 ? 4 : 2;
