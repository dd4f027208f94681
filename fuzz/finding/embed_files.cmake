# Run with -P: writes OUTPUT, a source file in which FUNCTION gives the cases of ROOT/FOLDER.
file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/${FOLDER}/*.lir ${ROOT}/${FOLDER}/finding.json)
set(entries "")
foreach(file IN LISTS files)
  file(READ ${ROOT}/${file} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "      {R\"(${file})\", \"${bytes}\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"fuzz/finding/embedded_files.h\"

std::vector<lockstep::fuzz::EmbeddedFile> lockstep::fuzz::${FUNCTION}() {
  return {
${entries}  };
}
")
