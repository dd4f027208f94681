# Run with -P: writes OUTPUT, a source file that holds FILES, which are relative to this folder.
set(entries "")
foreach(file IN LISTS FILES)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${file} text)
  string(APPEND entries "      {\"${file}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"oracle/command/embedded.h\"

const std::map<std::string_view, std::string_view> &lockstep::oracle::embeddedCommandFiles() {
  static const std::map<std::string_view, std::string_view> files = {
${entries}  };
  return files;
}
")
