execlab_layer(frontend execlab_executor PkgConfig::EDIT)

add_executable(execlab main.c)
target_compile_options(execlab PRIVATE ${EXECLAB_WARNINGS})
target_link_libraries(execlab PRIVATE execlab_frontend)

# The library for embedding. It exports execlab.h and nothing else.
file(GLOB connection_sources CONFIGURE_DEPENDS connection/*.c)
add_library(execlab_shared SHARED ${connection_sources})
target_link_libraries(execlab_shared PRIVATE execlab_executor)
target_link_options(execlab_shared PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/execlab.map)
set_target_properties(execlab_shared PROPERTIES OUTPUT_NAME execlab VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR})

# The file finds its prefix from its own place, so an installation can be moved.
file(RELATIVE_PATH prefix_from_pkgconfig /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
configure_file(execlab.pc.in execlab.pc @ONLY)

install(TARGETS execlab execlab_shared)
install(FILES execlab.h TYPE INCLUDE)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/execlab.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
