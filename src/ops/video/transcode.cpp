#include "ops/video/transcode.hpp"

#include <onepass/frame.hpp>

#include "ops/colour/rgb.hpp"
#include "ops/video/frame_reader.hpp"

namespace onepass::ops {
namespace {

constexpr SampleMap identity{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};

enum class Output : u8 { first_plane, chroma, first_chroma, second_chroma, all_planes };

struct Spec {
  YuvFormat from;
  YuvFormat to;
  bool contiguous_source;
  Output output;
  /// A bit for each entry of the map that counts; none for the identity.
  u16 weights;
};

class FrameWriter {
 public:
  FrameWriter(Scope& scope, bool whole_blocks)
      : scope_(scope),
        spec_(scope.options<Spec>()),
        layout_(layout_of(spec_.to)),
        source_(scope, spec_.from, spec_.contiguous_source, whole_blocks) {}

  Pixel pixel() const {
    const Value& x = scope_.x();
    const Value& y = scope_.y();
    if (spec_.output == Output::all_planes) return {stacked_planes()};
    if (spec_.output == Output::chroma) return {chroma(0, {x}, y), chroma(1, {x}, y)};
    if (spec_.output != Output::first_plane) return {chroma(spec_.output == Output::first_chroma ? 0 : 1, {x}, y)};
    switch (layout_.packing) {
      case YuvPacking::pixels:
        return with_opaque_alpha(scope_, per_channel(3, [&](int c) { return sample(c, {x}, y); }));
      case YuvPacking::pairs: {
        const Value turn = interleaved_chroma(x, y);
        return layout_.chroma_first ? Pixel{turn, padded_luma(x)} : Pixel{padded_luma(x), turn};
      }
      case YuvPacking::pairs_in_bytes: return {to_element(byte_of_pairs(), Type::u8)};
      case YuvPacking::pairs_in_words: return {to_element(word_of_pairs(), Type::u32)};
      case YuvPacking::pixels_in_words: {
        const auto code = [&](int component) { return cast(sample(component, {x}, y), Scalar::i32); };
        constexpr i64 opaque = i64{3} << 30;
        return {cast(code(1) | code(0) << 10 | code(2) << 20, Scalar::i64) | opaque};
      }
      default: return {sample(0, {x}, y)};
    }
  }

  /// For graph::Blocks.
  Pixel block() const {
    if (spec_.output != Output::first_plane && spec_.output != Output::all_planes) return pixel();
    Pixel values = per_channel(4, [&](int k) {
      return sample(0, {Column{scope_.x()}.member(1, k % 2)}, Column{scope_.y()}.member(1, k / 2));
    });
    for (int place = 0; place < 2 && spec_.output == Output::all_planes; ++place)
      values.push_back(chroma(place, {scope_.x()}, scope_.y()));
    return values;
  }

 private:
  /// As it is stored, at a position in the component's own grid.
  Value sample(int component, const Column& column, const Value& row) const {
    const auto read = [&](int k) {
      return source_.block(k, column, row, component == 0 ? 0 : layout_.shift_x, component == 0 ? 0 : layout_.shift_y);
    };
    const Value value = spec_.weights == 0 ? read(component) : mapped(component, read);
    if (layout_.bits != 10) return to_element(value, scope_.format().type);
    const Value code = to_element(clamp(value, 0, 1023), Type::u16);
    return layout_.is_bit_packed() ? code : code * 64;
  }

  template <class Read>
  Value mapped(int component, const Read& read) const {
    const auto real_for = [](const YuvLayout& layout, Type type) {
      return layout.bits != 0 ? Scalar::f32 : ir::real_of(type);
    };
    const Scalar real =
        std::max(real_for(layout_of(spec_.from), scope_.format(0).type), real_for(layout_, scope_.format().type));
    const auto entry = [&](int k) {
      return assume(scope_.number(FrameReader::slots + 4 * component + k, real), -0x1p66, 0x1p66);
    };
    Value sum = entry(3);
    for (int k = 2; k >= 0; --k) {
      if ((spec_.weights >> (4 * component + k) & 1) != 0) sum = fma(cast(read(k), real), entry(k), sum);
    }
    return sum;
  }

  /// The first or the second in the order of memory.
  Value chroma(int place, const Column& column, const Value& row) const {
    return sample((place == 1) != layout_.v_first ? 2 : 1, column, row);
  }

  Value interleaved_chroma(const Value& x, const Value& row) const {
    return select(equal(x & 1, 0), chroma(0, {x, 1}, row), chroma(1, {x, 1}, row));
  }

  Value padded_luma(const Value& x) const {
    return sample(0, {fold(x, source_.size(FrameReader::width_slot))}, scope_.y());
  }

  /// U Y V Y. Past the row's end the last pair repeats.
  Pixel codes_of_pair(const Value& index) const {
    const Column pair{fold(index, (source_.size(FrameReader::width_slot) + 1) >> 1)};
    Pixel codes{sample(1, pair, scope_.y()), padded_luma(pair.member(1, 0)), sample(2, pair, scope_.y()),
                padded_luma(pair.member(1, 1))};
    for (Value& code : codes) code = cast(code, Scalar::i32);
    return codes;
  }

  static Value pick(const Pixel& choices, const Value& index) {
    Value chosen = choices[0];
    for (int k = 1; k < std::ssize(choices); ++k) chosen = select(equal(index, k), choices[k], chosen);
    return chosen;
  }

  Value byte_of_pairs() const {
    const Pixel c = codes_of_pair(scope_.x() / 5);
    return pick({c[0] >> 2, c[0] << 6 | c[1] >> 4, c[1] << 4 | c[2] >> 6, c[2] << 2 | c[3] >> 8, c[3]},
                scope_.x() % 5) &
           255;
  }

  Value word_of_pairs() const {
    const Value first = scope_.x() * 3;
    Pixel c = codes_of_pair(first >> 2);
    std::ranges::copy(codes_of_pair((first >> 2) + 1), std::back_inserter(c));
    return cast(pick(per_channel(4, [&](int k) { return c[k] | c[k + 1] << 10 | c[k + 2] << 20; }), first & 3),
                Scalar::i64);
  }

  /// The rows of luma, and then those of chroma, side by side where they are shorter.
  Value stacked_planes() const {
    const Value height = source_.size(FrameReader::height_slot);
    const Value is_chroma = scope_.y() >= height;
    const Value luma = sample(0, {scope_.x()}, fold(scope_.y(), height));
    const int shift = chroma_rows_shift(layout_);
    const Value length = scope_.width() >> shift;
    Value row = fold(scope_.y() - height, scope_.height()) * (1 << shift);
    Value x = scope_.x();
    for (int k = 1; k < 1 << shift; ++k) {
      row = select(x < length, row, row + 1);
      x = select(x < length, x, x - length);
    }
    if (layout_.planes() == 2) return select(is_chroma, interleaved_chroma(x, row), luma);
    const Value rows = Column{height, layout_.shift_y}.get();
    const Value own_row = select(row < rows, row, row - rows);
    return select(is_chroma, select(row < rows, chroma(0, {x}, own_row), chroma(1, {x}, own_row)), luma);
  }

  Scope& scope_;
  Spec spec_;
  const YuvLayout& layout_;
  FrameReader source_;
};

AnyExpr channel_of(const AnyExpr& chroma, int channel) {
  Draft draft({}, Kind::map, chroma, [](Scope& scope) { return Pixel{scope.read(0)[scope.options<int>()]}; });
  draft.set_channels(1, Order::unnamed);
  return draft.finish(channel);
}

}  // namespace

AnyExpr transcode(std::string_view step, const SourceFrame& source, const SampleMap& map, bool custom,
                  const Target& target) {
  u16 weights = 0;
  for (std::size_t k = 0; k < map.size(); ++k) weights |= custom || (map.at(k) != 0 && map != identity) ? 1 << k : 0;
  const Size source_chroma = chroma_size(layout_of(source.format), source.size);
  const YuvLayout& layout = layout_of(target.format);
  const bool in_blocks = layout.shift_y == 1 && source.size.width % 2 == 0 && source.size.height % 2 == 0 &&
                         source.planes[0].shape().size() == source.size && (target.planes || layout.planes() == 2);
  const auto node = [&](Output output, Size size, int channels) {
    Draft draft(step, Kind::map, source.planes[0], [](Scope& scope) { return FrameWriter(scope, false).pixel(); });
    for (const AnyExpr& plane : std::span(source.planes).subspan(1)) draft.add_input(plane);
    draft.node.numbers = {Number{1} * source.size.width, Number{1} * source.size.height,
                          Number{1} * source_chroma.width, Number{1} * source_chroma.height};
    draft.node.numbers.insert(draft.node.numbers.end(), map.begin(), map.end());
    draft.resize(size);
    draft.set_channels(channels, target.order);
    draft.node.shape.type = target.type;
    if (in_blocks) {
      draft.node.before = [](Scope& scope) { return FrameWriter(scope, true).block(); };
      draft.node.blocks = output == Output::all_planes    ? graph::Blocks::three_rows
                          : output == Output::first_plane ? graph::Blocks::two_rows
                                                          : graph::Blocks::one_pixel;
    }
    return draft.finish(Spec{source.format, target.format, source.is_contiguous(), output, weights});
  };
  const std::vector<Shape> shapes = plane_shapes(target.format, source.size, target.type);
  if (layout.planes() > 1 && !target.planes) {
    return node(Output::all_planes, {source.size.width, contiguous_rows(layout, source.size)}, 1);
  }
  std::vector planes{node(Output::first_plane, shapes[0].size(), shapes[0].channels + (target.alpha ? 1 : 0))};
  if (layout.planes() == 2) planes.push_back(node(Output::chroma, shapes[1].size(), 2));
  // Nodes in blocks share a kernel as they are; other planes do so only as the channels of one node.
  if (layout.planes() == 3 && in_blocks) {
    for (const Output output : {Output::first_chroma, Output::second_chroma})
      planes.push_back(node(output, shapes[1].size(), 1));
  } else if (layout.planes() == 3) {
    const AnyExpr chroma = node(Output::chroma, shapes[1].size(), 2);
    planes.insert(planes.end(), {channel_of(chroma, 0), channel_of(chroma, 1)});
  }
  return frame_of(target.format, planes);
}

}  // namespace onepass::ops
