find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

lockstep_layer(fuzz)
target_link_libraries(lockstep_fuzz
  PUBLIC lockstep_generators Threads::Threads
  PRIVATE CLI11::CLI11)
set_source_files_properties(finding/version.cpp
  PROPERTIES COMPILE_DEFINITIONS LOCKSTEP_VERSION="${PROJECT_VERSION}")

# Known findings, litmus tests and benchmarks are compiled in, so that the program needs no checkout.
# The list of their names is a dependency too, so that removing one is noticed.
function(lockstep_embed name function)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/corpus/${name}/*)
  file(CONFIGURE OUTPUT ${name}_files.txt CONTENT "${files}" @ONLY)
  add_custom_command(OUTPUT embedded_${name}.cpp
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFOLDER=corpus/${name}
            -DFUNCTION=${function} -DOUTPUT=embedded_${name}.cpp
            -P ${CMAKE_CURRENT_SOURCE_DIR}/finding/embed_files.cmake
    DEPENDS finding/embed_files.cmake ${CMAKE_CURRENT_BINARY_DIR}/${name}_files.txt ${files}
    VERBATIM)
  target_sources(lockstep_fuzz PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded_${name}.cpp)
endfunction()
lockstep_embed(known embeddedKnownFiles)
lockstep_embed(litmus embeddedLitmusFiles)
lockstep_embed(bench embeddedBenchFiles)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/style.css)
file(READ report/style.css style_sheet)
configure_file(report/style.cpp.in report_style.cpp @ONLY)
target_sources(lockstep_fuzz PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/report_style.cpp)

add_executable(lockstep cli/main.cpp)
target_link_libraries(lockstep PRIVATE lockstep_fuzz)

# Further arguments are definitions.
function(lockstep_fuzzer name source)
  add_executable(fuzz_${name} targets/${source}.cpp)
  target_compile_definitions(fuzz_${name} PRIVATE ${ARGN})
  target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE lockstep_fuzz)
endfunction()

set(libfuzzer_targets compare parse kaleidoscope)
if(LOCKSTEP_SANITIZE)
  foreach(name ${libfuzzer_targets})
    lockstep_fuzzer(${name} ${name})
  endforeach()
  lockstep_fuzzer(fold compare ENGINES="native:interpret" GENERATORS="fold idiom dense overflow float")
  lockstep_fuzzer(allocate compare ENGINES="native:O0" GENERATORS="program runtime abi")
elseif(LOCKSTEP_TESTS)
  # Compiled but not linked, so that warnings and clang-tidy cover them.
  list(TRANSFORM libfuzzer_targets REPLACE ".+" "targets/\\0.cpp")
  add_library(libfuzzer_sources OBJECT ${libfuzzer_targets})
  set_target_properties(libfuzzer_sources PROPERTIES UNITY_BUILD OFF)
  target_link_libraries(libfuzzer_sources PRIVATE lockstep_fuzz)
endif()

if(TARGET fuzz_tests)
  add_executable(faulty_lockstep tests/faulty_lockstep/main.cpp)
  target_link_libraries(faulty_lockstep PRIVATE lockstep_fuzz oracle_test_support)
  target_link_libraries(fuzz_tests PRIVATE oracle_test_support)
  add_dependencies(fuzz_tests faulty_lockstep)
endif()
