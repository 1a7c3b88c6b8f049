find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# The build tree holds an importable package in python/.
set(package ${CMAKE_CURRENT_BINARY_DIR}/onepass)
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE onepass::io onepass_internals)
target_compile_definitions(_core PRIVATE ONEPASS_VERSION="${PROJECT_VERSION}")
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})

set(generated ${package}/steps.py ${package}/steps.pyi)
add_custom_command(OUTPUT ${generated} DEPENDS onepass onepass_cli generate_steps.py COMMENT "Writing Python's steps"
  COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/generate_steps.py $<TARGET_FILE:onepass_cli> ${package})
add_custom_target(onepass_python ALL DEPENDS ${generated} _core)

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/onepass onepass/*.py onepass/*.pyi onepass/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/onepass/${module} ${package}/${module} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_BINARY_DIR}/onepass ${package}/onepass SYMBOLIC)

if(SKBUILD)
  # NVIDIA's wheels for CUDA 13, then those for CUDA 12, lie beside the package. The search path is the older kind,
  # which comes before LD_LIBRARY_PATH.
  set(search_path $ORIGIN)
  foreach(wheel cu13 cuda_nvrtc cublas curand nvjpeg)
    list(APPEND search_path $ORIGIN/../nvidia/${wheel}/lib)
  endforeach()
  set(binaries _core onepass onepass_io onepass_cli)
  set_target_properties(${binaries} PROPERTIES INSTALL_RPATH "${search_path}")
  set_property(TARGET ${binaries} APPEND PROPERTY LINK_OPTIONS LINKER:--disable-new-dtags)
  install(TARGETS ${binaries} RUNTIME DESTINATION onepass LIBRARY DESTINATION onepass NAMELINK_SKIP)
  install(FILES ${generated} DESTINATION onepass)
elseif(ONEPASS_BUILD_TESTS)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -m pytest -q WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python PROPERTIES ENVIRONMENT
                       "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR};ONEPASS_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache")
endif()
