#include "oracle/engines/llvm_release/clang_command.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <span>

namespace lockstep::oracle {
namespace {

Command wordsFor(llvm::StringRef word) {
  static const std::map<llvm::StringRef, Command> whole = {
      {"-o", {"-o"}},
      {"-mcpu=generic", {}},
      {"-filetype=obj", {"-emit-obj"}},
      {"-filetype=asm", {"-S"}},
      {"-disable-verify", {"-disable-llvm-verifier"}},
      {"-passes=verify", {"-disable-llvm-passes"}},
      {"-passes=default<O1>", {"-O1"}},
      {"-passes=default<O2>", {"-O2", "-vectorize-loops", "-vectorize-slp"}},
      {"-passes=default<O3>", {"-O3", "-vectorize-loops", "-vectorize-slp"}}};
  // Each item of the value follows one of these.
  static const std::map<llvm::StringRef, std::string> byItem = {
      {"-mtriple", "-triple"},
      {"-mcpu", "-target-cpu"},
      {"-mattr", "-target-feature"},
      {"-target-abi", "-target-abi"},
      {"-relocation-model", "-mrelocation-model"}};
  const auto [option, value] = word.split('=');
  Command words;
  if (whole.contains(word)) {
    words = whole.at(word);
  } else if (byItem.contains(option)) {
    for (const llvm::StringRef item : llvm::split(value, ',')) {
      words.insert(words.end(), {byItem.at(option), item.str()});
    }
  } else if (!word.starts_with("-") || word.starts_with("-O")) {
    words = {word.str()};
  } else if (option != "-data-layout") {
    words = {"-mllvm", word.str()};
  }
  return words;
}

} // namespace

Command forClang(const Command &command) {
  const bool optimizes = command.front() == "{opt}";
  Command translated = {command.front(), "-cc1", "-w", "-xir",
                        optimizes ? "-emit-llvm-bc" : "-disable-llvm-passes"};
  for (const std::string &word : std::span(command).subspan(1)) {
    llvm::append_range(translated, wordsFor(word));
  }
  return translated;
}

} // namespace lockstep::oracle
