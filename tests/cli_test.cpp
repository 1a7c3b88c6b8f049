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

  Outcome onepass(const std::string& arguments, const std::string& out = "out.txt") const {
    const std::string program = std::filesystem::canonical("/proc/self/exe").parent_path() / "onepass";
    const int status =
        std::system(fmt::format("cd '{}' && '{}' {} > {} 2> error.txt", folder / "", program, arguments, out).c_str());
    return {WEXITSTATUS(status), read_text(folder / "out.txt"), read_text(folder / "error.txt")};
  }

  std::vector<Number> values_in(const std::string& name) const {
    return download(read_array(folder / name, stream), stream).values;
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
      {"run 'formula expression=a+' in.npy -o out.npy", 2, "at character 3"},
      {"run copy in.npy", 2, "-o"},
      {"run copy in.npy -o out.npy --device gpu", 2, "gpu"},
      {"run copy in.npy -o .", 2, "overwritten"},
      {"run copy in.npy in.npy -o out.npy", 2, "folder"},
      {"run copy in.npy in.png -o out --format npy", 2, "both be written to out/in.npy"},
      {"run copy - -o - --raw 4x4", 2, "1920x1080:rgb24"},
      {"run copy - -o - --raw 4x:gray", 2, "1920x1080"},
      {"run @missing.txt in.npy", 1, "missing.txt"},
      {"run 'Gausian sigma=1' in.npy", 2, "did you mean gaussian?"},
      {"ops nppiTranspose_8u_C1R", 2, "did you mean transpose?"},
      {"ops nppiFilterGaussBorder_8u_C1R_Ctx", 2, "did you mean gaussian?"},
      {"frobnicate", 2, "frobnicate"}};
  for (const auto& [arguments, code, word] : cases) {
    const Outcome outcome = onepass(arguments);
    EXPECT_EQ(outcome.code, code) << arguments;
    EXPECT_THAT(outcome.error, HasSubstr(word));
    EXPECT_EQ(std::ranges::count(outcome.error, '\n'), 1) << outcome.error;
    EXPECT_FALSE(std::filesystem::exists(folder / "out.npy"));
  }
}

TEST_F(Cli, AFullStandardOutputIsAnError) {
  std::filesystem::create_symlink("/dev/full", folder / "full");
  for (const char* arguments : {"run sum in.npy", "run copy in.npy -o -", "ops"}) {
    const Outcome outcome = onepass(arguments, "full");
    EXPECT_EQ(outcome.code, 1) << arguments;
    EXPECT_THAT(outcome.error, HasSubstr("cannot write")) << arguments;
  }
}

TEST_F(Cli, OneBadFileDoesNotStopTheRest) {
  std::filesystem::create_directory(folder / "results");
  EXPECT_EQ(onepass("run square missing.npy in.npy -o results").code, 1);
  EXPECT_THAT(download(read_array(folder / "results/in.npy", stream), stream).values,
              testing::ElementsAre(9, 2.25, infinity));
}

TEST_F(Cli, AFolderKeepsItsOrderAndItsFolders) {
  std::filesystem::create_directories(folder / "photos/inner");
  std::string expected;
  for (int k = 10; k < 40; ++k) {
    const std::string name = fmt::format("photos/{}{}.png", k < 39 ? "" : "inner/", k);
    write_array(folder / name, upload(row_of(Type::u8, {1, Number(k)}), stream), stream);
    expected += fmt::format("{{\"file\":\"{}\",\"sum\":[{}]}}\n", name, k + 1);
  }
  for (const std::string name : {"photos/20_bad.jpg", "photos/notes.txt", "photos/._10.png"})
    write_text(folder / name, "no");
  const Outcome sums = onepass("run sum photos -r -j 4");
  EXPECT_EQ(sums.out, expected);
  EXPECT_EQ(sums.code, 1);
  EXPECT_THAT(sums.error,
              testing::MatchesRegex("onepass: photos/20_bad.jpg: .*onepass: 30 files done in .*; 1 failed\n"));
  onepass("run 'add value=1' photos -r -o made --format tiff");
  EXPECT_THAT(values_in("made/inner/39.tiff"), testing::ElementsAre(2, 40));
}

TEST_F(Cli, RawFramesPassThroughAPipe) {
  write_text(folder / "video", "abcdefghijklm");
  write_text(folder / "chain.txt", "\xef\xbb\xbf# To capitals\r\nsubtract value=32\r\n  # and turned\r| transpose\r\n");
  const Outcome piped = onepass("run @chain.txt - -o - --raw 2x2:gray < video");
  EXPECT_EQ(piped.out, "ACBDEGFHIKJL");
  EXPECT_EQ(piped.code, 1);
  EXPECT_THAT(piped.error, HasSubstr("ends 1 bytes into a frame of 4"));
  EXPECT_EQ(onepass("run sum video --raw 13x1:gray").out, "{\"frame\":1,\"sum\":[1339]}\n");
  EXPECT_EQ(onepass("run copy video --raw 1x1:gray -o frames").code, 0);
  EXPECT_THAT(values_in("frames/000013.png"), testing::ElementsAre('m'));
  EXPECT_EQ(onepass("run copy - -o - --format npy < in.npy").out, read_text(folder / "in.npy"));
}

TEST_F(Cli, EachPartGoesToAFileOfItsOwn) {
  EXPECT_EQ(onepass("run min_index in.npy -o least.npy").code, 0);
  EXPECT_THAT(values_in("least.value.npy"), testing::ElementsAre(1.5));
  EXPECT_THAT(values_in("least.x.npy"), testing::ElementsAre(1));
}

TEST_F(Cli, OpsListsTheDescriptors) {
  EXPECT_EQ(nlohmann::json::parse(onepass("ops --json").out).size(), descriptors().size());
  const nlohmann::json add = nlohmann::json::parse(onepass("ops add --json").out)[0];
  EXPECT_EQ(add["family"], "Arithmetic");
  EXPECT_EQ(add["npp"][0], "nppiAdd");
  EXPECT_THAT(onepass("ops resize").out, HasSubstr("interpolation=linear"));
  EXPECT_THAT(onepass("ops --npp").out, HasSubstr("| `nppiTranspose` | [transpose](steps.md#transpose) |"));
}

TEST_F(Cli, TheGeneratedPagesAreCurrent) {
  const std::filesystem::path docs = ONEPASS_SOURCE_DIR "/docs";
  if (!exists(docs)) GTEST_SKIP() << "the source tree is not here";
  for (const auto& [flag, page] : {std::pair("--markdown", "steps.md"), std::pair("--npp", "npp-table.md")}) {
    EXPECT_TRUE(read_text(docs / page) == onepass(fmt::format("ops {}", flag)).out)
        << "run: build/onepass ops " << flag << " > docs/" << page;
  }
}

}  // namespace
}  // namespace onepass::test
