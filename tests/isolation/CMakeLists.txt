foreach(preset best pg13 pg18)
  add_test(NAME isolation/${preset}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh $<TARGET_FILE:execlab> ${preset})
endforeach()
