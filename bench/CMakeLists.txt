execlab_layer(bench execlab_frontend PkgConfig::INIH PkgConfig::PQ)

add_executable(execlab-bench main.c)
target_compile_options(execlab-bench PRIVATE ${EXECLAB_WARNINGS})
target_link_libraries(execlab-bench PRIVATE execlab_bench)
install(TARGETS execlab-bench)

# Optional: cmake --build BUILD --target versus-sqlite
pkg_check_modules(SQLITE QUIET IMPORTED_TARGET sqlite3)
if(SQLITE_FOUND)
  add_executable(versus-sqlite EXCLUDE_FROM_ALL sqlite/main.c)
  target_compile_options(versus-sqlite PRIVATE ${EXECLAB_WARNINGS})
  target_link_libraries(versus-sqlite PRIVATE execlab_bench PkgConfig::SQLITE)
endif()

# A report names the commit that it was measured with.
execute_process(COMMAND git describe --always --dirty WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
set_source_files_properties(report/report.c PROPERTIES COMPILE_DEFINITIONS
                            EXECLAB_COMMIT="${commit}")

# The program looks for its data in ../share/execlab, so the build tree has that folder too.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/execlab)
foreach(data prices studies races/scenarios template)
  get_filename_component(name ${data} NAME)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${data} ${PROJECT_BINARY_DIR}/share/execlab/${name}
       SYMBOLIC)
  install(DIRECTORY ${data} DESTINATION share/execlab)
endforeach()
