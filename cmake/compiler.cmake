set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# libpg_query exports PostgreSQL's internal names. Ours stay hidden so that neither replaces the other.
set(CMAKE_C_VISIBILITY_PRESET hidden)

# Release keeps line numbers for perf and callgrind. Debug is what the assertions and sanitizers run in.
set(CMAKE_C_FLAGS_RELEASE "-O3 -g1 -DNDEBUG")
set(CMAKE_C_FLAGS_DEBUG "-Og -g")

option(EXECLAB_LINK_TIME_OPTIMIZATION "Inline across files in a Release build" ON)
if(EXECLAB_LINK_TIME_OPTIMIZATION)
  include(CheckIPOSupported)
  check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE)
endif()

add_compile_definitions(_GNU_SOURCE EXECLAB_VERSION="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR})

set(EXECLAB_WARNINGS -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla -Wpointer-arith
    -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings)

# A new value of a strategy must get its case in every switch, in any build.
list(APPEND EXECLAB_WARNINGS -Werror=switch)
option(EXECLAB_WARNINGS_AS_ERRORS "Fail on a compiler warning" OFF)
if(EXECLAB_WARNINGS_AS_ERRORS)
  list(APPEND EXECLAB_WARNINGS -Werror)
endif()

set(EXECLAB_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")
if(EXECLAB_SANITIZE)
  add_compile_options(-fsanitize=${EXECLAB_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${EXECLAB_SANITIZE})
endif()
