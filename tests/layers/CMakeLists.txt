add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-includes)
