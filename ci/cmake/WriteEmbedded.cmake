# Run with -P by lockstep_embed: writes the source file.
file(READ ${LIST} names)
string(STRIP "${names}" names)
set(entries "")
foreach(name IN LISTS names)
  file(READ ${ROOT}/${name} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "      {R\"(${name})\", \"${bytes}\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"${HEADER}\"

const std::map<std::string_view, std::string_view> &${FUNCTION}() {
  static const std::map<std::string_view, std::string_view> files = {
${entries}  };
  return files;
}
")
