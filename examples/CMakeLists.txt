# Builds as part of onepass, or alone against an installed copy.
cmake_minimum_required(VERSION 3.22)
project(onepass_examples LANGUAGES CXX)
if(PROJECT_IS_TOP_LEVEL)
  find_package(onepass REQUIRED)
endif()

foreach(example demo tour)
  add_executable(onepass-${example} ${example}.cpp)
  target_link_libraries(onepass-${example} PRIVATE onepass::onepass onepass::io)
endforeach()
