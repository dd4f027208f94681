find_package(fmt REQUIRED)
find_path(XBYAK_INCLUDE_DIR xbyak/xbyak.h REQUIRED)

# A folder may include only from those before it.
lockstep_layer(backend
  include/lockstep
  ir ir/text
  builder/fold builder/rules builder
  opt
  codegen codegen/legalize codegen/regalloc codegen/machine
  x64 x64/sysv x64/select x64/encode x64/machine
  driver elf jit c)
add_library(Lockstep::backend ALIAS lockstep_backend)
target_include_directories(lockstep_backend
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_include_directories(lockstep_backend SYSTEM PRIVATE ${XBYAK_INCLUDE_DIR})
target_link_libraries(lockstep_backend PUBLIC fmt::fmt)
if(LOCKSTEP_COVERAGE)
  target_compile_options(lockstep_backend
    PRIVATE -fprofile-instr-generate -fprofile-continuous -fcoverage-mapping)
  target_link_options(lockstep_backend INTERFACE -fprofile-instr-generate)
endif()

if(TARGET backend_tests)
  find_library(ZYDIS_LIBRARY Zydis REQUIRED)
  target_link_libraries(backend_tests PRIVATE ${ZYDIS_LIBRARY})
endif()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Lockstep)
set_target_properties(lockstep_backend PROPERTIES EXPORT_NAME backend)
target_compile_features(lockstep_backend INTERFACE cxx_std_23)
write_basic_package_version_file(LockstepConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS lockstep_backend EXPORT LockstepTargets COMPONENT backend)
install(DIRECTORY include/lockstep TYPE INCLUDE COMPONENT backend)
install(EXPORT LockstepTargets NAMESPACE Lockstep:: DESTINATION ${package_dir} COMPONENT backend)
install(FILES ${PROJECT_SOURCE_DIR}/ci/cmake/LockstepConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/LockstepConfigVersion.cmake
        DESTINATION ${package_dir} COMPONENT backend)

# It finds the rest from its own place, so the prefix can be chosen at installation.
file(RELATIVE_PATH prefix_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(${PROJECT_SOURCE_DIR}/ci/cmake/lockstep.pc.in lockstep.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lockstep.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT backend)

if(LOCKSTEP_TESTS AND NOT LOCKSTEP_SANITIZE)
  # Built here too, so that warnings and clang-tidy cover it.
  add_executable(power_example examples/jit/power.cpp)
  target_link_libraries(power_example PRIVATE lockstep_backend)
  add_test(NAME InstalledPackage.BuildsTheExample
           COMMAND ${CMAKE_COMMAND} -DBUILD_DIR=${PROJECT_BINARY_DIR} -DCOMPILER=${CMAKE_CXX_COMPILER}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/tests/installed_package.cmake)
endif()
