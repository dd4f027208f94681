# Compiles files into a library, so that the program needs no checkout.
#
#   lockstep_embed(LAYER HEADER FUNCTION ROOT PATTERN...)
#
# HEADER declares FUNCTION in the layer's namespace. It gives the contents of the files under ROOT
# that match a PATTERN, by their path from there.
function(lockstep_embed layer header function root)
  list(TRANSFORM ARGN PREPEND ${root}/ OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${root} ${patterns})
  list(TRANSFORM names PREPEND ${root}/ OUTPUT_VARIABLE paths)
  # The list is a dependency too, so that removing a file is noticed.
  set(list ${CMAKE_CURRENT_BINARY_DIR}/${function}.txt)
  file(CONFIGURE OUTPUT ${list} CONTENT "${names}" @ONLY)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/WriteEmbedded.cmake)
  add_custom_command(OUTPUT ${function}.cpp
    COMMAND ${CMAKE_COMMAND} -DROOT=${root} -DLIST=${list} -DHEADER=${layer}/${header}
            -DFUNCTION=lockstep::${layer}::${function} -DOUTPUT=${function}.cpp -P ${script}
    DEPENDS ${script} ${list} ${paths}
    VERBATIM)
  target_sources(lockstep_${layer} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
endfunction()
