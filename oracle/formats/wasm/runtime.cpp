#include "oracle/formats/wasm/runtime.h"

#include "oracle/formats/wasm/embedded.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <ranges>
#include <vector>

namespace lockstep::oracle::wasm {
namespace {

struct Definition {
  std::string_view text;
  /// Its own comes first.
  std::vector<std::string> names;
};

std::vector<Definition> readDefinitions() {
  std::vector<Definition> found;
  for (const llvm::StringRef text : llvm::split(embeddedWasmFiles().at("runtime.wat"), "\n\n")) {
    Definition definition{text.rtrim()};
    for (const llvm::StringRef piece : llvm::drop_begin(llvm::split(text, '$'))) {
      definition.names.push_back(piece.substr(0, piece.find_first_of(" )\n")).str());
    }
    if (!definition.names.empty()) {
      found.push_back(std::move(definition));
    }
  }
  return found;
}

const std::vector<Definition> &definitions() {
  static const std::vector<Definition> all = readDefinitions();
  return all;
}

} // namespace

bool isInRuntime(std::string_view name) {
  return llvm::any_of(definitions(), [&](const Definition &each) { return each.names[0] == name; });
}

std::string runtimeFor(std::set<std::string> names) {
  std::string text;
  for (const Definition &definition : definitions() | std::views::reverse) {
    if (names.contains(definition.names.front())) {
      names.insert(definition.names.begin(), definition.names.end());
      text.insert(0, std::string(definition.text) + "\n");
    }
  }
  return text;
}

} // namespace lockstep::oracle::wasm
