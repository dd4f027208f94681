find_package(fmt REQUIRED)
find_path(XBYAK_INCLUDE_DIR xbyak/xbyak.h REQUIRED)

lockstep_layer(backend)
add_library(Lockstep::backend ALIAS lockstep_backend)
target_include_directories(lockstep_backend
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_include_directories(lockstep_backend SYSTEM PRIVATE ${XBYAK_INCLUDE_DIR})
target_link_libraries(lockstep_backend PUBLIC fmt::fmt)

if(TARGET backend_tests)
  find_library(ZYDIS_LIBRARY Zydis REQUIRED)
  target_link_libraries(backend_tests PRIVATE ${ZYDIS_LIBRARY})
endif()
