// A chain that is slower fused than unfused shows a fault in the planner's costs.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <random>

#include "sweep.hpp"
#include "timing.hpp"

namespace onepass::bench {
namespace {

/// A few of each kind that can fuse, cheap and costly. `$w` and `$h` are the size of the step's input.
constexpr std::array steps{"add value=7",
                           "multiply value=3",
                           "divide value=3",
                           "sqrt",
                           "pow value=0.8",
                           "log",
                           "gamma curve=bt709",
                           "gray",
                           "to_space space=hsv",
                           "to_space space=lab",
                           "convert type=f32",
                           "convert type=u8",
                           "duplicate_channel",
                           "threshold value=100 when=less",
                           "normalize mean=1 stddev=3",
                           "flip direction=both",
                           "transpose",
                           "crop x=5 y=3 width=$w*7/8 height=$h*7/8",
                           "pad left=16 top=16 right=16 bottom=16 border=mirror",
                           "resize width=$w*3/4 height=$h*3/4",
                           "resize width=$w*5/4 height=$h*5/4",
                           "resize width=$w/3 height=$h/3",
                           "resize width=$w*3/4 height=$h*3/4 interpolation=cubic",
                           "resize width=$w/2 height=$h/2 interpolation=area",
                           "rotate angle=10",
                           "demosaic pattern=grbg",
                           "gaussian sigma=1 size=3",
                           "gaussian sigma=1.1 size=5",
                           "gaussian sigma=2 size=11",
                           "gaussian sigma=1.1 size=5 border=mirror",
                           "gaussian sigma=4",
                           "gaussian sigma=6",
                           "box size=5",
                           "sharpen",
                           "gradient_magnitude norm=l1",
                           "median size=3",
                           "median size=5",
                           "dilate size=3",
                           "erode size=7",
                           "bilateral size=5 sigma_value=30 sigma_space=2"};
constexpr std::array endings{"sum", "mean_stddev", "min_max_index", "histogram bins=256 low=0 high=256", "planar"};

const std::array inputs{Input{Type::u8, 1}, Input{Type::u8, 3}, Input{Type::f32, 1}};

constexpr double target = 1.1;

struct Contest {
  std::size_t input;
  std::string text;
  double fused_us = INFINITY;
  double unfused_us = INFINITY;

  double ratio() const { return fused_us / unfused_us; }
};

Contest random_chain(const std::vector<Array>& frames, std::mt19937& random) {
  Contest chain{random() % frames.size(), ""};
  AnyExpr expr = frames[chain.input];
  for (std::size_t left = 2 + random() % 7; left > 0;) {
    const bool ends = left == 1 && random() % 3 == 0;
    const std::string step = with_size(ends ? endings.at(random() % endings.size()) : steps.at(random() % steps.size()),
                                       expr.shape().size());
    try {
      expr = expr | parse(step);
    } catch (const Error&) {
      continue;  // it does not take this format
    }
    chain.text += (chain.text.empty() ? "" : " | ") + step;
    --left;
  }
  return chain;
}

void print(const std::vector<Contest>& chains, const std::vector<Array>& frames, bool all) {
  std::vector<double> ratios;
  std::ranges::transform(chains, std::back_inserter(ratios), &Contest::ratio);
  fmt::print("Microseconds a frame.\n\nfused over unfused: {}\n", summary_of(ratios, target));
  for (const Contest& chain : chains) {
    if (!all && chain.ratio() <= target) break;
    const Shape& shape = frames[chain.input].shape();
    fmt::print("{:6.2f} {:9.1f} / {:<9.1f} {}x{}: {}\n", chain.ratio(), chain.fused_us, chain.unfused_us,
               name_of(shape.type), shape.channels, chain.text);
  }
}

}  // namespace

void sweep_chains(int count, unsigned seed, const std::vector<std::string>& given, const Sweep& sweep) {
  const Stream& stream = sweep.setting.stream;
  const Size size = sweep.setting.size;
  const int batch = sweep.setting.frames;
  std::vector<Array> frames;
  std::vector<Contest> chains;
  for (const Input& input : inputs) {
    frames.push_back(Staged({"chain", "", input}, size, batch, stream).array("input", std::nullopt));
    for (const std::string& text : given) chains.push_back({frames.size() - 1, with_size(text, size)});
  }
  std::mt19937 random(seed);
  for (int k = 0; given.empty() && k < count; ++k) chains.push_back(random_chain(frames, random));

  const auto exprs = [&](const Contest& chain) { return std::array{frames[chain.input] | parse(chain.text)}; };
  compile_ahead(stream, 2 * chains.size(), [&](std::size_t k, const Stream& own) {
    const AnyPrepared call(own, exprs(chains[k / 2]), {}, {.fuse = k % 2 == 0, .own_scratch = false});
    own.wait();
  });
  std::erase_if(chains, [&](const Contest& chain) {
    try {
      exprs(chain);
    } catch (const SyntaxError&) {
      throw;
    } catch (const Error& error) {
      std::fprintf(stderr, "onepass-bench: %s\n", error.what());
      return true;
    }
    return false;
  });
  const auto time = [&](const Contest& chain, bool fuse) {
    const AnyPrepared call(stream, exprs(chain), {}, {.fuse = fuse});
    const Work work = [&] { call(stream); };
    return median_us(stream, work, sweep_runs(stream)) / batch;
  };
  for (Contest& chain : chains) {
    // A chain that loses is timed again, in case something disturbed it.
    for (int round = 0; round == 0 || (round < 3 && chain.ratio() > target); ++round) {
      chain.fused_us = std::min(chain.fused_us, time(chain, true));
      chain.unfused_us = std::min(chain.unfused_us, time(chain, false));
    }
  }
  std::ranges::sort(chains, std::greater(), &Contest::ratio);
  if (!sweep.json) return print(chains, frames, !given.empty());
  auto rows = nlohmann::ordered_json::array();
  for (const Contest& chain : chains) {
    rows.push_back({{"name", chain.text},
                    {"input", to_string(frames[chain.input].shape())},
                    {"us", chain.fused_us},
                    {"unfused_us", chain.unfused_us}});
  }
  fmt::print("{}\n", rows.dump(2));
}

}  // namespace onepass::bench
