# Builds as part of onepass, or alone against an installed copy.
cmake_minimum_required(VERSION 3.22)
project(onepass_examples LANGUAGES CXX)
if(PROJECT_IS_TOP_LEVEL)
  find_package(onepass REQUIRED)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
find_path(ASIO_INCLUDE_DIR asio.hpp)
if(NOT ASIO_INCLUDE_DIR)
  list(FILTER sources EXCLUDE REGEX "/cameras.cpp$")
endif()

foreach(source IN LISTS sources)
  get_filename_component(example ${source} NAME_WE)
  add_executable(onepass-${example} ${source})
  target_link_libraries(onepass-${example} PRIVATE onepass::onepass onepass::io)
  # The tour needs a picture, so the test of the installed package runs it.
  if(NOT example STREQUAL tour)
    add_test(NAME example_${example} COMMAND onepass-${example})
    set_tests_properties(example_${example} PROPERTIES ENVIRONMENT ONEPASS_CACHE_DIR=${CMAKE_BINARY_DIR}/kernel-cache)
  endif()
endforeach()

# What the region examples must find in the scene that they draw.
set_tests_properties(example_canny PROPERTIES PASS_REGULAR_EXPRESSION "^1[3-5] connected edges")
set_tests_properties(example_contours PROPERTIES PASS_REGULAR_EXPRESSION "10 parts with 13 contours")
set_tests_properties(example_distances PROPERTIES PASS_REGULAR_EXPRESSION "a radius of 74;")
set_tests_properties(example_labels PROPERTIES PASS_REGULAR_EXPRESSION "parts: 10 1 5 0;")
set_tests_properties(example_watershed PROPERTIES PASS_REGULAR_EXPRESSION "^1[4-6] basins")

if(ASIO_INCLUDE_DIR)
  target_include_directories(onepass-cameras SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
  set_tests_properties(example_cameras PROPERTIES PASS_REGULAR_EXPRESSION "camera 3 last saw the lamp at 600,400")
endif()
