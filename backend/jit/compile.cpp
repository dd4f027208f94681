#include "backend/driver/compilation.h"
#include "backend/driver/host_machine.h"
#include "backend/elf/module_file.h"
#include "backend/ir/try.h"
#include "backend/jit/image.h"
#include "backend/jit/profiler.h"

#include <lockstep/compile.h>

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace lockstep {
namespace jit {
namespace {

using codegen::Extent;
using codegen::Reference;

/// Finds memory for a compiled module, and links it there.
class Loader {
public:
  explicit Loader(driver::Compilation &compiled)
      : compiled_(compiled), module_(compiled.module), code_(compiled.code),
        platform_(compiled.machine.platform()) {}

  Result<std::unique_ptr<Code::Image>> load() {
    LOCKSTEP_TRY(findMemory());
    LOCKSTEP_TRY(loadGlobals());
    loadCode();
    if (image_->ownPages) {
      LOCKSTEP_TRY(image_->ownPages->pages.seal());
      announce(*image_->ownPages);
    }
    if (compiled_.options.tellProfiler) {
      LOCKSTEP_TRY(tellProfiler(compiled_, places_.addresses[Section::Code]));
    }
    listSymbols();
    return std::move(image_);
  }

private:
  Result<void> findMemory() {
    // A debugger cannot write its breakpoints into shared pages.
    if (!compiled_.options.ownPages && !compiled_.options.tellDebugger) {
      const codegen::FrameProgram program = programOfModule();
      if (const auto shape = Shape::fitting(compiled_.layout.sizes, program.bytes().size())) {
        image_->slot = Slot::take(*shape, program.bytes(), platform_);
      }
    }
    if (!image_->slot) {
      image_->ownPages =
          std::make_unique<OwnPages>(LOCKSTEP_TRY(Pages::createPrivate(compiled_.layout.sizes)));
    }
    places_ = image_->slot ? image_->slot.places() : image_->ownPages->pages.places();
    return {};
  }

  codegen::FrameProgram programOfModule() const {
    codegen::FrameProgram program(platform_.entryFrame, 0);
    for (const Extent &function : code_.functions) {
      const uint32_t end = function.offset + function.size;
      program.addFunction(code_.rulesOf(function), end < code_.bytes().size() ? end : 0);
    }
    return program;
  }

  uint8_t *addressOf(GlobalId id) const {
    const Global &global = module_.global(id);
    return global.declared
               ? static_cast<uint8_t *>(compiled_.imports[codegen::symbolOf(module_, id)])
               : places_.addresses[driver::sectionOf(global)] + compiled_.layout.offsetOf(id);
  }

  uint8_t *addressOf(FunctionId id) const {
    return module_.isDefined(id)
               ? places_.addresses[Section::Code] + code_.functions[id.index].offset
               : static_cast<uint8_t *>(compiled_.imports[id.index]);
  }

  Result<void> loadGlobals() {
    for (const GlobalId id : ir::globalsOf(module_)) {
      const Global &global = module_.global(id);
      uint8_t *bytes = places_.writable[driver::sectionOf(global)] + compiled_.layout.offsetOf(id);
      driver::copyInitialBytes(global, bytes);
      for (const auto &[position, target] : global.relocations) {
        const uint8_t *base = target.global ? addressOf(target.global) : addressOf(target.function);
        if (base == nullptr) {
          return fail(
              fmt::format("in @{}: {}", global.name,
                          codegen::describeUnbound(module_, codegen::symbolOf(module_, target))));
        }
        const uintptr_t pointer = reinterpret_cast<uintptr_t>(base) + target.offset;
        std::memcpy(bytes + position, &pointer, sizeof pointer);
      }
    }
    return {};
  }

  void loadCode() {
    for (const Reference &reference : code_.references) {
      const uint8_t *target = places_.addresses[Section::Variables];
      if (reference.kind == Reference::Kind::Constants) {
        target = places_.addresses[Section::Constants];
      } else if (reference.kind == Reference::Kind::Function) {
        target = addressOf(FunctionId{reference.symbol});
      }
      compiled_.machine.resolve(code_, reference, target - places_.addresses[Section::Code]);
    }
    std::ranges::copy(code_.bytes(), places_.writable[Section::Code]);
  }

  /// To the unwinder, and if asked to the debugger.
  void announce(OwnPages &own) const {
    codegen::UnwindTable table(platform_.entryFrame, codegen::UnwindTable::Addresses::Absolute);
    for (const Extent &function : code_.functions) {
      if (function.size != 0) {
        codegen::FrameProgram program(platform_.entryFrame, function.offset);
        program.addFunction(code_.rulesOf(function));
        table.add(reinterpret_cast<uintptr_t>(places_.addresses[Section::Code] + function.offset),
                  function.size, program.bytes());
      }
    }
    const auto lock = lockProcess();
    std::span<const uint8_t> frames = table.bytes;
    // The unwinder takes no table without entries.
    if (!code_.bytes().empty()) {
      frames = own.table.emplace(std::move(table)).bytes();
    }
    if (compiled_.options.tellDebugger) {
      own.debuggerEntry.emplace(elf::writeSymbolFile(compiled_, places_.addresses, frames));
    }
  }

  void listSymbols() {
    ScratchVector<SymbolTable::Symbol> symbols;
    symbols.reserve(codegen::symbolCount(module_));
    for (const FunctionId id : ir::functionsOf(module_)) {
      if (module_.isDefined(id)) {
        symbols.push_back(
            {module_.function(id).name, {addressOf(id), code_.functions[id.index].size}});
      }
    }
    for (const GlobalId id : ir::globalsOf(module_)) {
      if (!module_.global(id).declared) {
        symbols.push_back({module_.global(id).name, {addressOf(id), size_t{0}}});
      }
    }
    image_->symbols = SymbolTable(symbols);
  }

  const driver::Compilation &compiled_;
  const Module &module_;
  codegen::ModuleCode &code_;
  const codegen::Platform &platform_;
  std::unique_ptr<Code::Image> image_ = std::make_unique<Code::Image>();
  Places places_;
};

} // namespace
} // namespace jit

Result<Code> compile(Module module, const CompileOptions &options) {
  const driver::HostMachine machine(options.cpu);
  LOCKSTEP_TRY(machine.checkRunsHere());
  const ScratchScope scope;
  driver::Compilation compilation(module, options, machine);
  LOCKSTEP_TRY(compilation.run(driver::Linking::Now));
  std::unique_ptr<Code::Image> image = LOCKSTEP_TRY(jit::Loader(compilation).load());
  compilation.stopwatch.finish(driver::Stage::Load);
  image->durations = compilation.stopwatch.durations;
  return Code(std::move(image));
}

} // namespace lockstep
