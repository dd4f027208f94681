cmake_minimum_required(VERSION 3.25)
project(Lockstep VERSION 0.1.0 LANGUAGES C CXX)

option(LOCKSTEP_BACKEND_ONLY "Build only the backend library, which needs no LLVM" OFF)
option(LOCKSTEP_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(LOCKSTEP_SANITIZE "Build with ASan and UBSan, and build the libFuzzer targets" OFF)
option(LOCKSTEP_COVERAGE "Count the lines of the backend that run" OFF)
option(LOCKSTEP_WERROR "Treat warnings as errors" OFF)

include(ci/cmake/Layers.cmake)

if(LOCKSTEP_TESTS)
  enable_testing()
endif()

add_subdirectory(backend)
if(NOT LOCKSTEP_BACKEND_ONLY)
  include(ci/cmake/Llvm.cmake)
  add_subdirectory(oracle)
  add_subdirectory(generators)
  add_subdirectory(fuzz)
endif()
