#include <sys/wait.h>

#include <nlohmann/json.hpp>

#include "support.hpp"

namespace onepass::test {
namespace {
using testing::HasSubstr;

class Cli : public testing::Test {
 protected:
  struct Outcome {
    int code;
    std::string out;
    std::string error;
  };

  Outcome onepass(const std::string& arguments) const {
    const std::string program = std::filesystem::canonical("/proc/self/exe").parent_path() / "onepass";
    const int status =
        std::system(fmt::format("cd '{}' && '{}' {} > out.txt 2> error.txt", folder / "", program, arguments).c_str());
    return {WEXITSTATUS(status), read_text(folder / "out.txt"), read_text(folder / "error.txt")};
  }

  void SetUp() override {
    write_array(folder / "in.npy", upload(row_of(Type::f32, {3, 1.5, infinity}), stream), stream);
  }

  Stream stream{Device::cpu()};
  TemporaryFolder folder;
};

TEST_F(Cli, ArraysGoToAFileAndStatisticsPrint) {
  EXPECT_EQ(onepass("run 'add value=@in.npy | convert type=u8' in.npy -o out.png").code, 0);
  EXPECT_THAT(download(read_array(folder / "out.png", stream), stream).values, testing::ElementsAre(6, 3, 255));
  EXPECT_EQ(onepass("run min_index in.npy --device cpu").out, "{\"value\":[1.5],\"x\":[1],\"y\":[0]}\n");
  EXPECT_EQ(onepass("run sum in.npy").out, "{\"sum\":[\"Infinity\"]}\n");
  EXPECT_THAT(onepass("explain 'square | sharpen' in.npy").out, HasSubstr("kernel 1 (window): square | sharpen"));
  EXPECT_THAT(onepass("explain 'square | sharpen' in.npy --no-fuse").out, HasSubstr("2 kernels"));
  EXPECT_THAT(onepass("devices").out, HasSubstr("cuda:0"));
}

TEST_F(Cli, AnErrorIsOneLineAndWritesNothing) {
  const std::vector<std::tuple<std::string, int, std::string>> cases{
      {"run 'crop x=9 y=0 width=1 height=1' in.npy -o out.npy", 1, "crop"},
      {"run copy missing.npy -o out.npy", 1, "missing.npy"},
      {"run copy in.npy -o out.npy --device cuda:99", 1, ""},
      {"run 'blur\nsize=3' in.npy -o out.npy", 2, "blur"},
      {"run copy in.npy", 2, "-o"},
      {"run copy in.npy -o out.npy --device gpu", 2, "gpu"},
      {"run copy in.npy -o .", 2, "overwritten"},
      {"frobnicate", 2, "frobnicate"}};
  for (const auto& [arguments, code, word] : cases) {
    const Outcome outcome = onepass(arguments);
    EXPECT_EQ(outcome.code, code) << arguments;
    EXPECT_THAT(outcome.error, HasSubstr(word));
    EXPECT_EQ(std::ranges::count(outcome.error, '\n'), 1) << outcome.error;
    EXPECT_FALSE(std::filesystem::exists(folder / "out.npy"));
  }
}

TEST_F(Cli, OneBadFileDoesNotStopTheRest) {
  std::filesystem::create_directory(folder / "results");
  EXPECT_EQ(onepass("run square missing.npy in.npy -o results").code, 1);
  EXPECT_THAT(download(read_array(folder / "results/in.npy", stream), stream).values,
              testing::ElementsAre(9, 2.25, infinity));
}

TEST_F(Cli, OpsListsTheDescriptors) {
  const nlohmann::json steps = nlohmann::json::parse(onepass("ops --json").out);
  ASSERT_EQ(steps.size(), descriptors().size());
  EXPECT_EQ(steps[0]["name"], "add");
  EXPECT_EQ(steps[0]["npp"][0], "nppiAdd");
  EXPECT_THAT(onepass("ops resize").out, HasSubstr("interpolation=linear"));
}

TEST_F(Cli, TheReferencePageIsCurrent) {
  const std::filesystem::path page = ONEPASS_SOURCE_DIR "/docs/steps.md";
  if (!exists(page.parent_path())) GTEST_SKIP() << "the source tree is not here";
  EXPECT_EQ(read_text(page), onepass("ops --markdown").out) << "run: build/onepass ops --markdown > docs/steps.md";
}

}  // namespace
}  // namespace onepass::test
