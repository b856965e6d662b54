# Makes the library execlab_FOLDER from every source file under the top-level FOLDER, so a new file
# needs no line here. The other arguments are the libraries below it.
function(execlab_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(execlab_${folder} STATIC ${sources})
  target_compile_options(execlab_${folder} PRIVATE ${EXECLAB_WARNINGS})
  target_link_libraries(execlab_${folder} PUBLIC ${ARGN})
endfunction()
