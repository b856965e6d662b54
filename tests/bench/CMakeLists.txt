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
add_test(NAME bench/prototype COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/prototype.sh ${bench} ${CMAKE_COMMAND})
set_tests_properties(bench/prototype PROPERTIES COST 100)
