#pragma once

#include "oracle/system/spelled.h"

#include <lockstep/module.h>
#include <lockstep/result.h>

#include <fmt/format.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Attributes.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace lockstep::oracle {

/// The source line of an instruction or function, or 0.
using LineFinder = std::function<uint32_t(const llvm::Value &)>;

inline std::unexpected<Error> notSupported(std::string_view what) {
  return fail(fmt::format("{} is not supported", what));
}

/// One of the values that stand for an LLVM value. Structs, arrays and vectors of pointers have a
/// part for each member; any other value is its only part.
struct Part {
  uint64_t offset = 0;
  Type type;
};
using Parts = llvm::SmallVector<Part, 2>;

/// Turns a valid LLVM module into one of ours. This class has the types, symbols and data.
class ModuleImporter {
public:
  /// `source` is changed on the way.
  ModuleImporter(llvm::Module &source, LineFinder lineOf)
      : source_(source), lineOf_(std::move(lineOf)) {}

  Result<Module> run();

  Module &module() { return module_; }
  const llvm::DataLayout &layout() const { return source_.getDataLayout(); }
  /// Names the function and the line of `place` in the error.
  Error locate(Error error, const llvm::Value &place) const;
  uint32_t lineOf(const llvm::Value &value) const { return lineOf_(value); }

  /// Of a type that has one part.
  static Result<Type> type(const llvm::Type *type);
  Result<Parts> parts(llvm::Type *type) const;
  Result<Signature> signature(const llvm::FunctionType *type, llvm::AttributeList attributes,
                              unsigned convention) const;
  Result<Address> address(const llvm::GlobalValue &symbol) const;

  /// Our data cannot hold a block's address. Where the source's does, the function's addresses are
  /// replaced by these numbers, and its computed jumps become switches.
  std::optional<uint64_t> labelNumber(const llvm::BasicBlock &block) const;
  /// Whether it is a table for `llvm.load.relative`, whose 4-byte distances became addresses.
  bool isWidenedTable(const llvm::Value &value) const { return widenedTables_.contains(&value); }
  /// The pinned register that a global stands for in text that we wrote.
  std::optional<uint32_t> pinnedNumber(const llvm::Value *pointer) const;

private:
  Result<void> addParts(llvm::Type *type, uint64_t offset, Parts &parts) const;
  Result<void> addParams(llvm::Type *type, llvm::AttributeSet attributes,
                         std::vector<Param> &params) const;
  std::string nameOf(const llvm::GlobalValue &symbol);
  void numberLabels(llvm::Function &function);
  Result<void> declare(const llvm::Function &function);
  Result<void> declare(const llvm::GlobalVariable &variable);
  Result<void> fill(const llvm::GlobalVariable &variable);
  Result<void> write(const llvm::Constant &constant, uint64_t position, Global &global) const;
  Result<void> writeAddress(const llvm::Constant &constant, uint64_t position,
                            Global &global) const;

  llvm::Module &source_;
  LineFinder lineOf_;
  Module module_;
  llvm::DenseMap<const llvm::GlobalValue *, Address> addresses_;
  llvm::DenseMap<const llvm::BasicBlock *, uint64_t> labelNumbers_;
  llvm::DenseSet<const llvm::Value *> widenedTables_;
  llvm::DenseMap<const llvm::Value *, uint32_t> pinnedNumbers_;
  uint32_t unnamedCount_ = 0;
};

/// The pattern of an integer or float constant, or nothing for any other.
std::optional<Bits> patternOf(const llvm::Constant &constant);

} // namespace lockstep::oracle
