#pragma once

#include <lockstep/result.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace llvm {
class LLVMContext;
class Module;
class Value;
} // namespace llvm

namespace lockstep::oracle {

/// A valid LLVM module as it was written, in a context of its own. It never changes.
///
/// It is always what its text reads as, so a copy in another context or process is the same down to
/// the order of uses, on which passes depend.
class LlvmSource {
public:
  /// Of text or bitcode.
  static Result<std::shared_ptr<const LlvmSource>> read(std::string_view contents);
  /// Of a module in any context, which is not kept. An invalid one is an error.
  static Result<std::shared_ptr<const LlvmSource>> of(const llvm::Module &module);

  LlvmSource(const LlvmSource &) = delete;
  LlvmSource(LlvmSource &&) = delete;
  LlvmSource &operator=(const LlvmSource &) = delete;
  LlvmSource &operator=(LlvmSource &&) = delete;
  ~LlvmSource();

  const llvm::Module &module() const;
  /// Defines, by name, the stubs of declared functions and the storage of external globals. It
  /// declares what it uses of `module()` and of the host.
  const llvm::Module &stubs() const;
  /// The user's own, comments and all, if the module came as text.
  const std::string &text() const;
  /// Of a function or an instruction in the user's text, or 0.
  uint32_t lineOf(const llvm::Value &value) const;

  /// A module to edit or compile. The context must keep the names of values.
  std::unique_ptr<llvm::Module> copyInto(llvm::LLVMContext &context) const;

private:
  struct State;
  explicit LlvmSource(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

} // namespace lockstep::oracle
