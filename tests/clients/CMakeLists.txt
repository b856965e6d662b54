foreach(script program psql pgbench limits describe drivers)
  add_test(NAME clients/${script}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh $<TARGET_FILE:execlab>)
endforeach()
set_tests_properties(clients/describe PROPERTIES SKIP_RETURN_CODE 77)

# The example in docs/embedding.md, built against the shared library as it stands on the page.
set(page ${PROJECT_SOURCE_DIR}/docs/embedding.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} text)
string(REGEX REPLACE "^.*```c\n([^`]*)```.*$" "\\1" example "${text}")
file(CONFIGURE OUTPUT embedding.c CONTENT "@example@" @ONLY)
add_executable(embedding_example ${CMAKE_CURRENT_BINARY_DIR}/embedding.c)
target_include_directories(embedding_example PRIVATE ${PROJECT_SOURCE_DIR}/frontend)
target_link_libraries(embedding_example PRIVATE execlab_shared)
add_test(NAME clients/embedding COMMAND embedding_example)
set_tests_properties(clients/embedding PROPERTIES PASS_REGULAR_EXPRESSION "^7 squared is 49\n$")
