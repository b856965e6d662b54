set(bench $<TARGET_FILE:execlab-bench>)
foreach(script studies own_study causes)
  add_test(NAME bench/${script} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh ${bench})
endforeach()
add_test(NAME bench/postgres COMMAND ${PROJECT_SOURCE_DIR}/tests/differential/with_postgres.sh
                                     ${CMAKE_CURRENT_SOURCE_DIR}/postgres.sh ${bench})

# One thread writes a report, and its race verdicts take a minute under the thread sanitizer.
if(NOT EXECLAB_SANITIZE MATCHES thread)
  add_test(NAME bench/report COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/report.sh ${bench})
endif()

# Valgrind cannot run a sanitized program, and the other two gain nothing from being one.
if(EXECLAB_SANITIZE)
  return()
endif()
add_test(NAME bench/instructions COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/instructions.sh ${bench})
add_test(NAME bench/installed
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed.sh ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR})

# The patch of docs/prototyping.md, applied to copies of its files, which take the libraries' place.
set(example ${PROJECT_SOURCE_DIR}/docs/examples/all-if-few.patch)
set(copies ${CMAKE_CURRENT_BINARY_DIR}/patched)
set(files engine/base/strategies.def engine/base/settings_table.c executor/startup/plan_locking.c)
list(TRANSFORM files PREPEND ${copies}/ OUTPUT_VARIABLE patched)
list(TRANSFORM files PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE originals)
file(MAKE_DIRECTORY ${copies})
add_custom_command(OUTPUT ${patched} DEPENDS ${example} ${originals}
                   COMMAND cp --parents ${files} ${copies}
                   COMMAND patch --quiet --strip=1 --directory=${copies} --input=${example}
                   WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_executable(execlab-bench-patched ${PROJECT_SOURCE_DIR}/bench/main.c ${patched})
set_target_properties(execlab-bench-patched PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(execlab-bench-patched BEFORE PRIVATE ${copies})
target_compile_options(execlab-bench-patched PRIVATE ${EXECLAB_WARNINGS})
target_link_libraries(execlab-bench-patched PRIVATE execlab_bench)
add_test(NAME bench/prototype
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/prototype.sh $<TARGET_FILE:execlab-bench-patched>)
