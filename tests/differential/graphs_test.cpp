// Random graphs over every step. docs/adding-a-step.md says how to run a longer search.
#include <unistd.h>

#include <csignal>
#include <set>

#include "../support.hpp"
#include "check.hpp"
#include "draw.hpp"
#include "examples.hpp"
#include "shrink.hpp"

namespace onepass::test {
namespace {

u32 setting(const char* name, std::size_t fallback) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoul(text) : fallback;
}

/// Nearly all of a GPU's time goes to compiling, which shorter graphs keep down.
Recipe draw_for(Device device, u32 seed) {
  return draw_recipe(seed, static_cast<int>(setting("ONEPASS_TEST_GRAPH_CASES", device == Device::cpu() ? 8 : 2)));
}

/// Names the graph under test if the process dies.
class LastWords {
 public:
  LastWords() {
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTERM}) {
      struct sigaction action = {};
      action.sa_handler = [](int caught) {
        [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
        // Not SA_RESETHAND: NVRTC puts handlers back without their flags, and this would then loop.
        std::signal(caught, SIG_DFL);
        std::raise(caught);
      };
      sigaction(signal, &action, &before_[signal]);
    }
  }
  ~LastWords() {
    for (const auto& [signal, action] : before_) sigaction(signal, &action, nullptr);
  }

  static inline std::string text;

 private:
  std::map<int, struct sigaction> before_;
};

TEST(Steps, EachHasACaseAndIsDrawn) {
  for (const Descriptor& step : descriptors())
    ASSERT_FALSE(cases_of(step).empty()) << step.name << " is not in bench/cases";
  std::set<const Descriptor*> drawn;
  for (u32 seed = 0; seed < descriptors().size(); ++seed) {
    for (const Line& line : draw_recipe(seed).lines) drawn.insert(line.step);
  }
  for (const Descriptor& step : descriptors()) EXPECT_TRUE(drawn.contains(&step)) << step.name;
}

TEST(Steps, AFailureShrinksToItsCause) {
  const Descriptor& culprit = descriptor("sharpen");
  const auto fails = [&](const Recipe& recipe) { return std::ranges::count(recipe.lines, &culprit, &Line::step) != 0; };
  for (u32 round = 0; round < 5; ++round) {
    const Recipe small =
        shrunk(draw_recipe(round * descriptors().size() + (&culprit - descriptors().data())), fails, 999);
    EXPECT_THAT(to_string(small), testing::MatchesRegex("  @0 = [^\n]*; dense; .\n  @1 = @0 . sharpen\n  run @1"));
  }
}

ON_EACH_DEVICE(RandomGraphs);

TEST_P(RandomGraphs, GiveTheUnfusedBitsAndStayInsideTheirViews) {
  const bool on_cpu = GetParam() == Device::cpu();
  const u32 first = setting("ONEPASS_TEST_FIRST_GRAPH", 0);
  const u32 count = setting("ONEPASS_TEST_GRAPHS", (on_cpu ? 10 : 1) * descriptors().size());
  const LastWords last_words;
  std::vector<u32> failed;
  for (u32 seed = first; seed < first + count; ++seed) {
    LastWords::text = fmt::format("died while drawing graph {}\n", seed);
    const Recipe recipe = draw_for(GetParam(), seed);
    LastWords::text = fmt::format("died in graph {}\n{}\n", seed, to_string(recipe));
    const std::string fault = fault_in(recipe, stream());
    if (fault.empty()) continue;
    ADD_FAILURE() << fmt::format("graph {}: {}\n{}", seed, fault, to_string(recipe));
    failed.push_back(seed);
    // A GPU that has met a bad address fails all that follows.
    ASSERT_NO_THROW(stream().wait());
  }
  for (const u32 seed : failed) {
    const auto fails = [&](const Recipe& recipe) {
      LastWords::text = fmt::format("died while shrinking graph {}\n{}\n", seed, to_string(recipe));
      return !fault_in(recipe, stream()).empty();
    };
    const Recipe small = shrunk(draw_for(GetParam(), seed), fails, on_cpu ? 1000 : 40);
    ADD_FAILURE() << fmt::format("graph {} shrinks to: {}\n{}", seed, fault_in(small, stream()), to_string(small));
  }
}

TEST(RandomGraphKernels, Compile) {
  if (has_gpu() || !has_nvrtc()) GTEST_SKIP() << "a GPU compiles them as it runs them, or there is no NVRTC";
  const u32 first = setting("ONEPASS_TEST_FIRST_GRAPH", 0);
  for (u32 seed = first; seed < first + setting("ONEPASS_TEST_GRAPHS", 8); ++seed) {
    const Recipe recipe = draw_for(Device::cuda(), seed);
    SCOPED_TRACE(fmt::format("graph {}\n{}", seed, to_string(recipe)));
    EXPECT_NO_THROW(compile_for_gpus(build(recipe)));
  }
}

}  // namespace
}  // namespace onepass::test
