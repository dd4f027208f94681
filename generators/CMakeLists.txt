lockstep_layer(generators)
target_link_libraries(lockstep_generators PUBLIC lockstep_oracle)

if(TARGET generators_tests)
  target_link_libraries(generators_tests PRIVATE oracle_test_support)
endif()
