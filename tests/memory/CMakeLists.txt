# This program gets its own arena.c, in which every allocation is a call to memory_allocate, and the
# linker sends that call through the test.
add_executable(memory_failures test_failures.c ${PROJECT_SOURCE_DIR}/engine/base/arena.c)
target_compile_definitions(memory_failures PRIVATE ARENA_SHARES_BLOCKS=0)
target_link_options(memory_failures PRIVATE LINKER:--wrap=memory_allocate)

add_executable(memory_limit test_limit.c)

foreach(name failures limit)
  set_target_properties(memory_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(memory_${name} PRIVATE test_support)
  add_test(NAME memory/${name} COMMAND memory_${name})
endforeach()

# A sanitizer maps terabytes, and so cannot start under ulimit -v.
if(NOT EXECLAB_SANITIZE)
  add_test(NAME memory/address_limit
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/address_limit.sh $<TARGET_FILE:execlab>)
endif()
