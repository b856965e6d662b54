set(check ${CMAKE_CURRENT_SOURCE_DIR}/check.sh)
foreach(part safe_presets each_strategy on_open own_scenario deadlock mistakes)
  add_test(NAME races/${part} COMMAND ${check} $<TARGET_FILE:execlab-bench> ${part})
endforeach()

# These files assert that an opened relation is locked, which would stop a fault before it does harm.
add_library(unguarded OBJECT ${PROJECT_SOURCE_DIR}/engine/catalog/relation.c
                             ${PROJECT_SOURCE_DIR}/executor/startup/execution.c)
target_compile_definitions(unguarded PRIVATE NDEBUG)
target_link_libraries(unguarded PRIVATE execlab_bench)
set_target_properties(unguarded PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# Links a copy of `source`, changed by faults/FAULT.sed, ahead of the libraries. The explorer in that
# program must find a race with the options that follow.
function(add_fault fault source)
  set(inputs ${CMAKE_CURRENT_SOURCE_DIR}/faults/${fault}.sed ${PROJECT_SOURCE_DIR}/${source})
  add_custom_command(OUTPUT ${fault}.c DEPENDS ${inputs} VERBATIM
                     COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/apply_fault.sh ${inputs} ${fault}.c)
  add_executable(fault_${fault} ${PROJECT_SOURCE_DIR}/bench/main.c ${fault}.c)
  target_link_libraries(fault_${fault} PRIVATE unguarded execlab_bench)
  set_target_properties(fault_${fault} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME races/${fault} COMMAND ${check} $<TARGET_FILE:execlab-bench> fault
                                       $<TARGET_FILE:fault_${fault}> ${ARGN})
endfunction()

add_fault(no_second_check executor/startup/plan_locking.c --statement update --command add-check:items_1)
add_fault(unlocked_survivor executor/startup/plan_locking.c --statement update --command add-check:items_1)
add_fault(unlocked_route executor/write/routing.c --statement move --command add-check:items_2)
add_fault(stale_ancestors engine/catalog/caches.c --statement upsert-other-root --command move-middle)
