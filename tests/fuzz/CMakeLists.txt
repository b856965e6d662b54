# Each C file here is a libFuzzer target, and corpus/NAME holds the inputs that are kept for it.
# An ordinary build replays those as a test. To fuzz:
#
#   CC=clang cmake -S . -B build-fuzz -DCMAKE_BUILD_TYPE=Debug -DEXECLAB_TESTS=ON -DEXECLAB_FUZZ=ON \
#     -DEXECLAB_SANITIZE=address,undefined,fuzzer-no-link
#   cmake --build build-fuzz --target fuzz_sql_text
#   mkdir found && build-fuzz/tests/fuzz/fuzz_sql_text -detect_leaks=0 found tests/fuzz/corpus/sql_text
#
# The flag leaves the search for leaks until exit, when the engine has closed. Before that, some of
# its memory is reachable only from mapped regions, which LeakSanitizer does not search.
option(EXECLAB_FUZZ "Link the fuzz targets with libFuzzer" OFF)

file(GLOB fuzz_sources CONFIGURE_DEPENDS *.c)
foreach(source ${fuzz_sources})
  get_filename_component(name ${source} NAME_WE)
  set(target fuzz_${name})
  add_executable(${target} ${source})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${target} PRIVATE execlab_frontend)
  if(EXECLAB_FUZZ)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(${target} PRIVATE replay/main.c)
  endif()

  file(GLOB inputs CONFIGURE_DEPENDS corpus/${name}/*)
  if(inputs)
    add_test(NAME fuzz/${name} COMMAND ${target} ${inputs})
  endif()
endforeach()
