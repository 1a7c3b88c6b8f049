#include "support.hpp"

namespace onepass::test {
namespace {

TEST(Text, ChainsPrintWhatTheyParse) {
  for (const char* text :
       {"gray", "add value=[1,2.5,-3] scale=2 | convert type=bf16", "filter kernel=[[1,2],[3,0.1]] border=wrap",
        "add value=9223372036854775807", "add value=[inf,-inf,nan,-0.0]", "resize width=3 height=4 antialias=true"}) {
    EXPECT_EQ(to_string(parse(text)), text);
  }
}

TEST(Text, SpacingAndQuotesAreForgiven) {
  EXPECT_EQ(to_string(parse("\tadd value = [1, 2]|gaussian  sigma=.5 border=\"wrap\"\r\n")),
            "add value=[1,2] | gaussian sigma=0.5 border=wrap");
  std::string asked;
  const Stream stream(Device::cpu());
  parse(R"(add value=@"my | file.npy")", [&](const std::string& name) {
    asked = name;
    return Vector<u8>(1, stream).array();
  });
  EXPECT_EQ(asked, "my | file.npy");
}

TEST(Text, TheTypedDefaultsAreTheDescriptors) {
  EXPECT_EQ(to_string(add(1) | pad({}) | resize({1, 2}) | letterbox({1, 2}) | warp_affine({{1, 0, 0}, {0, 1, 0}}) |
                      gaussian(1) | box(3) | gradient_magnitude()),
            "add value=1 | pad | resize width=1 height=2 | letterbox width=1 height=2 | warp_affine "
            "matrix=[[1,0,0],[0,1,0]] | "
            "gaussian sigma=1 | box size=3 | gradient_magnitude");
}

TEST(Text, MistakesAreNamed) {
  const auto refused = [](const std::string& text, const std::string& words) {
    EXPECT_THAT([&] { parse(text); }, fails_with<SyntaxError>(words));
  };
  refused("", "expected a step");
  refused("gray |", "expected a step");
  refused("grey", "unknown step 'grey'");
  refused("box radius=3", "box: unknown argument 'radius'; it takes size, border, value");
  refused("box", "box: the argument size");
  refused("box size=3 size=5", "twice");
  refused("gray sharpen", "expected key=value");
  refused("box size=3 border=edge", "replicate, constant");
  refused("from_nv12 range=full", "bt601");
  refused("add value=1,5", "add: expected value to be a number");
  refused("add value=[1,2", "add: expected value");
  for (const char* list : {"[]", "[1,]", "[1 2]", "[[1],2]", "[1,[2]]", "[[[1]]]", "[1]2", "[1e999]"})
    refused(std::string("add value=") + list, "add: expected value");
  refused("filter kernel=[[1,2],[3]]", "one length");
  refused("add value=" + std::string(100000, '['), "add: expected value");
}

}  // namespace
}  // namespace onepass::test
