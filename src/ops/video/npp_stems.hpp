// The many NPP functions that the video steps replace.
#pragma once

#include <string_view>
#include <vector>

namespace onepass::ops {

inline std::vector<std::string_view> stems_from_yuv() {
  return {"nppiYUVToBGR",
          "nppiYUVToRGB",
          "nppiYUV420ToBGR",
          "nppiYUV420ToRGB",
          "nppiYUV422ToBGR",
          "nppiYUV422ToRGB",
          "nppiYCbCrToBGR",
          "nppiYCbCrToRGB",
          "nppiCbYCr422ToBGR",
          "nppiCbYCr422ToRGB",
          "nppiYCbCr411ToBGR",
          "nppiYCbCr411ToRGB",
          "nppiYCbCr420ToBGR",
          "nppiYCbCr420ToRGB",
          "nppiYCbCr422ToBGR",
          "nppiYCbCr422ToRGB",
          "nppiYCrCb420ToRGB",
          "nppiYCrCb422ToRGB",
          "nppiCbYCr422ToBGR_709HDTV",
          "nppiYCbCr420ToBGR_709CSC",
          "nppiYCbCr420ToBGR_709HDTV",
          "nppiYCbCrToBGR_709CSC",
          "nppiYCbCr411ToBGR_JPEG",
          "nppiYCbCr411ToRGB_JPEG",
          "nppiYCbCr420ToBGR_JPEG",
          "nppiYCbCr420ToRGB_JPEG",
          "nppiYCbCr422ToBGR_JPEG",
          "nppiYCbCr422ToRGB_JPEG",
          "nppiYCbCr444ToBGR_JPEG",
          "nppiYCbCr444ToRGB_JPEG",
          "nppiNV12ToBGR",
          "nppiNV12ToBGR_709CSC",
          "nppiNV12ToBGR_709HDTV",
          "nppiNV21ToBGR",
          "nppiNV21ToRGB",
          "nppiNV12ToRGB_ColorTwist32f",
          "nppiYUV420ToRGB_ColorTwist32f",
          "nppiYUV422ToRGB_ColorTwist32f",
          "nppiUYVP_ToRGB"};
}

inline std::vector<std::string_view> stems_to_yuv() {
  return {"nppiBGRToYUV",
          "nppiRGBToYUV",
          "nppiBGRToYUV420",
          "nppiRGBToYUV420",
          "nppiRGBToYUV422",
          "nppiBGRToYCbCr",
          "nppiRGBToYCbCr",
          "nppiBGRToCbYCr422",
          "nppiBGRToYCbCr411",
          "nppiBGRToYCbCr420",
          "nppiBGRToYCbCr422",
          "nppiBGRToYCrCb420",
          "nppiRGBToCbYCr422",
          "nppiRGBToCbYCr422Gamma",
          "nppiRGBToYCbCr411",
          "nppiRGBToYCbCr420",
          "nppiRGBToYCbCr422",
          "nppiRGBToYCrCb420",
          "nppiRGBToYCrCb422",
          "nppiBGRToCbYCr422_709HDTV",
          "nppiBGRToYCbCr420_709CSC",
          "nppiBGRToYCbCr420_709HDTV",
          "nppiBGRToYCrCb420_709CSC",
          "nppiBGRToYCbCr411_JPEG",
          "nppiBGRToYCbCr420_JPEG",
          "nppiBGRToYCbCr422_JPEG",
          "nppiBGRToYCbCr444_JPEG",
          "nppiRGBToYCbCr411_JPEG",
          "nppiRGBToYCbCr420_JPEG",
          "nppiRGBToYCbCr422_JPEG",
          "nppiRGBToYCbCr444_JPEG",
          "nppiRGBToNV12_ColorTwist32f",
          "nppiRGBToYUV420_ColorTwist32f",
          "nppiRGBToYUV422_ColorTwist32f",
          "nppiRGB_ToUYVP",
          "nppiRGBA_ToUYVP"};
}

inline std::vector<std::string_view> stems_between_formats() {
  return {"nppiCbYCr422ToYCbCr411", "nppiCbYCr422ToYCbCr420", "nppiCbYCr422ToYCbCr422", "nppiCbYCr422ToYCrCb420",
          "nppiYCbCr411",           "nppiYCbCr411ToYCbCr420", "nppiYCbCr411ToYCbCr422", "nppiYCbCr411ToYCrCb420",
          "nppiYCbCr411ToYCrCb422", "nppiYCbCr420",           "nppiYCbCr420ToCbYCr422", "nppiYCbCr420ToYCbCr411",
          "nppiYCbCr420ToYCbCr422", "nppiYCbCr420ToYCrCb420", "nppiYCbCr422",           "nppiYCbCr422ToCbYCr422",
          "nppiYCbCr422ToYCbCr411", "nppiYCbCr422ToYCbCr420", "nppiYCbCr422ToYCrCb420", "nppiYCbCr422ToYCrCb422",
          "nppiYCrCb420ToCbYCr422", "nppiYCrCb420ToYCbCr411", "nppiYCrCb420ToYCbCr420", "nppiYCrCb420ToYCbCr422",
          "nppiYCrCb422ToYCbCr411", "nppiYCrCb422ToYCbCr420", "nppiYCrCb422ToYCbCr422", "nppiNV12ToYUV420"};
}

}  // namespace onepass::ops
