find_package(GTest REQUIRED)
find_package(TBB REQUIRED)
pkg_check_modules(HWY REQUIRED IMPORTED_TARGET libhwy)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS *.cpp differential/*.cpp)
foreach(peer cuda npp opencv)
  if(TARGET peer_${peer})
    file(GLOB peer_sources CONFIGURE_DEPENDS peers/${peer}_*.cpp)
    list(APPEND sources ${peer_sources})
    list(APPEND peers peer_${peer})
  endif()
endforeach()
if(ONEPASS_SANITIZE)
  list(FILTER sources INCLUDE REGEX "/(support|sanitizers|(streams|completion|transfer|run)_test).cpp$")
elseif(ONEPASS_ONLY)
  list(FILTER sources INCLUDE REGEX "/(support|sweep_test).cpp$|${ONEPASS_ONLY}")
endif()
add_executable(onepass-tests ${sources})
target_link_libraries(onepass-tests PRIVATE onepass::io onepass_internals GTest::gmock_main nlohmann_json::nlohmann_json
                      PkgConfig::CODECS PkgConfig::HWY TBB::tbb ${peers})
set_source_files_properties(cli_test.cpp PROPERTIES COMPILE_DEFINITIONS ONEPASS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The tests spend their time in the library, so optimising them would only slow the build.
target_compile_options(onepass-tests PRIVATE -Og)
gtest_discover_tests(onepass-tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                     PROPERTIES ENVIRONMENT ONEPASS_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache)
if(ONEPASS_SANITIZE)
  return()
endif()

target_link_libraries(onepass-tests PRIVATE onepass_cases)
add_subdirectory(faults)
if(NOT ONEPASS_ONLY)
  add_dependencies(onepass-tests onepass_cli)
endif()
add_test(NAME installed_package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed_package.sh ${PROJECT_SOURCE_DIR}
         ${PROJECT_BINARY_DIR} ${CMAKE_GENERATOR})

foreach(simd avx512 avx2 portable)
  add_test(NAME cpu_with_${simd} COMMAND onepass-tests --gtest_filter=On/Strips.*:On/RandomGraphs.*/cpu)
  set_tests_properties(cpu_with_${simd} PROPERTIES ENVIRONMENT ONEPASS_TEST_SIMD=${simd})
endforeach()

foreach(mistake WRONG_LAYOUT WRONG_FORM WRONG_DESTINATION)
  add_test(NAME compile_error_${mistake} COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -D${mistake}
           -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/compile_errors/mistakes.cpp)
  set_tests_properties(compile_error_${mistake} PROPERTIES PASS_REGULAR_EXPRESSION
                       "onepass: this step does not take|no matching function for call to [^ ]*run_into")
endforeach()

if(ONEPASS_BUILD_PYTHON)
  add_subdirectory(manual)
endif()
