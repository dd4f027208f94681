# Run with -P by lockstep_layer: fails unless each of the layer's files includes only from its own
# folder and from those before it in FOLDERS.
cmake_minimum_required(VERSION 3.25)

function(find_rank file result)
  cmake_path(GET file PARENT_PATH folder)
  if(folder STREQUAL "")
    set(folder .)
  endif()
  list(FIND FOLDERS ${folder} rank)
  if(rank EQUAL -1)
    message(FATAL_ERROR "${LAYER}/${file} is in a folder that ${LAYER}/CMakeLists.txt does not "
                        "list. Add `${folder}` there, after the folders that it includes.")
  endif()
  set(${result} ${rank} PARENT_SCOPE)
endfunction()

set(pattern "^ *# *include *[\"<]${LAYER}/([^\">]+)")
foreach(file IN LISTS FILES)
  find_rank(${file} own)
  file(STRINGS ${ROOT}/${file} lines REGEX "${pattern}" ENCODING UTF-8)
  foreach(line IN LISTS lines)
    if(line MATCHES "${pattern}")
      set(header ${CMAKE_MATCH_1})
      find_rank(${header} other)
      if(other GREATER own)
        message(SEND_ERROR "${LAYER}/${file} includes ${LAYER}/${header}, but a folder may include "
                           "only from those before it in ${LAYER}/CMakeLists.txt.")
      endif()
    endif()
  endforeach()
endforeach()
