// The workloads in NPP, using its batched calls wherever it has them.
#include <utility>

#include "npp_support.hpp"
#include "workloads.hpp"

namespace onepass::bench {
namespace {

constexpr std::array<Npp8u, 3> bar_colour{114, 114, 114};
constexpr NppiPoint origin{0, 0};
constexpr NppiBorderType replicate = NPP_BORDER_REPLICATE;

class Npp {
 public:
  explicit Npp(const Data& data)
      : d_(data),
        cx_(npp_context(data.stream)),
        size_(npp_size(data.size)),
        w_(size_.width),
        frame_bytes_(12 * data.size.width * data.size.height) {
    const i64 tensors = 12 * std::max(tensor_size.width * tensor_size.height * 2 * d_.frames,
                                      crop_size.width * crop_size.height * box_count);
    const i64 bytes =
        std::max({frame_bytes_ * d_.frames, tensors, 4 * d_.signals[0].length(), d_.video.array().shape().bytes()});
    for (Vector<u8>& buffer : buffers_) buffer = Vector<u8>(bytes, d_.stream);
  }

  void add_pipelines(Peer& peer);
  void add_geometry(Peer& peer);
  void add_windows(Peer& peer);
  void add_pointwise(Peer& peer);

 private:
  template <class T = Npp8u>
  T* buffer(int index) const {
    return reinterpret_cast<T*>(buffers_.at(index).data());
  }
  template <class T = Npp8u>
  T* out(int frame) const {
    return reinterpret_cast<T*>(buffer(0) + frame * frame_bytes_);
  }
  Npp8u* scratch() const { return buffer(3); }
  Npp8u* rgb(int frame) const { return d_.rgb[frame].data(); }
  Npp8u* gray(int frame) const { return d_.gray[frame].data(); }

  template <class T>
  T* upload(const std::vector<T>& values) {
    const auto bytes = std::span(reinterpret_cast<const u8*>(values.data()), values.size() * sizeof(T));
    return reinterpret_cast<T*>(uploads_.emplace_back(bytes, d_.stream).data());
  }

  void to_tensors(const Npp8u* pictures, int side, int count) const;
  std::function<void()> letterbox_from(Npp8u* frames);
  std::function<void(int)> crops();
  void nv12_to_rgb(const Image<u8>& frame, Npp8u* to) const;
  void min_max(const Npp8u* image) const {
    check_npp(nppiMinMaxIndx_8u_C1R_Ctx(image, w_, size_, out(0), out(0) + 8, out<NppiPoint>(0) + 2,
                                        out<NppiPoint>(0) + 3, scratch(), cx_));
  }
  void moments(const Npp8u* image) const {
    check_npp(nppiMean_StdDev_8u_C1R_Ctx(image, w_, size_, scratch(), out<Npp64f>(0) + 8, out<Npp64f>(0) + 9, cx_));
  }

  const Data& d_;
  NppStreamContext cx_;
  NppiSize size_;
  int w_;
  i64 frame_bytes_;
  std::array<Vector<u8>, 4> buffers_;
  std::vector<Vector<u8>> uploads_;
};

void Npp::to_tensors(const Npp8u* pictures, int side, int count) const {
  const NppiSize stacked{side, side * count};
  const int plane = side * side;
  Npp32f twist[3][4]{};
  for (int c = 0; c < 3; ++c) {
    twist[c][c] = 1 / stddev.at(c);
    twist[c][3] = -mean.at(c) / stddev.at(c);
  }
  check_npp(nppiConvert_8u32f_C3R_Ctx(pictures, 3 * side, buffer<Npp32f>(2), 12 * side, stacked, cx_));
  check_npp(nppiColorTwist_32f_C3IR_Ctx(buffer<Npp32f>(2), 12 * side, stacked, twist, cx_));
  // With each picture as one row, a single call splits the whole batch into planes.
  const std::array planes{out<Npp32f>(0), out<Npp32f>(0) + plane, out<Npp32f>(0) + plane + plane};
  check_npp(nppiCopy_32f_C3P3R_Ctx(buffer<Npp32f>(2), 12 * plane, planes.data(), 12 * plane, {plane, count}, cx_));
}

std::function<void()> Npp::letterbox_from(Npp8u* frames) {
  const int count = 2 * d_.frames;
  const NppiSize from = npp_size(video_size);
  const Rect picture = LetterboxTransform(video_size, tensor_size).picture();
  const NppiSize to = npp_size({picture.width, picture.height});
  std::vector<NppiResizeBatchCXR> list(count);
  for (i64 k = 0; k < count; ++k) {
    list[k] = {frames + k * 3 * from.width * from.height, 3 * from.width,
               buffer(1) + (k * to.width + picture.y) * 3 * to.width, 3 * to.width};
  }
  return [=, this, on_device = upload(list)] {
    check_npp(nppiSet_8u_C3R_Ctx(bar_colour.data(), buffer(1), 3 * to.width, {to.width, to.width * count}, cx_));
    check_npp(
        nppiResizeBatch_8u_C3R_Ctx(from, npp_rect(from), to, npp_rect(to), NPPI_INTER_LINEAR, on_device, count, cx_));
    to_tensors(buffer(1), to.width, count);
  };
}

std::function<void(int)> Npp::crops() {
  const NppiSize to = npp_size(crop_size);
  std::vector<NppiImageDescriptor> sources(box_count, {rgb(0), 3 * w_, size_});
  std::vector<NppiImageDescriptor> results;
  std::vector<NppiResizeBatchROI_Advanced> regions;
  for (const auto& [x, y, width, height] : d_.boxes) {
    results.push_back({buffer(1) + results.size() * 3 * to.width * to.height, 3 * to.width, to});
    regions.push_back(
        {{static_cast<int>(x), static_cast<int>(y), static_cast<int>(width), static_cast<int>(height)}, npp_rect(to)});
  }
  return [=, this, from = upload(sources), into = upload(results), boxes = upload(regions)](int) {
    check_npp(
        nppiResizeBatch_8u_C3R_Advanced_Ctx(to.width, to.height, from, into, boxes, box_count, NPPI_INTER_LINEAR, cx_));
    to_tensors(buffer(1), to.width, box_count);
  };
}

void Npp::nv12_to_rgb(const Image<u8>& frame, Npp8u* to) const {
  const Size size{frame.size().width, frame.size().height / 3 * 2};
  const std::array<const Npp8u*, 2> planes{frame.data(), frame.data() + size.width * size.height};
  const NppiSize roi = npp_size(size);
  check_npp(nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx(planes.data(), roi.width, to, 3 * roi.width, roi, cx_));
}

void Npp::add_pipelines(Peer& peer) {
  peer["letterbox"] = [finish = letterbox_from(d_.video.data())](int) { finish(); };
  peer["nv12_letterbox"] = [this, finish = letterbox_from(scratch())](int) {
    for (i64 k = 0; k < d_.nv12_video.items(); ++k)
      nv12_to_rgb(d_.nv12_video[k], scratch() + k * 3 * video_size.width * video_size.height);
    finish();
  };
  peer["crops"] = crops();
  peer["tone"] = [this](int k) {
    const int step = 3 * w_;
    check_npp(nppiSubDeviceC_8u_C3RSfs_Ctx(rgb(k), step, d_.tones[0].data(), buffer(1), step, size_, 0, cx_));
    check_npp(nppiMulDeviceC_8u_C3RSfs_Ctx(buffer(1), step, d_.tones[1].data(), buffer(2), step, size_, 2, cx_));
    check_npp(nppiAddDeviceC_8u_C3RSfs_Ctx(buffer(2), step, d_.tones[2].data(), buffer(1), step, size_, 0, cx_));
    check_npp(nppiDivDeviceC_8u_C3RSfs_Ctx(buffer(1), step, d_.tones[3].data(), out(k), step, size_, 0, cx_));
  };
  peer["thumbnail"] = [this](int k) {
    const NppiSize small = npp_size(d_.scaled(1, 3));
    const int w = small.width;
    check_npp(nppiResize_8u_C3R_Ctx(rgb(k), 3 * w_, size_, npp_rect(size_), buffer(1), 3 * w, small, npp_rect(small),
                                    NPPI_INTER_LANCZOS, cx_));
    check_npp(nppiRGBToGray_8u_C3C1R_Ctx(buffer(1), 3 * w, buffer(2), w, small, cx_));
    check_npp(nppiThreshold_8u_C1IR_Ctx(buffer(2), w, small, 128, NPP_CMP_LESS, cx_));
    check_npp(nppiFilterSharpenBorder_8u_C1R_Ctx(buffer(2), w, small, origin, out(k), w, small, replicate, cx_));
  };
  peer["edges"] = [this](int k) {
    check_npp(nppiRGBToGray_8u_C3C1R_Ctx(rgb(k), 3 * w_, buffer(1), w_, size_, cx_));
    check_npp(nppiFilterGaussBorder_8u_C1R_Ctx(buffer(1), w_, size_, origin, buffer(2), w_, size_, NPP_MASK_SIZE_5_X_5,
                                               replicate, cx_));
    check_npp(nppiGradientVectorSobelBorder_8u16s_C1R_Ctx(buffer(2), w_, size_, origin, nullptr, 0, nullptr, 0,
                                                          buffer<Npp16s>(1), 2 * w_, nullptr, 0, size_,
                                                          NPP_MASK_SIZE_3_X_3, nppiNormL1, replicate, cx_));
    check_npp(nppiCompareC_16s_C1R_Ctx(buffer<Npp16s>(1), 2 * w_, 100, out(k), w_, size_, NPP_CMP_GREATER, cx_));
  };
  peer["inspect"] = [this](int k) {
    check_npp(nppiAbsDiff_8u_C3R_Ctx(rgb(k), 3 * w_, d_.other_rgb[k].data(), 3 * w_, buffer(1), 3 * w_, size_, cx_));
    check_npp(nppiRGBToGray_8u_C3C1R_Ctx(buffer(1), 3 * w_, buffer(2), w_, size_, cx_));
    min_max(buffer(2));
    moments(buffer(2));
  };
  peer["energy"] = [this](int) {
    const auto& [a, b, c] = d_.signals;
    check_npp(nppsMul_32f_Ctx(a.data(), b.data(), buffer<Npp32f>(1), a.length(), cx_));
    check_npp(nppsAdd_32f_I_Ctx(c.data(), buffer<Npp32f>(1), a.length(), cx_));
    check_npp(nppsDotProd_32f_Ctx(buffer<Npp32f>(1), buffer<Npp32f>(1), a.length(), out<Npp32f>(0), scratch(), cx_));
  };
}

void Npp::add_pointwise(Peer& peer) {
  const int step = 3 * w_;
  peer["add"] = [this](int k) {
    check_npp(nppiAdd_8u_C1RSfs_Ctx(gray(k), w_, d_.other_gray[k].data(), w_, out(k), w_, size_, 0, cx_));
  };
  peer["add_constant"] = [=, this](int k) {
    check_npp(nppiAddDeviceC_8u_C3RSfs_Ctx(rgb(k), step, d_.tones[0].data(), out(k), step, size_, 0, cx_));
  };
  peer["divide_constant"] = [=, this](int k) {
    check_npp(nppiDivDeviceC_8u_C3RSfs_Ctx(rgb(k), step, d_.tones[3].data(), out(k), step, size_, 0, cx_));
  };
  peer["gray"] = [=, this](int k) { check_npp(nppiRGBToGray_8u_C3C1R_Ctx(rgb(k), step, out(k), w_, size_, cx_)); };
  peer["convert"] = [=, this](int k) {
    check_npp(nppiConvert_8u32f_C3R_Ctx(rgb(k), step, out<Npp32f>(k), 4 * step, size_, cx_));
  };
  peer["from_nv12"] = [this](int k) { nv12_to_rgb(d_.nv12[k], out(k)); };
  peer["min_index_rgb"] = [=, this](int k) {
    check_npp(nppiMinIndx_8u_C3R_Ctx(rgb(k), step, size_, scratch(), out(0), out<int>(0) + 4, out<int>(0) + 8, cx_));
  };
  peer["min_index_f32"] = [this](int k) {
    check_npp(nppiMinIndx_32f_C1R_Ctx(d_.real[k].data(), 4 * w_, size_, scratch(), out<Npp32f>(0), out<int>(0) + 4,
                                      out<int>(0) + 8, cx_));
  };
  peer["min_max_index"] = [this](int k) { min_max(gray(k)); };
  peer["mean_stddev"] = [this](int k) { moments(gray(k)); };
  peer["integral"] = [this](int k) {
    check_npp(nppiIntegral_8u32s_C1R_Ctx(gray(k), w_, out<int>(k), 4 * (w_ + 1), size_, 0, cx_));
  };
  peer["histogram"] = [this](int k) {
    check_npp(nppiHistogramEven_8u_C1R_Ctx(gray(k), w_, size_, out<int>(0), 257, 0, 256, scratch(), cx_));
  };
}

void Npp::add_geometry(Peer& peer) {
  const int step = 3 * w_;
  const NppiRect all = npp_rect(size_);
  peer["demosaic"] = [=, this](int k) {
    check_npp(
        nppiCFAToRGB_8u_C1C3R_Ctx(gray(k), w_, size_, all, out(k), step, NPPI_BAYER_GRBG, NPPI_INTER_UNDEFINED, cx_));
  };
  peer["pad"] = [=, this](int k) {
    check_npp(nppiCopyConstBorder_8u_C3R_Ctx(rgb(k), step, {w_ - 32, size_.height - 32}, out(k), step, size_, 16, 16,
                                             bar_colour.data(), cx_));
  };
  peer["transpose"] = [=, this](int k) {
    check_npp(nppiTranspose_8u_C3R_Ctx(rgb(k), step, out(k), 3 * size_.height, size_, cx_));
  };
  const auto resize_by = [&](int mode) {
    return [=, this, to = npp_size(d_.scaled(2, 3))](int k) {
      check_npp(nppiResize_8u_C3R_Ctx(rgb(k), step, size_, all, out(k), 3 * to.width, to, npp_rect(to), mode, cx_));
    };
  };
  peer["resize_linear"] = resize_by(NPPI_INTER_LINEAR);
  peer["resize_cubic"] = resize_by(NPPI_INTER_CUBIC);
  peer["resize_lanczos"] = resize_by(NPPI_INTER_LANCZOS);
  peer["resize_area"] = resize_by(NPPI_INTER_SUPER);
  peer["warp_affine"] = [=, this](int k) {
    const auto* matrix = reinterpret_cast<const double(*)[3]>(ten_degrees.data());
    check_npp(nppiWarpAffine_8u_C3R_Ctx(rgb(k), size_, step, all, out(k), step, all, matrix, NPPI_INTER_LINEAR, cx_));
  };
  peer["remap"] = [=, this](int k) {
    check_npp(nppiRemap_8u_C3R_Ctx(rgb(k), size_, step, all, d_.map_x.data(), 4 * w_, d_.map_y.data(), 4 * w_, out(k),
                                   step, size_, NPPI_INTER_LINEAR, cx_));
  };
}

void Npp::add_windows(Peer& peer) {
  const auto gaussian_of = [this](NppiMaskSize mask) {
    return [=, this](int k) {
      check_npp(nppiFilterGaussBorder_8u_C1R_Ctx(gray(k), w_, size_, origin, out(k), w_, size_, mask, replicate, cx_));
    };
  };
  const auto median_of = [this](int n) {
    return [=, this](int k) {
      check_npp(nppiFilterMedianBorder_8u_C1R_Ctx(gray(k), w_, size_, origin, out(k), w_, size_, {n, n}, {n / 2, n / 2},
                                                  scratch(), replicate, cx_));
    };
  };
  peer["gaussian_5"] = gaussian_of(NPP_MASK_SIZE_5_X_5);
  peer["gaussian_15"] = gaussian_of(NPP_MASK_SIZE_15_X_15);
  peer["median_3"] = median_of(3);
  peer["median_5"] = median_of(5);
  peer["box_15"] = [this](int k) {
    check_npp(nppiFilterBoxBorder_8u_C1R_Ctx(gray(k), w_, size_, origin, out(k), w_, size_, {15, 15}, {7, 7}, replicate,
                                             cx_));
  };
  peer["filter_7"] = [this, kernel = upload(std::vector<Npp32f>(49, 0.02F))](int k) {
    check_npp(nppiFilterBorder_32f_C1R_Ctx(d_.real[k].data(), 4 * w_, size_, origin, out<Npp32f>(k), 4 * w_, size_,
                                           kernel, {7, 7}, {3, 3}, replicate, cx_));
  };
  peer["dilate_3"] = [this](int k) {
    check_npp(nppiDilate3x3Border_8u_C1R_Ctx(gray(k), w_, size_, origin, out(k), w_, size_, replicate, cx_));
  };
  peer["dilate_15"] = [this, mask = upload(std::vector<Npp8u>(225, 1))](int k) {
    check_npp(nppiDilateBorder_8u_C1R_Ctx(gray(k), w_, size_, origin, out(k), w_, size_, mask, {15, 15}, {7, 7},
                                          replicate, cx_));
  };
}

}  // namespace

Peer npp_peer(const Data& data) {
  const auto npp = std::make_shared<Npp>(data);
  Peer peer;
  npp->add_pipelines(peer);
  npp->add_pointwise(peer);
  npp->add_geometry(peer);
  npp->add_windows(peer);
  for (auto& entry : peer) {
    // After a capture that it could not join, NPP reports that failure on its next call.
    entry.second = [npp, call = std::move(entry.second), first = true](int unit) mutable {
      try {
        if (std::exchange(first, false)) call(unit);
      } catch (const Error&) {
      }
      call(unit);
    };
  }
  return peer;
}

}  // namespace onepass::bench
