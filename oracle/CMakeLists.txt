find_package(nlohmann_json REQUIRED)
find_library(ZYDIS_LIBRARY Zydis REQUIRED)

lockstep_layer(oracle)
target_link_libraries(lockstep_oracle
  PUBLIC lockstep_backend lockstep_llvm nlohmann_json::nlohmann_json
  PRIVATE ${ZYDIS_LIBRARY} atomic)
set_source_files_properties(native/native_engine.cpp PROPERTIES
  COMPILE_DEFINITIONS LOCKSTEP_VERSION="${PROJECT_VERSION}" SKIP_PRECOMPILE_HEADERS ON)

if(TARGET oracle_tests)
  target_link_libraries(oracle_tests PRIVATE backend_test_support)
endif()
