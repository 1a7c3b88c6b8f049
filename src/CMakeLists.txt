find_package(TBB REQUIRED)
pkg_check_modules(HWY REQUIRED IMPORTED_TARGET libhwy>=1.0)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET GLOBAL libjpeg spng libexif libtiff-4>=4.5)
find_path(FP16_INCLUDE_DIR fp16.h REQUIRED)

include(${PROJECT_SOURCE_DIR}/cmake/EmbedTexts.cmake)
file(GLOB kernel_texts CONFIGURE_DEPENDS cuda/kernels/* cuda/algorithms/*.cuh algorithms/*.hpp)
embed_texts(${CMAKE_CURRENT_BINARY_DIR}/texts ${CMAKE_CURRENT_SOURCE_DIR}/base/fold.hpp ${kernel_texts})

# For the library itself, and for the tests that look inside it.
add_library(onepass_internals INTERFACE)
target_include_directories(onepass_internals INTERFACE .)
target_include_directories(onepass_internals SYSTEM INTERFACE ${FP16_INCLUDE_DIR})
target_link_libraries(onepass_internals INTERFACE fmt::fmt)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS base/*.cpp ir/*.cpp device/*.cpp graph/*.cpp plan/*.cpp ops/*.cpp cpu/*.cpp
     cuda/*.cpp runtime/*.cpp)
add_library(onepass SHARED ${sources})
target_compile_features(onepass PUBLIC cxx_std_20)
target_include_directories(onepass PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(onepass SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(onepass PRIVATE $<BUILD_INTERFACE:onepass_internals> nlohmann_json::nlohmann_json TBB::tbb
                      PkgConfig::HWY PkgConfig::XXHASH Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(onepass PRIVATE -fno-semantic-interposition)
target_link_options(onepass PRIVATE LINKER:-Bsymbolic-functions)
# Without FMA the SSE targets would be no faster than the portable one.
target_compile_definitions(onepass PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4)")

# NVTX is a header in the CUDA toolkit. Without it, steps have no ranges in a profiler.
find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS $ENV{CUDA_HOME}/include /usr/local/cuda/include)
if(NVTX_INCLUDE_DIR)
  set_source_files_properties(runtime/trace_range.cpp PROPERTIES COMPILE_DEFINITIONS ONEPASS_WITH_NVTX
                              COMPILE_OPTIONS "-isystem;${NVTX_INCLUDE_DIR}")
endif()

# These let the compiler vectorise the row kernels without changing a result.
file(GLOB row_kernels CONFIGURE_DEPENDS cpu/row_*.cpp cpu/algorithms/regions.cpp)
set_source_files_properties(${row_kernels} PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math;-fwrapv")

file(GLOB io_sources CONFIGURE_DEPENDS io/*.cpp)
add_library(onepass_io SHARED ${io_sources})
target_link_libraries(onepass_io PUBLIC onepass PRIVATE $<BUILD_INTERFACE:onepass_internals> PkgConfig::CODECS TBB::tbb)

set_target_properties(onepass_io PROPERTIES EXPORT_NAME io)
set_target_properties(onepass onepass_io PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
add_library(onepass::onepass ALIAS onepass)
add_library(onepass::io ALIAS onepass_io)
