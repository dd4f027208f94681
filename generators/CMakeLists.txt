# A folder may include only from those before it.
lockstep_layer(generators
  values
  edit
  writer vary
  abi address affine atomic builtins float fold idiom dense kaleidoscope overflow program single
  runtime vector memory
  kernel count flow lanes loop
  llvm_mutate promise prepare widen
  concurrent
  .
  mutate inputs
  conform)
target_link_libraries(lockstep_generators PUBLIC lockstep_oracle)

if(TARGET generators_tests)
  target_link_libraries(generators_tests PRIVATE oracle_test_support backend_test_support)
endif()
