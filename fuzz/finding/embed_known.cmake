# Run with -P: writes OUTPUT, a source file that holds the known findings under ROOT.
file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/corpus/known/*.lir
     ${ROOT}/corpus/known/finding.json)
set(entries "")
foreach(file IN LISTS files)
  file(READ ${ROOT}/${file} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "      {R\"(${file})\", \"${bytes}\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"fuzz/finding/embedded_known.h\"

std::vector<lockstep::fuzz::EmbeddedFile> lockstep::fuzz::embeddedKnownFiles() {
  return {
${entries}  };
}
")
