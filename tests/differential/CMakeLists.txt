file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(differential ${sources})
set_target_properties(differential PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(differential PRIVATE test_support PkgConfig::PQ)

file(GLOB cases CONFIGURE_DEPENDS cases/*.sql)
add_test(NAME differential
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with_postgres.sh
                 $<TARGET_FILE:differential> --seed 1 --statements 2000 ${cases})
