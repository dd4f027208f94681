# LLVM's package accepts only an exact major.minor, so a range cannot be asked for.
set(LOCKSTEP_LLVM_VERSION 22.1 CACHE STRING "The LLVM release to link, as major.minor")
string(REGEX MATCH "^[0-9]+" llvm_major ${LOCKSTEP_LLVM_VERSION})
find_package(LLVM ${LOCKSTEP_LLVM_VERSION} REQUIRED CONFIG HINTS /usr/lib/llvm-${llvm_major})

add_library(lockstep_llvm INTERFACE)
target_include_directories(lockstep_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(lockstep_llvm INTERFACE LLVM)
