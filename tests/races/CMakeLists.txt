set(bench $<TARGET_FILE:execlab-bench>)
set(check ${CMAKE_CURRENT_SOURCE_DIR}/check.sh)
foreach(part slices on_open own_scenario deadlock derived hollow failures mistakes passwords server)
  add_test(NAME races/${part} COMMAND ${check} ${bench} ${part})
endforeach()

# The rest takes the same paths through the explorer, so a sanitizer would find nothing more.
if(EXECLAB_SANITIZE)
  return()
endif()
foreach(part safe_presets every_statement each_strategy depths study later_experiment)
  add_test(NAME races/${part} COMMAND ${check} ${bench} ${part})
endforeach()
add_test(NAME races/postgres COMMAND ${PROJECT_SOURCE_DIR}/tests/differential/with_postgres.sh
                                     ${CMAKE_CURRENT_SOURCE_DIR}/postgres.sh ${bench})

# Each faults/NAME.sed makes a program fault_NAME, with changed copies of some source files linked
# ahead of the libraries. A test builds them, so one that no longer applies breaks no other build.
add_custom_target(faults)
add_test(NAME races/build_faults COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target faults)
set_tests_properties(races/build_faults PROPERTIES FIXTURES_SETUP faults)

# These files assert that a relation is locked in time, which would stop a fault before it does harm.
set(guarded engine/catalog/relation.c executor/run/run.c executor/startup/execution.c
            executor/startup/late_locking.c executor/startup/plan_locking.c executor/write/write_context.c
            planner/plan/plan_expansion.c)

function(add_unchecked_objects target)
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  target_compile_definitions(${target} PRIVATE NDEBUG)
  target_compile_options(${target} PRIVATE -w) # A fault may leave a function or a variable unused.
  target_link_libraries(${target} PRIVATE execlab_bench)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

list(TRANSFORM guarded PREPEND ${PROJECT_SOURCE_DIR}/)
add_unchecked_objects(unguarded ${guarded} ${PROJECT_SOURCE_DIR}/bench/main.c)

file(GLOB scripts CONFIGURE_DEPENDS faults/*.sed)
foreach(script ${scripts})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
  get_filename_component(fault ${script} NAME_WE)
  file(STRINGS ${script} line REGEX "^# Changes: ")
  string(REGEX MATCHALL "[a-z_/]+\\.c" sources "${line}")
  set(copies)
  foreach(source ${sources})
    set(copy ${CMAKE_CURRENT_BINARY_DIR}/${fault}/${source})
    list(APPEND copies ${copy})
    add_custom_command(OUTPUT ${copy} DEPENDS ${script} ${PROJECT_SOURCE_DIR}/${source} VERBATIM
                       COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/apply_fault.sh ${script}
                               ${PROJECT_SOURCE_DIR}/${source} ${copy})
  endforeach()
  add_unchecked_objects(${fault}_copies ${copies})
  list(JOIN sources "|" replaced)
  add_executable(fault_${fault} EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${fault}_copies>
                 "$<FILTER:$<TARGET_OBJECTS:unguarded>,EXCLUDE,${replaced}>")
  target_link_libraries(fault_${fault} PRIVATE execlab_bench)
  target_link_options(fault_${fault} PRIVATE -s)
  add_dependencies(faults fault_${fault})
  add_test(NAME races/fault/${fault} COMMAND ${check} ${bench} fault $<TARGET_FILE:fault_${fault}> ${script})
  set_tests_properties(races/fault/${fault} PROPERTIES FIXTURES_REQUIRED faults)
endforeach()
