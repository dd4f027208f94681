find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

# A folder may include only from those before it.
lockstep_layer(fuzz
  text
  store
  reduce reduce/reductions reduce/llvm_reductions blame
  triage
  sources abilities guided
  campaign
  conform refine performance merge report
  cli)
target_link_libraries(lockstep_fuzz
  PUBLIC lockstep_generators Threads::Threads
  PRIVATE CLI11::CLI11)
target_precompile_headers(lockstep_fuzz PRIVATE <fmt/ranges.h> <llvm/ADT/StringExtras.h>
  <nlohmann/json.hpp>)
set_source_files_properties(store/version.cpp
  PROPERTIES COMPILE_DEFINITIONS LOCKSTEP_VERSION="${PROJECT_VERSION}")

set(header store/embedded_files.h)
lockstep_embed(fuzz ${header} embeddedKnownFiles ${PROJECT_SOURCE_DIR}
               corpus/known/*.lir corpus/known/*.ll corpus/known/finding.json)
lockstep_embed(fuzz ${header} embeddedLitmusFiles ${PROJECT_SOURCE_DIR} corpus/litmus/*.lir)
lockstep_embed(fuzz ${header} embeddedBenchFiles ${PROJECT_SOURCE_DIR} corpus/bench/*.lir)
lockstep_embed(fuzz ${header} embeddedReportFiles ${CMAKE_CURRENT_SOURCE_DIR}/report *.css)

add_executable(lockstep cli/main.cpp)
target_link_libraries(lockstep PRIVATE lockstep_fuzz)

# Further arguments are definitions.
function(lockstep_fuzzer name source)
  add_executable(fuzz_${name} targets/${source}.cpp)
  target_compile_definitions(fuzz_${name} PRIVATE ${ARGN})
  target_link_libraries(fuzz_${name} PRIVATE lockstep_fuzz ${LOCKSTEP_FUZZING_ENGINE})
endfunction()

if(LOCKSTEP_SANITIZE AND NOT LOCKSTEP_FUZZING_ENGINE)
  set(LOCKSTEP_FUZZING_ENGINE -fsanitize=fuzzer)
endif()

set(comparing_all ENGINES="${LOCKSTEP_COMPARED}" GENERATORS="")
if(LOCKSTEP_FUZZING_ENGINE)
  lockstep_fuzzer(parse parse)
  lockstep_fuzzer(kaleidoscope kaleidoscope)
  lockstep_fuzzer(compare compare ${comparing_all})
  lockstep_fuzzer(fold compare ENGINES="native:interpret" GENERATORS="fold idiom dense overflow float")
  lockstep_fuzzer(allocate compare ENGINES="native:O0" GENERATORS="program runtime abi")
elseif(LOCKSTEP_TESTS)
  # Compiled but not linked, so that warnings and clang-tidy cover them.
  add_library(libfuzzer_sources OBJECT targets/compare.cpp targets/kaleidoscope.cpp targets/parse.cpp)
  target_compile_definitions(libfuzzer_sources PRIVATE ${comparing_all})
  set_target_properties(libfuzzer_sources PROPERTIES UNITY_BUILD OFF)
  target_link_libraries(libfuzzer_sources PRIVATE lockstep_fuzz)
endif()

if(TARGET fuzz_tests)
  add_executable(faulty_lockstep tests/faulty_lockstep/main.cpp)
  target_link_libraries(faulty_lockstep PRIVATE lockstep_fuzz oracle_test_support)
  target_link_libraries(fuzz_tests PRIVATE oracle_test_support)
  add_dependencies(fuzz_tests faulty_lockstep)
endif()
