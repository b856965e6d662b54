# The linker sends the engine's file calls through faulty_disk.c, so the product needs no hooks.
set(wrapped openat pread pwrite posix_fallocate ftruncate fdatasync renameat unlinkat)
list(TRANSFORM wrapped PREPEND "LINKER:--wrap=")

# These programs get their own build of disk.c, in which a sync request can be made to go missing.
set(disk_source ${PROJECT_SOURCE_DIR}/engine/storage/disk.c)
set_source_files_properties(${disk_source} PROPERTIES
  COMPILE_DEFINITIONS sync_queue_request_sync=faulty_disk_request_sync)

foreach(name crashes directory formats)
  add_executable(crash_${name} test_${name}.c faulty_disk.c scratch.c workload.c ${disk_source})
  set_target_properties(crash_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(crash_${name} PRIVATE test_support)
  target_link_options(crash_${name} PRIVATE ${wrapped})
  add_test(NAME crash/${name} COMMAND crash_${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()
