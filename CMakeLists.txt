cmake_minimum_required(VERSION 3.24)
project(execlab VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "A testbed for executor ideas over a small PostgreSQL-like engine")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release or Debug" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/layer.cmake)

execlab_layer(engine PkgConfig::XXHASH PkgConfig::MD PkgConfig::PCRE2 PkgConfig::YAJL
              ${UNISTRING_LIBRARY} Threads::Threads m)
execlab_layer(planner execlab_engine ${PG_QUERY_LIBRARY} PkgConfig::PROTOBUF_C)
execlab_layer(executor execlab_planner)
add_subdirectory(frontend)
add_subdirectory(bench)

include(cmake/package.cmake)

option(EXECLAB_TESTS "Build the tests" OFF)
if(EXECLAB_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
