lockstep_layer(fuzz)
target_link_libraries(lockstep_fuzz PUBLIC lockstep_generators)

if(TARGET fuzz_tests)
  target_link_libraries(fuzz_tests PRIVATE oracle_test_support)
endif()
