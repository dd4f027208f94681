# Each top-level code folder is a layer: one library, with a test program and benchmarks.

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The folder computes with host floats, which must round after every operation.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wimplicit-fallthrough
                    -Wno-missing-field-initializers)
if(LOCKSTEP_WERROR)
  add_compile_options(-Werror)
endif()
if(LOCKSTEP_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

if(LOCKSTEP_TESTS)
  find_package(GTest REQUIRED)
  find_package(benchmark REQUIRED)
endif()

# With CMAKE_UNITY_BUILD each folder is compiled as one file, which halves a build from clean. So the
# private names of a folder's files must differ.
function(lockstep_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${target}/${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

set(LOCKSTEP_OUTSIDE_LIBRARY "^(tests|bench|targets|examples)/")

# The further arguments are the layer's folders. Each may include only from those before it.
function(lockstep_check_includes name)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.h)
  list(FILTER files EXCLUDE REGEX ${LOCKSTEP_OUTSIDE_LIBRARY})
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CheckIncludes.cmake)
  add_custom_command(OUTPUT includes.checked
    COMMAND ${CMAKE_COMMAND} -DLAYER=${name} -DROOT=${CMAKE_CURRENT_SOURCE_DIR} "-DFOLDERS=${ARGN}"
            "-DFILES=${files}" -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch includes.checked
    DEPENDS ${script} CMakeLists.txt ${files}
    VERBATIM)
  target_sources(lockstep_${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/includes.checked)
endfunction()

#   lockstep_layer(NAME FOLDER...)
#
# A layer sees its own headers, and those of the layers that it links, through a folder that holds
# one link. An include that points the wrong way therefore does not compile.
function(lockstep_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  list(FILTER sources EXCLUDE REGEX "${LOCKSTEP_OUTSIDE_LIBRARY}|/main\\.cpp$")
  add_library(lockstep_${name} STATIC ${sources})
  lockstep_compile_by_folder(lockstep_${name})
  lockstep_check_includes(${name} ${ARGN})

  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/${name} SYMBOLIC)
  target_include_directories(lockstep_${name} PUBLIC $<BUILD_INTERFACE:${view}>)
  target_precompile_headers(lockstep_${name} PRIVATE ${PROJECT_SOURCE_DIR}/ci/cmake/standard.h)
  if(LOCKSTEP_SANITIZE)
    # Tracing comparisons takes a third of the time, and the mutators of cases have no use for it.
    target_compile_options(lockstep_${name} PRIVATE -fsanitize=fuzzer-no-link
                                                    -fno-sanitize-coverage=trace-cmp)
  endif()

  if(LOCKSTEP_TESTS)
    lockstep_layer_tests(${name})
    lockstep_layer_benchmarks(${name})
  endif()
endfunction()

# tests/support/ holds what the tests of this layer and of those above it share.
function(lockstep_layer_tests name)
  file(GLOB support CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} tests/support/*.cpp)
  if(support)
    add_library(${name}_test_support STATIC ${support})
    lockstep_compile_by_folder(${name}_test_support)
    target_link_libraries(${name}_test_support PUBLIC lockstep_${name} GTest::gmock)
  else()
    add_library(${name}_test_support INTERFACE)
    target_link_libraries(${name}_test_support INTERFACE lockstep_${name})
  endif()

  file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} tests/*_test.cpp)
  if(NOT tests)
    return()
  endif()
  add_executable(${name}_tests ${tests})
  lockstep_compile_by_folder(${name}_tests)
  target_link_libraries(${name}_tests PRIVATE ${name}_test_support GTest::gmock_main)
  target_precompile_headers(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/ci/cmake/standard.h
                            <gmock/gmock.h> <gtest/gtest.h>)
  include(GoogleTest)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                       PROPERTIES LABELS ${name} TIMEOUT 600)
endfunction()

function(lockstep_layer_benchmarks name)
  file(GLOB benchmarks CONFIGURE_DEPENDS bench/*.cpp)
  if(benchmarks)
    add_executable(${name}_bench ${benchmarks})
    target_link_libraries(${name}_bench PRIVATE lockstep_${name} benchmark::benchmark_main)
  endif()
endfunction()
