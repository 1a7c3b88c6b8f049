# The code samples in README.md and docs/, compiled and run.
find_package(Python REQUIRED COMPONENTS Interpreter)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT samples.cpp DEPENDS samples.py ${pages} COMMENT "Collecting the manual's samples"
                   COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/samples.py samples.cpp)

add_executable(onepass-manual samples.cpp)
target_include_directories(onepass-manual PRIVATE . ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(onepass-manual PRIVATE onepass::io onepass_internals)
# Samples make results that they do not use, and their asserts must hold.
target_compile_options(onepass-manual PRIVATE -O0 -UNDEBUG -Wno-unused)
set_target_properties(onepass-manual PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_test(NAME manual COMMAND ${Python_EXECUTABLE} -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(manual PROPERTIES ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_BINARY_DIR} ENVIRONMENT
                     "PYTHONPATH=${PROJECT_BINARY_DIR}/python;ONEPASS_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache")
