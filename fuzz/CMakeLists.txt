find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

lockstep_layer(fuzz)
target_link_libraries(lockstep_fuzz
  PUBLIC lockstep_generators Threads::Threads
  PRIVATE CLI11::CLI11 ${ZYDIS_LIBRARY})
set_source_files_properties(finding/version.cpp
  PROPERTIES COMPILE_DEFINITIONS LOCKSTEP_VERSION="${PROJECT_VERSION}")

# The known findings are compiled in, so that the program needs no checkout. The list of their names
# is a dependency too, so that removing one is noticed.
file(GLOB_RECURSE known CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/corpus/known/*)
file(CONFIGURE OUTPUT known_files.txt CONTENT "${known}" @ONLY)
add_custom_command(OUTPUT embedded_known.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=embedded_known.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/finding/embed_known.cmake
  DEPENDS finding/embed_known.cmake ${CMAKE_CURRENT_BINARY_DIR}/known_files.txt ${known}
  VERBATIM)
target_sources(lockstep_fuzz PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded_known.cpp)

add_executable(lockstep cli/main.cpp)
target_link_libraries(lockstep PRIVATE lockstep_fuzz)

if(TARGET fuzz_tests)
  target_link_libraries(fuzz_tests PRIVATE oracle_test_support)
endif()
