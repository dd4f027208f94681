#include "oracle/engines/llvm/linker.h"

#include "backend/ir/try.h"

#include <fmt/format.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Object/SymbolSize.h>

#if LLVM_VERSION_MAJOR >= 21
#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>
#endif

#include <utility>

namespace lockstep::oracle {
namespace {

namespace orc = llvm::orc;

Result<void> toResult(llvm::Error error) {
  if (error) {
    return fail(llvm::toString(std::move(error)));
  }
  return {};
}

template <typename T> Result<T> toResult(llvm::Expected<T> value) {
  if (!value) {
    return fail(llvm::toString(value.takeError()));
  }
  return std::move(*value);
}

/// The external symbols of an object.
struct ObjectSymbols {
  orc::SymbolMap imports;
  orc::SymbolLookupSet exports;
  llvm::DenseMap<orc::SymbolStringPtr, uint64_t> sizes;
};

Result<ObjectSymbols> readSymbols(orc::ExecutionSession &session, llvm::MemoryBufferRef object,
                                  const SymbolResolver &resolve) {
  using llvm::object::SymbolRef;
  const auto file = LOCKSTEP_TRY(toResult(llvm::object::ObjectFile::createELFObjectFile(object)));
  ObjectSymbols result;
  for (const auto &[symbol, size] : llvm::object::computeSymbolSizes(*file)) {
    const uint32_t flags = LOCKSTEP_TRY(toResult(symbol.getFlags()));
    const std::string_view name = LOCKSTEP_TRY(toResult(symbol.getName()));
    if ((flags & SymbolRef::SF_Global) == 0 || name == "_GLOBAL_OFFSET_TABLE_") {
      continue;
    }
    const orc::SymbolStringPtr key = session.intern(name);
    if ((flags & SymbolRef::SF_Undefined) == 0) {
      result.exports.add(key);
      result.sizes[key] = size;
    } else if (void *address = resolve(name)) {
      result.imports[key] = {orc::ExecutorAddr::fromPtr(address), llvm::JITSymbolFlags::Callable};
    } else {
      return fail(fmt::format("the code calls '{}', which is not available", name));
    }
  }
  return result;
}

} // namespace

class LlvmLinker::Session {
public:
  explicit Session(std::unique_ptr<orc::ExecutorProcessControl> process)
      : execution(std::move(process)) {
    execution.setErrorReporter(
        [this](llvm::Error error) { reported = llvm::toString(std::move(error)); });
  }
  Session(const Session &) = delete;
  Session(Session &&) = delete;
  Session &operator=(const Session &) = delete;
  Session &operator=(Session &&) = delete;
  ~Session() { llvm::consumeError(execution.endSession()); }

  void unload(orc::JITDylib &library) {
    llvm::consumeError(execution.removeJITDylib(library));
    execution.getSymbolStringPool()->clearDeadEntries();
  }

  orc::ExecutionSession execution;
  orc::ObjectLinkingLayer layer{execution};
  /// Why linking failed: a lookup only says that it did.
  std::string reported;
  uint64_t libraryCount = 0;
};

Result<LlvmLinker> LlvmLinker::create() {
  auto process = LOCKSTEP_TRY(toResult(orc::SelfExecutorProcessControl::Create(
      nullptr, std::make_unique<orc::InPlaceTaskDispatcher>())));
  LlvmLinker linker;
  linker.session_ = std::make_shared<Session>(std::move(process));
  return linker;
}

Result<LinkedObject> LlvmLinker::link(std::string_view object, const SymbolResolver &resolve) {
  orc::ExecutionSession &execution = session_->execution;
  orc::JITDylib &library = execution.createBareJITDylib(std::to_string(++session_->libraryCount));
  LinkedObject result;
  result.memory = std::shared_ptr<orc::JITDylib>(
      &library, [session = session_](orc::JITDylib *loaded) { session->unload(*loaded); });

  auto buffer = llvm::MemoryBuffer::getMemBufferCopy(object);
  ObjectSymbols symbols = LOCKSTEP_TRY(readSymbols(execution, *buffer, resolve));
  if (!symbols.imports.empty()) {
    LOCKSTEP_TRY(toResult(library.define(orc::absoluteSymbols(std::move(symbols.imports)))));
  }
  LOCKSTEP_TRY(toResult(session_->layer.add(library, std::move(buffer))));
  const auto order =
      orc::makeJITDylibSearchOrder(&library, orc::JITDylibLookupFlags::MatchAllSymbols);
  const auto addresses = toResult(execution.lookup(order, std::move(symbols.exports)));
  if (!addresses) {
    return fail(
        fmt::format("{}: {}", addresses.error().message, std::exchange(session_->reported, {})));
  }
  for (const auto &[name, definition] : *addresses) {
    result.symbols[(*name).str()] = {definition.getAddress().toPtr<uint8_t *>(),
                                     symbols.sizes[name]};
  }
  return result;
}

} // namespace lockstep::oracle
