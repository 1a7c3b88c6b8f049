add_executable(onepass-bench main.cpp measure.cpp data.cpp workloads.cpp timing.cpp overheads.cpp vectors.cpp
               vector_peers.cpp sweep.cpp chains.cpp)
target_link_libraries(onepass-bench PRIVATE onepass_cases CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
# Its time goes to the library and the peers.
set_source_files_properties(main.cpp vectors.cpp sweep.cpp chains.cpp PROPERTIES COMPILE_OPTIONS -O0)
foreach(peer cuda cublas)
  if(TARGET peer_${peer})
    target_link_libraries(onepass-bench PRIVATE peer_${peer})
  endif()
endforeach()
foreach(peer npp opencv)
  if(TARGET peer_${peer})
    target_sources(onepass-bench PRIVATE ${peer}.cpp)
    target_link_libraries(onepass-bench PRIVATE peer_${peer})
  endif()
endforeach()
if(TARGET peer_opencv)
  target_sources(onepass-bench PRIVATE opencv_steps.cpp)
endif()

# One file needs nvcc, which is too little to enable the language for. Newer GPUs compile its PTX as they load it.
if(CUB_INCLUDE_DIR AND (NOT ONEPASS_ONLY OR "/cub.cu" MATCHES "${ONEPASS_ONLY}"))
  add_custom_command(
    OUTPUT cub.o DEPENDS cub.cu DEPFILE cub.d
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -ccbin ${CMAKE_CXX_COMPILER} -gencode arch=compute_75,code=compute_75
            -gencode "arch=compute_90,code=[sm_90,compute_90]" -I${PROJECT_SOURCE_DIR}/include -MD -MF cub.d
            -c ${CMAKE_CURRENT_SOURCE_DIR}/cub.cu -o cub.o VERBATIM)
  target_sources(onepass-bench PRIVATE cub.o)
  set_source_files_properties(vectors.cpp PROPERTIES COMPILE_DEFINITIONS ONEPASS_WITH_CUB)
endif()
