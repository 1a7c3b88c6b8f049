// Each variant changes one thing about the base, a batch of 1920x1080 frames. A case's gap is its time there over the
// time that the base predicts: the same time for each byte moved, plus the time of an empty call.
#include "sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "timing.hpp"

namespace onepass::bench {
namespace {

enum class Batching : std::uint8_t { batch, alone, list };

struct Variant {
  std::string name;
  Size size{1920, 1080};
  Batching batching = Batching::batch;
  i64 indent = 0;
  std::optional<Type> type = {};
  int channels = 0;
  /// Otherwise one case stands for each step, which saves compiles.
  bool every_case = false;
};

std::vector<Variant> variants() {
  std::vector<Variant> all{{.name = "base", .every_case = true},
                           {.name = "odd", .size = {1917, 1079}, .indent = 1, .every_case = true},
                           {.name = "list", .batching = Batching::list},
                           {"64", {64, 64}, Batching::alone},
                           {"vga", {640, 480}, Batching::alone},
                           {"4k", {3840, 2160}, Batching::alone}};
  for (const Type type : {Type::u8, Type::u16, Type::f16, Type::f32})
    all.push_back({.name = std::string(name_of(type)), .type = type});
  for (const int channels : {1, 3, 4}) all.push_back({.name = fmt::format("c{}", channels), .channels = channels});
  all.push_back({"16k", {15360, 8640}, Batching::alone});
  return all;
}

std::string step_of(const Case& definition) { return definition.steps.substr(0, definition.steps.find(' ')); }

/// Nothing if the case has the variant's format already, or cannot have another.
std::optional<Case> reformatted(Case definition, const Variant& variant) {
  if (!variant.type && variant.channels == 0) return definition;
  const Input old = definition.input;
  if (old.complex || !old.made_by.empty() || variant.type == old.type || variant.channels == old.channels) return {};
  if (variant.channels != 0 && old.form != Form::image) return {};
  const auto change = [&](Input& input) {
    if (input.size || input.type != old.type || input.channels != old.channels) return;
    input.type = variant.type.value_or(old.type);
    if (variant.channels != 0) input.channels = variant.channels;
  };
  change(definition.input);
  for (auto& [name, operand] : definition.operands) change(operand);
  definition.npp = nullptr;
  return definition;
}

/// Those that the variant applies to.
std::vector<Case> cases_for(const std::vector<Case>& cases, const Variant& variant) {
  std::vector<Case> kept;
  std::set<std::string> steps;
  for (const Case& definition : cases) {
    if (!steps.insert(step_of(definition)).second && !variant.every_case) continue;
    if (const auto changed = reformatted(definition, variant)) kept.push_back(*changed);
  }
  return kept;
}

/// A case in a variant, ready to be called.
struct Trial {
  Trial(const Case& definition, const Variant& variant, int batch, const Stream& stream) {
    // `batch` counts 4K frames. It takes more small ones to defeat the caches.
    frames = variant.size.width > 3840 ? 1 : variant.size.width == 3840 ? batch : 2 * batch;
    if (variant.batching == Batching::list) {
      prepare_list(definition, variant, stream);
      return;
    }
    const Staged& only = staged.emplace_back(definition, variant.size, frames, stream, variant.indent);
    calls = variant.batching == Batching::alone || definition.single ? frames : 1;
    for (int k = 0; k < calls; ++k) {
      const AnyPrepared call(stream, std::array{only.expr(calls == frames ? Frame(k) : std::nullopt)});
      work.emplace_back([call, stream] { call(stream); });
    }
    bytes = only.bytes();
  }

  void prepare_list(const Case& definition, const Variant& variant, const Stream& stream) {
    constexpr int sizes = 4;
    const int share = std::max(frames / sizes, 1);
    frames = share * sizes;
    std::vector<AnyExpr> items;
    for (i64 k = 0; k < sizes; ++k) {
      const Size size{variant.size.width - 160 * k, variant.size.height + 72 * (k - 1)};
      const Staged& some = staged.emplace_back(definition, size, share, stream);
      for (int frame = 0; frame < share; ++frame) items.push_back(some.expr(frame));
      bytes += some.bytes() / sizes;
    }
    work.emplace_back([call = AnyPreparedList(stream, items), stream] { call(stream); });
  }

  std::vector<Staged> staged;
  std::vector<Work> work;
  int frames = 0;
  int calls = 1;
  /// Of one frame.
  double bytes = 0;
};

/// For one frame. A zero stands for a figure that is not known.
struct Timing {
  Case definition;
  double us = 0;
  double floor_us = 0;
  double peer_us = 0;
  double gap = 0;

  double times_floor() const { return us / floor_us; }
  double times_peer() const { return peer_us > 0 ? us / peer_us : 0; }
};

class Sweeper {
 public:
  explicit Sweeper(const Sweep& sweep) : sweep_(sweep), stream_(sweep.setting.stream) {
    const AnyPrepared empty(stream_, std::array{Image<u8>({16, 1}, stream_).array() | parse("bit_not")});
    constexpr int calls = 16;
    call_us_ = median_us(stream_,
                         [&] {
                           for (int k = 0; k < calls; ++k) empty(stream_);
                         }) /
               calls;
    if (!sweep.json) fmt::print("An empty call takes {:.1f}. Microseconds a frame.\n", call_us_);
  }

  void run(const std::vector<Case>& all, const Variant& variant) {
    const std::vector<Case> cases = cases_for(all, variant);
    compile_ahead(stream_, cases.size(), [&](std::size_t k, const Stream& stream) {
      const Trial trial(cases[k], variant, sweep_.setting.frames, stream);
      stream.wait();
    });
    std::vector<Timing> timings;
    std::string refused;
    for (const Case& definition : cases) {
      try {
        timings.push_back(time(definition, variant));
      } catch (const Error&) {
        stream_.wait();  // a failure on the device ends the sweep
        refused += " " + definition.name;
      }
    }
    forget_drawings();
    if (sweep_.json) return record(variant, timings);
    fmt::print("\n{}: {} cases{}{}\n", variant.name, timings.size(), refused.empty() ? "" : "; refused:", refused);
    if (variant.name == "base") {
      print_worst(timings, "the floor", &Timing::times_floor, 1.25);
    } else {
      print_worst(timings, "the base", &Timing::gap, 1.3);
    }
    print_worst(timings, on_cpu() ? "OpenCV" : "NPP", &Timing::times_peer, on_cpu() ? 1.5 : 1);
    std::fflush(stdout);
  }

  const nlohmann::ordered_json& rows() const { return rows_; }

 private:
  bool on_cpu() const { return stream_.device() == Device::cpu(); }

  Timing time(const Case& definition, const Variant& variant) {
    const Trial trial(definition, variant, sweep_.setting.frames, stream_);
    const Work work = [&] {
      for (const Work& call : trial.work) call();
    };
    Timing timing{definition, median_us(stream_, work, sweep_runs(stream_)) / trial.frames,
                  trial.bytes / sweep_.setting.bytes_per_us};
    const double overhead_us = call_us_ * trial.calls / trial.frames;
    if (variant.name == "base") us_per_byte_[definition.name] = std::max(timing.us - overhead_us, 0.0) / trial.bytes;
    timing.gap = timing.us / (us_per_byte_[definition.name] * trial.bytes + overhead_us);
    if (variant.batching != Batching::list) timing.peer_us = time_peer(trial, variant);
    return timing;
  }

  double time_peer(const Trial& trial, const Variant& variant) const {
    Setting setting = sweep_.setting;
    setting.size = variant.size;
    setting.frames = trial.frames;
    try {
      for (const auto& [name, call] : peer_of(trial.staged[0], setting))
        return peer_us(call, trial.frames, stream_, sweep_runs(stream_));
    } catch (const Error&) {  // the peer refuses this size or alignment
    }
    return 0;
  }

  void print_worst(std::vector<Timing> timings, std::string_view against,
                   const std::function<double(const Timing&)>& ratio, double target) const {
    std::erase_if(timings, [&](const Timing& each) { return ratio(each) == 0; });
    if (timings.empty()) return;
    std::ranges::sort(timings, std::greater(), ratio);
    std::vector<double> ratios;
    std::ranges::transform(timings, std::back_inserter(ratios), ratio);
    fmt::print("  times {}: {}\n", against, summary_of(ratios, target));
    for (std::size_t k = 0; k < std::min(sweep_.worst, timings.size()); ++k) {
      fmt::print("  {:8.2f}  {:<28} {:9.1f}, floor {:.1f}\n", ratios[k], timings[k].definition.name, timings[k].us,
                 timings[k].floor_us);
    }
  }

  void record(const Variant& variant, const std::vector<Timing>& timings) {
    for (const Timing& each : timings) {
      const Input& input = each.definition.input;
      const bool plain = input.form == Form::image && !input.complex && !input.planar && !input.size &&
                         input.made_by.empty() && input.pattern == nullptr && !input.range;
      rows_.push_back(
          {{"name", each.definition.name},
           {"variant", variant.name},
           {"us", each.us},
           {"floor_us", each.floor_us},
           {on_cpu() ? "opencv_us" : "npp_us", each.peer_us > 0 ? nlohmann::ordered_json(each.peer_us) : nullptr},
           {"gap", each.gap},
           {"steps", with_size(each.definition.steps, variant.size)},
           {"type", name_of(input.type)},
           {"shape", {variant.size.height, variant.size.width, input.channels}},
           {"noise", plain}});
    }
  }

  const Sweep& sweep_;
  const Stream& stream_;
  double call_us_;
  std::map<std::string, double> us_per_byte_;
  nlohmann::ordered_json rows_ = nlohmann::ordered_json::array();
};

}  // namespace

std::string summary_of(const std::vector<double>& ratios, double target) {
  double logs = 0;
  for (const double ratio : ratios) logs += std::log(ratio);
  return fmt::format("geometric mean {:.2f}; {} of {} are over {}", std::exp(logs / static_cast<double>(ratios.size())),
                     std::ranges::count_if(ratios, [&](double each) { return each > target; }), ratios.size(), target);
}

std::vector<std::string> variant_names() {
  std::vector<std::string> names;
  std::ranges::transform(variants(), std::back_inserter(names), &Variant::name);
  return names;
}

void sweep_cases(const std::vector<Case>& cases, const std::vector<std::string>& names, const Sweep& sweep) {
  Sweeper sweeper(sweep);
  std::vector<Variant> all = variants();
  const auto is_named = [&](const Variant& each) { return names.empty() || std::ranges::count(names, each.name) != 0; };
  all[0].every_case = std::ranges::any_of(all, [&](const Variant& each) { return each.every_case && is_named(each); });
  for (const Variant& variant : all) {
    if (variant.name == "base" || is_named(variant)) sweeper.run(cases, variant);
  }
  if (sweep.json) fmt::print("{}\n", sweeper.rows().dump(2));
}

}  // namespace onepass::bench
