#include <spng.h>

#include <sstream>

#include "support.hpp"

namespace onepass::test {
namespace {
using testing::ElementsAre;
using namespace std::string_literals;

class Files : public testing::Test {
 protected:
  Host read(const std::string& name) const { return download(read_array(folder / name, stream), stream); }
  void write(const std::string& name, const Host& host) const {
    write_array(folder / name, upload(host, stream), stream);
  }

  Host read_npy(const std::string& dict, const std::string& data) const {
    write_text(folder / "a.npy", "\x93NUMPY\x01\x00"s + static_cast<char>(dict.size()) + '\0' + dict + data);
    return read("a.npy");
  }

  Stream stream{Device::cpu()};
  TemporaryFolder folder;
};

TEST_F(Files, NpyKeepsEveryTypeAndShape) {
  for (const Host& host : hosts_of_all_types({5, 3})) {
    write("a.npy", host);
    EXPECT_TRUE(same(read("a.npy"), host));
  }
  Host host = random_host(image_shape(Type::f32, 3, {5, 2}));
  host.shape.planar = true;
  write("a.npy", host);
  EXPECT_THAT(read_text(folder / "a.npy"),
              testing::HasSubstr("{'descr': '<f4', 'fortran_order': False, 'shape': (3, 2, 5,), }"));
  write("b.npy", read_npy("{'descr': '|u1', 'fortran_order': False, 'shape': (1, 2, 1), }", "ab"));
  EXPECT_THAT(read_text(folder / "b.npy"), testing::HasSubstr("(1, 2, 1,)"));
}

TEST_F(Files, NpyInAnyOrder) {
  EXPECT_THAT(read_npy("{'descr': '>u2', 'fortran_order': False, 'shape': (2,), }", "\1\2\0\3"s).values,
              ElementsAre(258, 3));
  EXPECT_THAT(read_npy("{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3), }", "\1\4\2\5\3\6").values,
              ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(read_npy("{'descr': '|b1', 'fortran_order': False, 'shape': ()}\n", "\1").values, ElementsAre(1));
}

TEST_F(Files, BadNpyIsRefused) {
  const auto refused = [&](const std::string& type, const std::string& shape, const std::string& words) {
    EXPECT_THAT([&] { read_npy("{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + "}", "abcd"); },
                fails_with(words));
  };
  refused("'<u8'", "(1,)", "'<u8' is not supported");
  refused("'|u1'", "(9,)", "expected 9 bytes of data, got 4");
  refused("'|u1'", "(99999999, 99999999)", "over the limit");
  refused("'|u1'", "(-1,)", "shape");
  refused("'|u1'", "(1, 1, 7)", "channels");
  refused("'|u1", "(1,)", "malformed");
}

TEST_F(Files, PngIsLossless) {
  for (const Type type : {Type::u8, Type::u16}) {
    for (int channels = 1; channels <= 4; ++channels) {
      const Host host = random_host(image_shape(type, channels, {7, 5}));
      write("a.PNG", host);
      EXPECT_TRUE(same(read("a.PNG"), host));
    }
  }
}

TEST_F(Files, APaletteWithTransparencyBecomesRgba) {
  spng_ctx* context = spng_ctx_new(SPNG_CTX_ENCODER);
  spng_ihdr header{2, 1, 4, SPNG_COLOR_TYPE_INDEXED, 0, 0, 0};
  spng_plte palette{2, {{1, 2, 3, 0}, {4, 5, 6, 0}}};
  spng_trns transparency{0, 0, 0, 0, 1, {9}};
  std::FILE* file = std::fopen((folder / "a.png").c_str(), "wb");
  spng_set_png_file(context, file);
  spng_set_ihdr(context, &header);
  spng_set_plte(context, &palette);
  spng_set_trns(context, &transparency);
  ASSERT_EQ(spng_encode_image(context, "\x10", 1, SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE), 0);
  spng_ctx_free(context);
  std::fclose(file);
  EXPECT_THAT(read("a.png").values, ElementsAre(4, 5, 6, 255, 1, 2, 3, 9));
}

TEST_F(Files, JpegOpensUpright) {
  // Each orientation's corners, in reading order, for a picture stored as 0 80 / 160 240.
  const std::array<std::array<int, 4>, 8> corners{
      {{0, 1, 2, 3}, {1, 0, 3, 2}, {3, 2, 1, 0}, {2, 3, 0, 1}, {0, 2, 1, 3}, {2, 0, 3, 1}, {3, 1, 2, 0}, {1, 3, 0, 2}}};
  const auto quarters = [](Size size, const std::array<int, 4>& order) {
    return make_host(image_shape(Type::u8, 3, size),
                     [&](i64 x, i64 y, int) { return 80 * order.at(2 * y / size.height * 2 + 2 * x / size.width); });
  };
  write("plain.jpg", quarters({32, 16}, corners[0]));
  for (char orientation = 1; orientation <= 8; ++orientation) {
    const std::string exif =
        "\xff\xe1\0\x22"s + "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0"s + orientation + std::string(6, '\0');
    write_text(folder / "turned.jpg", read_text(folder / "plain.jpg").insert(2, exif));
    EXPECT_TRUE(close_to(read("turned.jpg"),
                         quarters(orientation < 5 ? Size{32, 16} : Size{16, 32}, corners.at(orientation - 1)), 1));
  }
}

TEST_F(Files, DamagedOrOversizedPicturesAreRefused) {
  for (const std::string name : {"a.jpg", "a.png", "a.tif"}) {
    write(name, random_host(image_shape(Type::u8, 3, {64, 64})));
    EXPECT_THAT([&] { read_array(folder / name, stream, {.max_pixels = 4095}); },
                fails_with("over the limit of 4095 pixels"));
    const std::string whole = read_text(folder / name);
    write_text(folder / name, whole.substr(0, whole.size() * 2 / 3));
    EXPECT_THAT([&] { read(name); }, fails_with(name + ": bad"));
  }
  write_text(folder / "a.jpg", "hello");
  EXPECT_THAT([&] { read("a.jpg"); }, fails_with("not a JPEG, PNG, TIFF or NPY"));
  EXPECT_THAT([&] { read("missing.png"); }, fails_with("No such file"));
}

TEST_F(Files, ChannelsAreArrangedAsAsked) {
  write_image(folder / "a.png", Image<u8, Planar<Bgr>>({1, 1}, std::vector<u8>{10, 20, 200}, stream), stream);
  EXPECT_THAT(read("a.png").values, ElementsAre(200, 20, 10));
  EXPECT_THAT((read_image<u8, Bgra>(folder / "a.png", stream).to_host(stream)), ElementsAre(10, 20, 200, 255));
  EXPECT_THAT((read_image<f32, Gray>(folder / "a.png", stream).to_host(stream)), ElementsAre(73));
  write("deep.png", row_of(Type::u16, {300}));
  EXPECT_THAT((read_image<u16, Rgb>(folder / "deep.png", stream).to_host(stream)), ElementsAre(300, 300, 300));
  EXPECT_THAT(([&] { read_image<u8, Gray>(folder / "deep.png", stream); }),
              fails_with("cannot read a 1x1 u16 image as u8"));
}

TEST_F(Files, ARefusedWriteKeepsTheOldFile) {
  write_text(folder / "a.png", "old");
  EXPECT_THAT([&] { write("a.png", row_of(Type::f32, {1})); }, fails_with("PNG holds u8 or u16"));
  EXPECT_THAT([&] { write("a.bmp", row_of(Type::u8, {1})); }, fails_with("extension"));
  EXPECT_THAT([&] { write("nowhere/a.npy", row_of(Type::u8, {1})); }, fails_with("cannot write"));
  EXPECT_EQ(read_text(folder / "a.png"), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / ""), {}), 1);
}

TEST_F(Files, TiffKeepsTypesChannelsAndPages) {
  for (const Host& host : hosts_of_all_types({7, 5})) {
    if (host.shape.type == Type::bf16) continue;
    const Array copy = decode_array(encode_array(upload(host, stream), "tiff", stream), stream);
    EXPECT_TRUE(same(download(copy, stream), host));
  }
  Shape pages = image_shape(Type::u16, 3, {300, 200});
  pages.batched = true;
  pages.items = 3;
  write("pages.tif", random_host(pages));
  EXPECT_TRUE(same(read("pages.tif"), random_host(pages)));
  EXPECT_THAT([&] { read_array(folder / "pages.tif", stream, {.max_pixels = 60000}); },
              fails_with("3 x 300x200 is over"));
}

TEST_F(Files, ADraftIsTheSmallestThatIsLargeEnough) {
  write("a.jpg", random_host(image_shape(Type::u8, 3, {160, 80})));
  const auto size = [&](Size draft) { return read_array(folder / "a.jpg", stream, {.draft = draft}).shape().size(); };
  EXPECT_EQ(size({20, 10}), (Size{20, 10}));
  EXPECT_EQ(size({20, 11}), (Size{40, 20}));
  EXPECT_EQ(size({500, 1}), (Size{160, 80}));
}

TEST_F(Files, RawFramesComeWhole) {
  const Shape shape = raw_frame_shape("nv12", {2, 2});
  EXPECT_EQ(shape.size(), (Size{2, 3}));
  std::istringstream input("abcdefghi");
  std::ostringstream output;
  write_raw_frame(output, read_raw_frame(input, shape, stream).value(), stream);
  EXPECT_EQ(output.str(), "abcdef");
  EXPECT_THAT([&] { read_raw_frame(input, shape, stream); }, fails_with("ends 3 bytes into a frame of 6"));
  std::istringstream empty;
  EXPECT_FALSE(read_raw_frame(empty, shape, stream));
  EXPECT_THAT([] { raw_frame_shape("nv12", {3, 2}); }, fails_with("multiple of 2x2"));
  EXPECT_THAT([] { raw_frame_shape("rgb", {2, 2}); }, fails_with("rgb24"));
}

class GpuJpeg : public OnDevice {};
INSTANTIATE_ON_GPU(GpuJpeg);

TEST_P(GpuJpeg, AgreesWithTheCpuAndNamesABadFile) {
  const Stream cpu(Device::cpu());
  const TemporaryFolder folder;
  const std::vector<std::string> paths{folder / "colour.jpg", folder / "gray.jpg", folder / "other.png"};
  for (std::size_t k = 0; k < paths.size(); ++k) {
    const Shape shape = image_shape(Type::u8, k == 1 ? 1 : 3, {101, 67});
    write_array(paths[k], upload(make_host(shape, [](i64 x, i64 y, int c) { return x + c * y; }), cpu), cpu);
  }
  const std::vector<Array> pictures = read_on_gpu(paths, stream());
  for (std::size_t k = 0; k < paths.size(); ++k) {
    // The transforms may each be off by 1, and the colour matrix multiplies that by up to 1.8.
    EXPECT_TRUE(close_to(download(pictures[k], stream()), download(read_array(paths[k], cpu), cpu), 4));
  }
  const std::string whole = read_text(paths[0]);
  write_text(paths[0], whole.substr(0, whole.size() - 200));
  EXPECT_THAT([&] { read_on_gpu(paths, stream()); }, fails_with("colour.jpg: bad JPEG"));
}

}  // namespace
}  // namespace onepass::test
