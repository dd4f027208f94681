#include "fuzz/blame/compiler_map.h"

#include "backend/ir/try.h"
#include "fuzz/blame/code_names.h"
#include "fuzz/blame/llvm_roles.h"
#include "oracle/machine/coverage/block_trace.h"
#include "oracle/system/files.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace lockstep::fuzz {
namespace {

constexpr uint32_t kMostBuilderBlocks = 23;

std::string shortNameOf(const std::string &symbol) {
  std::string name = functionNameOf(symbol);
  for (const std::string_view noise : {"llvm::", "(anonymous namespace)::"}) {
    for (size_t at = 0; (at = name.find(noise)) != std::string::npos;) {
      name.erase(at, noise.size());
    }
  }
  // A lambda goes by the function in which it stands.
  return name.substr(0, name.find('('));
}

} // namespace

Result<std::unique_ptr<CompilerMap>>
CompilerMap::create(std::span<const oracle::CompilerFile> files) {
  std::vector<oracle::IndexedFile> indexed;
  for (const oracle::CompilerFile &file : files) {
    const auto isIt = [&](const oracle::IndexedFile &each) { return each.file.path == file.path; };
    if (llvm::none_of(indexed, isIt)) {
      indexed.push_back(LOCKSTEP_TRY(oracle::IndexedFile::open(file)));
    }
  }
  return std::make_unique<CompilerMap>(LOCKSTEP_TRY(oracle::BlockMap::create(std::move(indexed))));
}

CompilerMap::CompilerMap(oracle::BlockMap blocks) : blocks_(std::move(blocks)) {
  for (const oracle::IndexedFile &file : blocks_.files()) {
    build_ += file.index.id;
  }
  build_ = oracle::shortHash(build_);
}

oracle::BlockNumber CompilerMap::entryOf(oracle::BlockNumber block) const {
  return blocks_.files()[blocks_.fileOf(block)].firstBlock +
         oracle::functionOf(blocks_, block).firstBlock;
}

std::string CompilerMap::nearestNameOf(const oracle::IndexedFunction &function, size_t file) const {
  // A linker keeps an object's functions together, but for templates, of which it keeps the first.
  const oracle::IndexedFunction *first = blocks_.files()[file].index.functions.data();
  for (const oracle::IndexedFunction *each = &function; each != first; --each) {
    std::string name = shortNameOf(each->symbol);
    if (!name.empty() && (each == &function || !name.contains('<'))) {
      return name;
    }
  }
  return {};
}

Suspect CompilerMap::suspectAt(oracle::BlockNumber block) const {
  const oracle::IndexedFunction &function = oracle::functionOf(blocks_, block);
  if (!function.symbol.empty()) {
    return {shortNameOf(function.symbol), function.source};
  }
  const oracle::IndexedFile &file = blocks_.files()[blocks_.fileOf(block)];
  const std::string nearest = nearestNameOf(function, blocks_.fileOf(block));
  return {fmt::format("{}+{:#x}", file.file.path.filename().string(),
                      file.index.address + file.index.heads[function.firstBlock]),
          function.source.empty() && !nearest.empty() ? "the code after " + nearest
                                                      : function.source};
}

std::string CompilerMap::placeOf(oracle::BlockNumber block) const {
  return fmt::format("{}, block {}", suspectAt(block).function, block - entryOf(block));
}

CompilerMap::Role CompilerMap::roleOf(oracle::BlockNumber block) const {
  const oracle::BlockNumber entry = entryOf(block);
  if (const std::scoped_lock lock(mutex_); roles_.contains(entry)) {
    return roles_.at(entry);
  }
  const oracle::IndexedFunction &function = oracle::functionOf(blocks_, block);
  const std::string name = nearestNameOf(function, blocks_.fileOf(block));
  Role role{namesHelper(name), !function.symbol.empty() && namesChangeOfCode(name)};
  // IRBuilder's inline methods have no names in a stripped library. They are small, and make an
  // instruction themselves.
  const bool mayBeBuilders = function.symbol.empty() && function.blockCount <= kMostBuilderBlocks;
  for (uint32_t offset = 0; mayBeBuilders && offset < function.blockCount; ++offset) {
    for (const oracle::IndexedFunction *callee : oracle::calleesOf(blocks_, entry + offset)) {
      role.changesCode |= namesChangeOfCode(shortNameOf(callee->symbol));
    }
  }
  const std::scoped_lock lock(mutex_);
  return roles_[entry] = role;
}

bool CompilerMap::isInHelper(oracle::BlockNumber block) const { return roleOf(block).isHelper; }

bool CompilerMap::rewrites(oracle::BlockNumber block) const {
  const oracle::BlockNumber firstOfFile = blocks_.files()[blocks_.fileOf(block)].firstBlock;
  return !roleOf(block).changesCode &&
         llvm::any_of(oracle::calleesOf(blocks_, block),
                      [&](const oracle::IndexedFunction *callee) {
                        return roleOf(firstOfFile + callee->firstBlock).changesCode;
                      });
}

} // namespace lockstep::fuzz
