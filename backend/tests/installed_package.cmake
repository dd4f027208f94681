# Installs the backend, then builds and runs the example against that copy alone.
set(scratch ${BUILD_DIR}/installed-package)
file(REMOVE_RECURSE ${scratch})

function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

run(${CMAKE_COMMAND} --install ${BUILD_DIR} --component backend --prefix ${scratch}/prefix)
run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/../examples/jit -B ${scratch}/build -G Ninja
    -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_PREFIX_PATH=${scratch}/prefix)
run(${CMAKE_COMMAND} --build ${scratch}/build)

run(${scratch}/build/power)
if(NOT output STREQUAL "1594323\n")
  message(FATAL_ERROR "3 to the power of 13 came out as: ${output}")
endif()

run(ldd ${scratch}/build/power)
if(output MATCHES "LLVM")
  message(FATAL_ERROR "The example needs LLVM:\n${output}")
endif()

# The C example, as strict C99, with what pkg-config says.
file(GLOB_RECURSE description ${scratch}/prefix/lockstep.pc)
run(pkg-config --cflags --libs ${description})
separate_arguments(flags UNIX_COMMAND "${output}")
run(gcc -std=c99 -pedantic -Wall -Wextra -Werror ${CMAKE_CURRENT_LIST_DIR}/../examples/c/sum.c
    ${flags} -o ${scratch}/sum)
run(${scratch}/sum)
if(NOT output STREQUAL "321\n")
  message(FATAL_ERROR "The sum came out as: ${output}")
endif()

# Every member must link into a shared object, which takes position-independent code.
file(GLOB_RECURSE library ${scratch}/prefix/liblockstep_backend.a)
run(${COMPILER} -shared -Wl,-z,text -Wl,--whole-archive ${library} -Wl,--no-whole-archive
    -o ${scratch}/backend.so)

run(nm --dynamic --undefined-only --format=just-symbols ${scratch}/backend.so)
set(ending "abort|_?exit|__assert_fail|raise")
set(printing "std(out|err)|v?f?printf|f?puts|f?write|_ZSt4c(out|err|log)|_ZN3fmt[^\n]*vprint[^\n]*")
if(output MATCHES "\n(${ending}|${printing}|signal|sigaction)[@\n]")
  message(FATAL_ERROR "The library refers to ${CMAKE_MATCH_1}")
endif()
