#include "cuda/algorithms/passes_machine.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>

#include "base/math.hpp"
#include "texts/basins.hpp"
#include "texts/column_sites.hpp"
#include "texts/components.hpp"
#include "texts/forest.hpp"
#include "texts/hog_cells.hpp"
#include "texts/hough_votes.hpp"
#include "texts/marks.hpp"
#include "texts/match_directly.hpp"
#include "texts/match_scores.hpp"
#include "texts/match_tiles.hpp"
#include "texts/nearest_sites.hpp"
#include "texts/outlines.hpp"
#include "texts/pass_kernels.hpp"
#include "texts/passes.hpp"
#include "texts/prefix_counts.hpp"
#include "texts/region_totals.hpp"
#include "texts/tile_fourier.hpp"
#include "texts/tile_unions.hpp"

namespace onepass::cuda {

Entry PassMachine::entry_for(const std::type_info& pass, const std::string& definitions) {
  static const std::string& text = *new std::string(
      std::string(texts::passes) + texts::prefix_counts + texts::forest + texts::tile_unions + texts::components +
      texts::marks + texts::basins + texts::region_totals + texts::column_sites + texts::nearest_sites +
      texts::outlines + texts::hough_votes + texts::tile_fourier + texts::match_scores + texts::match_directly +
      texts::hog_cells + texts::match_tiles + texts::pass_kernels);
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(pass.name(), nullptr, nullptr, nullptr),
                                                    std::free);
  if (!name) throw std::bad_alloc();
  // A profiler then shows which pass a kernel runs.
  const std::string type = name.get();
  const std::string plain = type.substr(0, type.find('<'));
  const std::string& kernel = *new std::string("run" + plain.substr(plain.rfind(':') + 1));
  return {text.c_str(), definitions + "#define PASS " + type + "\n#define RUN_PASS " + kernel, kernel.c_str()};
}

Grid PassMachine::grid_over(int most_across, int columns, int rows) const {
  constexpr int threads = 128;
  // Beyond a few waves of blocks, a thread takes several rows, which is cheaper than starting another.
  constexpr i64 blocks_per_multiprocessor = 128;
  const auto across = static_cast<int>(std::bit_ceil<u32>(std::min({most_across, columns, threads})));
  const int down = threads / across;
  const i64 x = ceil_div(columns, across);
  const i64 most_rows =
      std::min<i64>(ceil_div(blocks_per_multiprocessor * launcher_.multiprocessors(), x), max_grid_rows);
  return {{x, std::min(ceil_div(rows, down), most_rows), layers()}, {across, down}};
}

Grid PassMachine::tally_grid(int bins, int rows) const {
  constexpr int threads = 512;
  constexpr i64 blocks_per_multiprocessor = 4;
  const i64 lines = i64{rows} * std::max(items(), 1);
  return {{ceil_div(blocks_per_multiprocessor * launcher_.multiprocessors(), lines), std::min<i64>(rows, max_grid_rows),
           layers()},
          {threads, 1},
          bins * static_cast<int>(sizeof(int))};
}

}  // namespace onepass::cuda
