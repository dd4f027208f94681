#include "oracle/case/llvm_source.h"

#include "backend/ir/try.h"
#include "oracle/case/llvm_reader.h"
#include "oracle/case/stubs.h"
#include "oracle/system/spelled.h"

#include <llvm/IR/DebugInfo.h>

namespace lockstep::oracle {

struct LlvmSource::State {
  std::string text;
  ReadModule read;
  std::unique_ptr<llvm::Module> stubs;
};

LlvmSource::LlvmSource(std::unique_ptr<State> state) : state_(std::move(state)) {
  state_->stubs = makeStubs(module());
}

LlvmSource::~LlvmSource() = default;

Result<std::shared_ptr<const LlvmSource>> LlvmSource::read(std::string_view contents) {
  ReadModule read = LOCKSTEP_TRY(readLlvm(contents));
  if (isLlvmBitcode(contents)) {
    return of(*read.module);
  }
  llvm::StringRef text = contents;
  text.consume_front("\xEF\xBB\xBF");
  return std::shared_ptr<const LlvmSource>(
      new LlvmSource(std::make_unique<State>(text.str(), std::move(read))));
}

Result<std::shared_ptr<const LlvmSource>> LlvmSource::of(const llvm::Module &module) {
  std::string text = spelled(module);
  ReadModule read = LOCKSTEP_TRY(readLlvm(text, Lines::Unknown));
  return std::shared_ptr<const LlvmSource>(
      new LlvmSource(std::make_unique<State>(std::move(text), std::move(read))));
}

const llvm::Module &LlvmSource::module() const { return *state_->read.module; }
const llvm::Module &LlvmSource::stubs() const { return *state_->stubs; }
const std::string &LlvmSource::text() const { return state_->text; }

uint32_t LlvmSource::lineOf(const llvm::Value &value) const {
  return state_->read.lines.lookup(&value);
}

std::unique_ptr<llvm::Module> LlvmSource::copyInto(llvm::LLVMContext &context) const {
  std::unique_ptr<llvm::Module> copy = readLlvmAgain(state_->text, context);
  if (state_->read.lostDebugInfo) {
    llvm::StripDebugInfo(*copy);
  }
  return copy;
}

} // namespace lockstep::oracle
