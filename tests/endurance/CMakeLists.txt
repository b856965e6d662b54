foreach(name long_loops deep_trees soak)
  add_executable(endurance_${name} test_${name}.c)
  set_target_properties(endurance_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(endurance_${name} PRIVATE test_support)
  add_test(NAME endurance/${name} COMMAND endurance_${name})
endforeach()

target_sources(endurance_soak PRIVATE ../crash/scratch.c)

# This program gets its own build of backend.c, so that it can stand before each check for a cancel.
set(backend_source ${PROJECT_SOURCE_DIR}/engine/base/backend.c)
set_source_files_properties(${backend_source} PROPERTIES
  COMPILE_DEFINITIONS backend_process_interrupts=real_process_interrupts)
target_sources(endurance_long_loops PRIVATE ${backend_source})
