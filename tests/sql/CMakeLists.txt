foreach(preset best pg13 pg18)
  add_test(NAME sql/${preset}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh $<TARGET_FILE:execlab> ${preset})
endforeach()

add_executable(sql_fields test_fields.c)
set_target_properties(sql_fields PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(sql_fields PRIVATE test_support)
add_test(NAME sql/fields COMMAND sql_fields WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
