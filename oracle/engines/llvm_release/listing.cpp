#include "oracle/engines/llvm_release/listing.h"

#include "backend/ir/body.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/GlobPattern.h>

#include <array>

namespace lockstep::oracle {
namespace {

constexpr auto kHookNames = std::to_array<std::string_view>(
    {"lockstep_canary", "lockstep_main", "lockstep_addresses", "main", "__original_main"});
constexpr auto kIdleLines = std::to_array<std::string_view>(
    {".cfi_",      ".Lfunc_",   ".text",  ".file",  ".section",    ".globl",      ".type",
     ".size",      ".p2align",  ".set",   ".ident", ".eabi_",      ".attribute",  ".fn",
     ".cant",      ".addrsig",  ".data",  ".bss",   ".hidden",     ".syntax",     ".code",
     ".ent",       ".end",      ".frame", ".mask",  "$func_",      ".thumb_func", ".functype",
     ".tabletype", ".insn",     ".fpu",   ".cpu",   ".abiversion", ".option",     ".module",
     ".nan",       ".abicalls", ".fmask", "# ",     "// ",         "@ ",          "! "});

bool isSymbolCharacter(char character) { return llvm::isAlnum(character) || character == '_'; }

llvm::StringMap<std::string> ownNames(const Case &subject, const DriverTable &table) {
  const Placement &placement = table.placements.front();
  llvm::StringMap<std::string> names;
  for (const auto [index, position] : llvm::enumerate(placement.globals)) {
    names[table.names[position]] = subject.module.global({static_cast<uint32_t>(index)}).name;
  }
  for (const auto [index, position] : llvm::enumerate(placement.functions)) {
    names[table.names[position]] = subject.module.function({static_cast<uint32_t>(index)}).name;
  }
  return names;
}

std::string renamed(llvm::StringRef line, const llvm::StringMap<std::string> &names) {
  std::string text;
  while (!line.empty()) {
    const llvm::StringRef word =
        isSymbolCharacter(line.front()) ? line.take_while(isSymbolCharacter) : line.take_front();
    text += names.contains(word) ? llvm::StringRef(names.at(word)) : word;
    line = line.drop_front(word.size());
  }
  return text;
}

} // namespace

std::string tidyListing(std::string_view assembly, const Case &subject, const DriverTable &table) {
  const llvm::StringMap<std::string> names = ownNames(subject, table);
  std::string text;
  bool isShown = true;
  for (const llvm::StringRef line : llvm::split(assembly, '\n')) {
    const llvm::StringRef symbol = line.take_while(isSymbolCharacter);
    if (!symbol.empty() && line.drop_front(symbol.size()).starts_with(":")) {
      isShown = names.contains(symbol) || !llvm::is_contained(kHookNames, std::string_view(symbol));
    }
    const auto starts = [&](std::string_view start) { return line.ltrim().starts_with(start); };
    if (isShown && !line.trim().empty() && llvm::none_of(kIdleLines, starts)) {
      text += renamed(line, names) + "\n";
    }
  }
  return text;
}

bool hasInstruction(std::string_view listing, std::string_view mnemonics) {
  return llvm::any_of(llvm::split(mnemonics, ' '), [&](llvm::StringRef mnemonic) {
    const llvm::GlobPattern pattern = llvm::cantFail(llvm::GlobPattern::create(mnemonic));
    return llvm::any_of(llvm::split(listing, '\n'), [&](llvm::StringRef line) {
      line = line.trim();
      return pattern.match(mnemonic.contains('*') ? line : line.take_until(llvm::isSpace));
    });
  });
}

} // namespace lockstep::oracle
