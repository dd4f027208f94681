#include "backend/ir/body.h"
#include "backend/ir/try.h"
#include "oracle/case/entries.h"
#include "oracle/case/llvm_source.h"
#include "oracle/engines/command/source_format.h"
#include "oracle/engines/llvm/reserved_names.h"
#include "oracle/engines/llvm/written_module.h"
#include "oracle/formats/c/c_text.h"
#include "oracle/formats/dstogov/dstogov_text.h"
#include "oracle/formats/llvm_dialect.h"
#include "oracle/formats/llvm_import.h"
#include "oracle/formats/wasm/wasm_text.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Config/llvm-config.h>

#include <algorithm>
#include <array>

namespace lockstep::oracle {
namespace {

constexpr auto kLlvmWords = std::to_array<std::string_view>(
    {"typed-pointers", "llvm-13", "llvm-14", "llvm-15", "llvm-16", "llvm-17", "llvm-18", "llvm-19",
     "llvm-20", "llvm-21", "llvm-22", "llvm-23"});

Result<std::string> writeLlvm(const Module &module, const Dialect &dialect) {
  return toLlvmText(module, llvmDialectOf(dialect));
}

/// An engine file has one source, so its compiler gets the stubs too, and is asked not to look.
Result<DrivenSource> writeAsWritten(const Case &subject, const Dialect &dialect) {
  const LlvmDialect chosen = llvmDialectOf(dialect);
  llvm::LLVMContext context;
  LlvmHarness harness =
      LOCKSTEP_TRY(harnessToRun(subject, context, *chosen.target, chosen.release));
  if (chosen.target->isHost()) {
    LOCKSTEP_TRY(checkHostRuns(subject.llvm->module(), {}));
  }
  DriverTable table = LOCKSTEP_TRY(harness.addDriverHooks("main"));
  for (llvm::Function &stub : harness.stubs()) {
    if (!stub.isDeclaration()) {
      stub.addFnAttr(llvm::Attribute::NoInline);
    }
  }
  harness.joinStubs();
  harness.useDriverNames();
  return DrivenSource{std::move(table), LOCKSTEP_TRY(toLlvmText(harness.module(), chosen))};
}

Result<std::string> writeLlvmProgram(const Case &subject, const Dialect &dialect) {
  if (subject.llvm) {
    return writtenProgram(subject, llvmDialectOf(dialect));
  }
  Module program = selfCheckingForLlvm(subject);
  // Some compilers read only C's identifiers.
  const auto dropDots = [&](std::string &name) {
    if (name.contains('.')) {
      std::string plain = name;
      std::ranges::replace(plain, '.', '_');
      name = freshName(program, plain);
    }
  };
  for (const FunctionId id : ir::functionsOf(program)) {
    dropDots(program.function(id).name);
  }
  for (const GlobalId id : ir::globalsOf(program)) {
    dropDots(program.global(id).name);
  }
  return writeLlvm(program, dialect);
}

constexpr auto kCWords = std::to_array<std::string_view>(
    {"gnu", "int128", "bitint", "float16", "vectors", "overflow-builtins", "atomic-builtins"});

constexpr auto kCSamples = std::to_array<DialectSample>({
    {"bitint", "unsigned _BitInt(100) f(unsigned _BitInt(100) x) { return x + 1; }\n"},
    {"float16", "_Float16 f(_Float16 x) { return x + x; }\n"},
});

CDialect cDialectOf(const Dialect &dialect) {
  return {.gnu = dialect.has("gnu"),
          .int128 = dialect.has("int128"),
          .bitInt = dialect.has("bitint"),
          .float16 = dialect.has("float16"),
          .vectors = dialect.has("vectors"),
          .overflowBuiltins = dialect.has("overflow-builtins"),
          .atomicBuiltins = dialect.has("atomic-builtins"),
          .narrowPointers = dialect.target->pointerSize < kPtr.storeSize()};
}

Result<std::string> writeC(const Module &module, const Dialect &dialect) {
  return toCText(module, cDialectOf(dialect));
}

Result<std::string> writeCProgram(const Case &subject, const Dialect &dialect) {
  return formatC(LOCKSTEP_TRY(importSelfChecking(subject)), cDialectOf(dialect));
}

constexpr auto kDstogovWords = std::to_array<std::string_view>({"unfolded"});

Result<std::string> writeDstogov(const Module &module, const Dialect &dialect) {
  return toDstogovText(module, !dialect.has("unfolded"));
}

Result<std::string> writeWasm(const Module &module, const Dialect & /*dialect*/) {
  return toWasmText(module);
}

template <auto write>
Result<DrivenSource> writeImported(const Case &subject, const Dialect &dialect) {
  const DrivenModule driven = LOCKSTEP_TRY(importDriven(subject));
  return DrivenSource{driven, LOCKSTEP_TRY(write(driven.module, dialect))};
}

template <auto write>
Result<std::string> writeImportedProgram(const Case &subject, const Dialect &dialect) {
  return write(LOCKSTEP_TRY(importSelfChecking(subject)), dialect);
}

} // namespace

LlvmDialect llvmDialectOf(const Dialect &dialect) {
  constexpr unsigned kDecimal = 10;
  LlvmDialect chosen{LLVM_VERSION_MAJOR, dialect.has("typed-pointers"), dialect.target};
  for (llvm::StringRef word : dialect.words) {
    if (word.consume_front("llvm-")) {
      word.getAsInteger(kDecimal, chosen.release);
    }
  }
  return chosen;
}

std::span<const SourceFormat> sourceFormats() {
  static const auto formats = std::to_array<SourceFormat>({
      {"ll", kLlvmWords, writeLlvm, writeAsWritten, writeLlvmProgram},
      {"c", kCWords, writeC, writeImported<writeC>, writeCProgram, kCSamples},
      {.name = "ir",
       .dialectWords = kDstogovWords,
       .write = writeDstogov,
       .writeLlvmCase = writeImported<writeDstogov>,
       .writeProgram = writeImportedProgram<writeDstogov>,
       .cannot = kDstogovCannot,
       .check = checkDstogovAlignments,
       .registersFor = dstogovRegistersFor,
       .isOnlyForHost = true},
      {.name = "wat",
       .write = writeWasm,
       .writeLlvmCase = writeImported<writeWasm>,
       .writeProgram = writeImportedProgram<writeWasm>,
       .cannot = kWasmCannot,
       .check = checkWasmLibrary,
       .isOnlyForHost = true},
  });
  return formats;
}

} // namespace lockstep::oracle
