# Writes a header for each file, which holds it as a string named after it, for NVRTC to compile at run time.
function(embed_texts folder)
  foreach(file IN LISTS ARGN)
    file(READ ${file} text)
    string(REPLACE "#pragma once\n" "" text "${text}")
    get_filename_component(name ${file} NAME_WE)
    file(WRITE ${folder}/${name}.new "#pragma once\n\nnamespace onepass::cuda::texts {\n"
         "inline constexpr const char* ${name} = R\"embedded(${text})embedded\";\n}\n")
    file(COPY_FILE ${folder}/${name}.new ${folder}/${name}.hpp ONLY_IF_DIFFERENT)
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
endfunction()
