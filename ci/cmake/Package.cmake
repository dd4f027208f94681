# Installing the program, and the Debian package. The backend has its own rules.
include(GNUInstallDirs)

# An LLVM that is not in a system folder is still found afterwards.
set_target_properties(lockstep PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS lockstep COMPONENT program)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/lockstep COMPONENT program)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/lockstep COMPONENT program)
install(DIRECTORY corpus/examples ci/slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/lockstep
        USE_SOURCE_PERMISSIONS COMPONENT program)

if(LOCKSTEP_TESTS AND NOT LOCKSTEP_SANITIZE)
  add_test(NAME InstalledProgram.WorksInAnEmptyFolder
           COMMAND ${PROJECT_SOURCE_DIR}/ci/try-installed --from-build ${PROJECT_BINARY_DIR})
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME lockstep)
  set(CPACK_PACKAGE_CONTACT "The Lockstep maintainers")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "differential fuzzer for IR builders and code generators")
  set(CPACK_PACKAGE_DESCRIPTION
      "Lockstep runs generated programs on a reference interpreter and on compilers,
and reduces each disagreement to a few lines that name the guilty pass.
The package also has its x86-64 backend, as a static library with headers.")
  # The program finds the blocks of its own backend by their symbols.
  set(CPACK_STRIP_FILES OFF)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # A finding's repro.sh runs the stock tools, and the backend's library links fmt.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "llvm-${LLVM_VERSION_MAJOR}, gcc, libc6-dev")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfmt-dev, qemu-user, nodejs, wabt, binaryen")
  include(CPack)
endif()
