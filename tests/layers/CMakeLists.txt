add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-includes)
add_test(NAME layers/shape COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-shape)
