find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_library(ZYDIS_LIBRARY Zydis REQUIRED)
find_library(UNICORN_LIBRARY unicorn REQUIRED)

# A folder may include only from those before it.
lockstep_layer(oracle
  system
  case
  reference/host reference/values reference/memory reference/program reference/llvm
  reference/executor reference reference/interleavings
  formats/harness formats/llvm formats/import formats/c formats/lowered formats/dstogov
  formats/wasm formats
  engine
  machine machine/threads machine/stepped machine/emulated machine/coverage
  engines/shared engines/native engines/plugin engines/llvm engines/command engines/llvm_release
  engines
  judge
  worker)
target_link_libraries(lockstep_oracle
  PUBLIC lockstep_backend lockstep_llvm nlohmann_json::nlohmann_json
  PRIVATE tomlplusplus::tomlplusplus ${ZYDIS_LIBRARY} ${UNICORN_LIBRARY} atomic)
target_precompile_headers(lockstep_oracle PRIVATE <fmt/ranges.h> <llvm/ADT/StringExtras.h>
  <llvm/IR/IRBuilder.h> <llvm/IR/Module.h> <llvm/Support/raw_ostream.h>)
set_source_files_properties(engines/native/native_engine.cpp PROPERTIES
  COMPILE_DEFINITIONS LOCKSTEP_VERSION="${PROJECT_VERSION}" SKIP_PRECOMPILE_HEADERS ON)

lockstep_embed(oracle engines/command/embedded.h embeddedCommandFiles
               ${CMAKE_CURRENT_SOURCE_DIR}/engines/command engines/*.toml runtime/*.c
               runtime/*.js)
lockstep_embed(oracle formats/wasm/embedded.h embeddedWasmFiles
               ${CMAKE_CURRENT_SOURCE_DIR}/formats/wasm runtime.wat)
lockstep_embed(oracle machine/coverage/embedded.h embeddedBreakpointFiles
               ${CMAKE_CURRENT_SOURCE_DIR}/machine/coverage breakpoints.*)

# It runs in signal handlers, and before a sanitizer has started.
target_sources(lockstep_oracle PRIVATE machine/coverage/breakpoints.c)
set_source_files_properties(machine/coverage/breakpoints.c PROPERTIES
  COMPILE_OPTIONS -fno-sanitize=all SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(machine/coverage/own_code.cpp PROPERTIES
  COMPILE_DEFINITIONS LOCKSTEP_LLVM_LIBRARY_DIR="${LLVM_LIBRARY_DIR}" SKIP_PRECOMPILE_HEADERS ON)

if(TARGET oracle_tests)
  target_link_libraries(oracle_tests PRIVATE backend_test_support)
  # For ci/litmus-verdicts.
  add_executable(litmus_outcomes bench/litmus/outcomes.cpp)
  target_link_libraries(litmus_outcomes PRIVATE oracle_test_support)
endif()

# The example plug-in. It sees nothing of Lockstep but the plug-in header.
file(GLOB gcc_folders /usr/lib/gcc/x86_64-linux-gnu/*)
find_path(GCCJIT_INCLUDE_DIR libgccjit.h PATHS ${gcc_folders} PATH_SUFFIXES include)
find_library(GCCJIT_LIBRARY gccjit PATHS ${gcc_folders})
if(TARGET oracle_tests AND NOT LOCKSTEP_SANITIZE AND GCCJIT_INCLUDE_DIR AND GCCJIT_LIBRARY)
  file(GLOB gccjit_sources CONFIGURE_DEPENDS examples/gccjit/*.cpp)
  add_library(gccjit MODULE ${gccjit_sources})
  set_target_properties(gccjit PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(gccjit PRIVATE ${PROJECT_SOURCE_DIR}/backend/include)
  # That folder also holds GCC's own standard headers, which must not come first.
  target_compile_options(gccjit PRIVATE -idirafter${GCCJIT_INCLUDE_DIR})
  target_link_libraries(gccjit PRIVATE ${GCCJIT_LIBRARY})
  add_dependencies(oracle_tests gccjit)
endif()
