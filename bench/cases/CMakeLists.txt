# Shared by the benchmark and the tests.
file(GLOB lists CONFIGURE_DEPENDS *_cases.cpp)
if(ONEPASS_ONLY)
  list(FILTER lists INCLUDE REGEX "${ONEPASS_ONLY}")
endif()
add_library(onepass_cases OBJECT case.cpp ${lists})
target_include_directories(onepass_cases PUBLIC ..)
target_link_libraries(onepass_cases PUBLIC onepass::onepass)
# The lists are only data, which is slow to optimise.
set_source_files_properties(${lists} PROPERTIES COMPILE_OPTIONS -O0)
if(TARGET peer_npp)
  target_sources(onepass_cases PRIVATE npp_call.cpp)
  target_link_libraries(onepass_cases PUBLIC peer_npp)
endif()
