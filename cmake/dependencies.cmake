find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET libprotobuf-c)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(EDIT REQUIRED IMPORTED_TARGET libedit)
pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)
pkg_check_modules(PQ REQUIRED IMPORTED_TARGET libpq)

find_library(PG_QUERY_LIBRARY pg_query REQUIRED)
find_path(UTHASH_INCLUDE_DIRECTORY uthash.h REQUIRED)
find_path(VALGRIND_INCLUDE_DIRECTORY valgrind/callgrind.h REQUIRED)
