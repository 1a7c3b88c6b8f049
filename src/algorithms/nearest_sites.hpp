// The exact Euclidean distance transform, from each column's nearest sites.
//
// Along a row, the column that holds the nearest site of all never moves left as x grows. So a few pixels search the
// whole row, and ever more between them search only between their neighbours' answers. Ties go to the leftmost site.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/column_sites.hpp"
#endif

namespace onepass::algorithms {

/// The most that width + height can be for offsets and columns to fit an i16.
constexpr int short_offset_span = 32700;
/// Each search has 1 << this times the samples of the one before.
constexpr int refinement_bits = 3;
constexpr int refinement = 1 << refinement_bits;

/// A key is a squared distance times `chunk_columns`, plus the column's place in its chunk.
template <class Key>
struct Nearest {
  Key key;
  int chunk;

  Key square() const { return key >> 3; }
  int column() const { return chunk_columns * chunk + static_cast<int>(key & (chunk_columns - 1)); }
};

/// The columns that can be nearest to some pixels of one row.
template <class Offset, class Key>
struct Candidates {
  const Chunk<Offset>* offsets;
  const Offset* least;
  int first;
  int last;

  static Key square(Key dx, Key dy) { return dx * dx + dy * dy; }
  int offset_at(int column) const { return reinterpret_cast<const Offset*>(offsets)[column]; }

  bool has_only_sites(int chunk) const {
    Group<u32, sizeof(Chunk<Offset>) / 4> words;
    const Chunk<Offset> down = load_whole(offsets[chunk]);
    memcpy(&words, &down, sizeof words);
    u32 any = 0;
    for (const u32 word : words.at) any |= word;
    return any == 0;
  }

  /// The least key in a chunk, for each of some pixels from `x` on.
  template <int count, int spacing>
  Group<Key, count> keys_in(int chunk, int x) const {
    const Chunk<Offset> down = load_whole(offsets[chunk]);
    const Key across = x - chunk_columns * chunk;
    // Less the pixel's own square, a key is linear in its position.
    Chunk<Key> bases;
    EACH_LANE(k, chunk_columns) bases.at[k] = chunk_columns * (square(k, down.at[k]) - 2 * k * across) + k;
    Group<Key, count> keys;
    EACH_LANE(i, count) {
      Key key = bases.at[0];
      UNROLLED(k, chunk_columns) key = lesser(key, bases.at[k] - 2 * chunk_columns * spacing * k * i);
      keys.at[i] = key + chunk_columns * square(across + spacing * i, 0);
    }
    return keys;
  }

  /// Goes outwards, since near chunks are the likeliest to rule others out.
  Nearest<Key> nearest_to(int x) const {
    const int start = lesser(greater(x, first), last) / chunk_columns;
    Nearest<Key> best{keys_in<1, 0>(start, x).at[0], start};
    for (int step = 1, open = 1; open != 0; ++step) {
      open = 0;
      UNROLLED(right, 2) {
        const int chunk = right != 0 ? start + step : start - step;
        const int gap = right != 0 ? chunk_columns * chunk - x : x - chunk_columns * (chunk + 1) + 1;
        if (chunk < first / chunk_columns || chunk > last / chunk_columns || square(gap, 0) > best.square()) continue;
        open = 1;
        if (square(gap, least[chunk]) > best.square()) continue;
        const Nearest<Key> own{keys_in<1, 0>(chunk, x).at[0], chunk};
        if (own.square() + right <= best.square()) best = own;
      }
    }
    return best;
  }

  struct Several {
    Key keys[refinement];
    int chunks[refinement];
    Nearest<Key> operator[](int i) const { return {keys[i], chunks[i]}; }
  };

  template <int spacing>
  Several nearest_to_each(int x) const {
    constexpr int count = refinement;
    const int end = x + (count - 1) * spacing;
    const int down = offset_at(last);
    Several best;
    if (first == last) {
      EACH_LANE(i, count) {
        best.keys[i] = chunk_columns * square(x + spacing * i - last, down) + last % chunk_columns;
        best.chunks[i] = last / chunk_columns;
      }
      return best;
    }
    // No pixel's nearest site is further than this.
    Key worst = square(greater(last - x, end - last), down);
    EACH_LANE(i, count) best.keys[i] = chunk_columns * (worst + 1), best.chunks[i] = 0;
    for (int chunk = first / chunk_columns; chunk <= last / chunk_columns; ++chunk) {
      const int gap = not_negative(greater(chunk_columns * chunk - end, x - chunk_columns * (chunk + 1) + 1));
      if (square(gap, least[chunk]) > worst) continue;
      const Group<Key, count> keys = keys_in<count, spacing>(chunk, x);
      Key greatest = 0;
      EACH_LANE(i, count) {
        const bool nearer = (keys.at[i] | (chunk_columns - 1)) < best.keys[i];
        best.keys[i] = nearer ? keys.at[i] : best.keys[i];
        best.chunks[i] = nearer ? chunk : best.chunks[i];
        greatest = greater(greatest, best.keys[i]);
      }
      worst = greatest >> 3;
    }
    return best;
  }
};

template <class Offset, class Key>
struct RowSearch {
  ColumnSites<Offset> columns;
  /// The nearest columns of the last search's samples. The first search has none.
  Plane<Offset> coarser;
  int width;

  /// For the pixels from one of those samples to the next.
  Candidates<Offset, Key> after(int sample, int y, int item) const {
    return {&columns.offsets(0, y, item), &columns.least(0, y, item),
            sample < coarser.width ? (&coarser(0, y, item))[sample] : 0,
            sample + 1 < coarser.width ? (&coarser(0, y, item))[sample + 1] : width - 1};
  }
};

/// For samples that lie too far apart to share their work.
template <class Offset, class Key>
struct SearchSamples {
  RowSearch<Offset, Key> search;
  Plane<Offset> answers;
  int shift;

  void operator()(int sample, int y, int item) const {
    answers(sample, y, item) =
        static_cast<Offset>(search.after(sample >> refinement_bits, y, item).nearest_to(sample << shift).column());
  }
};

/// Has a sample for each chunk.
template <class Offset, class Key>
struct SearchChunks {
  RowSearch<Offset, Key> search;
  Plane<Offset> answers;

  void operator()(int sample, int y, int item) const {
    const auto best =
        search.after(sample, y, item).template nearest_to_each<chunk_columns>(refinement * chunk_columns * sample);
    Group<Offset, refinement> columns;
    EACH_LANE(i, refinement) columns.at[i] = static_cast<Offset>(best[i].column());
    group_at<refinement>(answers(refinement * sample, y, item)) = columns;
  }
};

/// With two sets of sites, each pixel must be in one of them. It gets its offset to the other.
template <class Offset, class Key, int sets>
struct SearchPixels {
  static constexpr int count = refinement;
  RowSearch<Offset, Key> searches[sets];
  Plane<f32> distances;
  Plane<Group<Offset, 2>> offsets;

  void operator()(int chunk, int y, int item) const {
    const int x = count * chunk;
    Group<f32, count> roots{};
    Group<Group<Offset, 2>, count> pairs{};
    UNROLLED(set, sets) {
      const auto candidates = searches[set].after(chunk, y, item);
      if (candidates.has_only_sites(chunk)) continue;
      const auto best = candidates.template nearest_to_each<1>(x);
      if (sets == 1 && distances.data != nullptr) roots = distances_of(best);
      if (offsets.data == nullptr) continue;
      UNROLLED(i, count) {
        const int column = best[i].column();
        pairs.at[i].at[0] |= static_cast<Offset>(column - x - i);
        pairs.at[i].at[1] |= static_cast<Offset>(candidates.offset_at(column));
      }
    }
    if (sets == 1 && distances.data != nullptr) store_group(distances, x, y, item, roots);
    if (offsets.data != nullptr) store_group(offsets, x, y, item, pairs);
  }

  template <class Several>
  Group<f32, count> distances_of(const Several& best) const {
    constexpr int exact_in_f32 = 1 << 24;
    const Key far = distances.width + distances.height;
    Group<f32, count> roots;
    Key greatest = 0;
    EACH_LANE(i, count) {
      roots.at[i] = tame_root(static_cast<f32>(best[i].square()));
      greatest = greater(greatest, best[i].square());
    }
    if (greatest < lesser(far * far, Key{exact_in_f32})) return roots;
    UNROLLED(i, count) {
      const Key square = best[i].square();
      roots.at[i] = square >= far * far ? infinite() : static_cast<f32>(sqrt(static_cast<f64>(square)));
    }
    return roots;
  }
};

#ifndef __CUDACC_RTC__
/// A search is long near the line where the nearest site leaps. A warp that is this few threads wide seldom meets it.
constexpr int patch_width = 4;

/// Up to a sample for each chunk.
template <class Offset, class Key, class Machine>
RowSearch<Offset, Key> search_samples(Machine& machine, const Plane<u8>& image, u8 tested) {
  constexpr int widest_first_search = 64;
  RowSearch<Offset, Key> search{find_column_sites<Offset>(machine, image, tested), {}, image.width};
  int shift = 2 * refinement_bits;
  while (image.width >> shift > widest_first_search) shift += refinement_bits;
  for (; shift > refinement_bits; shift -= refinement_bits) {
    const auto answers = machine.template scratch<Offset>(groups_of(1 << shift, image.width), image.height);
    machine.each_in_patches(patch_width, answers.width, image.height,
                            SearchSamples<Offset, Key>{search, answers, shift});
    search.coarser = answers;
  }
  const auto answers = machine.template scratch<Offset>(refinement * search.coarser.width, image.height);
  machine.each_in_patches(patch_width / 2, search.coarser.width, image.height,
                          SearchChunks<Offset, Key>{search, answers});
  search.coarser = answers;
  return search;
}

template <class Offset, class Key, class Machine>
void search_rows(Machine& machine, const Plane<u8>& image) {
  const auto distances = machine.template output<f32>(0);
  const auto offsets = machine.template output<Group<Offset, 2>>(1);
  const auto samples = [&](u8 tested) { return search_samples<Offset, Key>(machine, image, tested); };
  const auto finish = [&](const auto& pass) {
    machine.each_in_patches(patch_width, groups_of(chunk_columns, image.width), image.height, pass);
  };
  if (machine.number(0) == 1) return finish(SearchPixels<Offset, Key, 1>{{samples(255)}, distances, offsets});
  finish(SearchPixels<Offset, Key, 2>{{samples(1), samples(2)}, distances, offsets});
}

/// From a u8 image whose zeros are the sites, gives the distance and the offset to the nearest. Without a site, the
/// offset leads below the image. If the number is 2, the image's two lowest bits are 0 at two sets of sites, and there
/// is no distance.
template <class Machine>
void find_nearest_sites(Machine& machine) {
  const auto image = machine.template input<u8>(0);
  const i64 span = i64{image.width} + image.height;
  if (span > short_offset_span) return search_rows<int, i64>(machine, image);
  // Samples and offsets can both overshoot the image.
  constexpr i64 margin = i64{refinement} * chunk_columns;
  const i64 greatest_key = chunk_columns * Candidates<int, i64>::square(image.width + margin, span + margin);
  if (greatest_key > greatest_int) return search_rows<i16, i64>(machine, image);
  search_rows<i16, int>(machine, image);
}
#endif

}  // namespace onepass::algorithms
