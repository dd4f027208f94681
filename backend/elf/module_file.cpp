#include "backend/elf/module_file.h"

#include "backend/driver/host_machine.h"
#include "backend/elf/file.h"
#include "backend/ir/try.h"

#include <lockstep/object.h>

#include <algorithm>
#include <map>
#include <string_view>

namespace lockstep::elf {
namespace {

using codegen::Reference;
using driver::Section;

constexpr uint8_t symbolInfo(Linkage linkage, unsigned type) {
  return ELF64_ST_INFO(linkage == Linkage::External ? STB_GLOBAL : STB_LOCAL, type);
}

class ModuleFile {
public:
  /// With empty sections, and a symbol for all that the module defines.
  explicit ModuleFile(const driver::Compilation &compiled)
      : compiled_(compiled), module_(compiled.module), platform_(compiled.machine.platform()),
        symbols_(codegen::symbolCount(module_)) {
    addSection(Section::Code, ".text", SHF_EXECINSTR);
    addSection(Section::Variables, ".data", SHF_WRITE);
    // The dynamic linker writes the pointers, and then protects them.
    const bool relocated = constantsHoldPointers();
    addSection(Section::Constants, relocated ? ".data.rel.ro" : ".rodata",
               relocated ? SHF_WRITE : 0);
    addDefinitions();
  }

  std::vector<uint8_t> asObject() {
    addCode();
    addData();
    addUnwindSection();
    // Without this section, the linker would make the stack executable.
    file_.addSection({".note.GNU-stack", {.sh_type = SHT_PROGBITS, .sh_addralign = 1}});
    return file_.write(platform_.elfMachine);
  }

  std::vector<uint8_t> asSymbolFile(const driver::BySection<uint8_t *> &addresses,
                                    std::span<const uint8_t> unwindTable) {
    for (const Section section : driver::kSections) {
      file_.section(sections_[section]).header.sh_addr =
          reinterpret_cast<uintptr_t>(addresses[section]);
    }
    const uint16_t frames = addFrames({unwindTable.begin(), unwindTable.end()});
    file_.section(frames).header.sh_addr = reinterpret_cast<uintptr_t>(unwindTable.data());
    return file_.write(platform_.elfMachine);
  }

private:
  bool constantsHoldPointers() const {
    for (const GlobalId id : ir::globalsOf(module_)) {
      if (module_.global(id).constant && !module_.global(id).relocations.empty()) {
        return true;
      }
    }
    return false;
  }

  void addSection(Section section, const char *name, uint64_t flags) {
    sections_[section] = file_.addSection({name,
                                           {.sh_type = SHT_NOBITS,
                                            .sh_flags = SHF_ALLOC | flags,
                                            .sh_size = compiled_.layout.sizes[section],
                                            .sh_addralign = compiled_.layout.alignments[section]}});
    starts_[section] = file_.addSymbol(
        {}, {.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION), .st_shndx = sections_[section]});
  }

  void addDefinitions() {
    for (const FunctionId id : ir::functionsOf(module_)) {
      const Function &function = module_.function(id);
      const codegen::Extent &extent = compiled_.code.functions[id.index];
      if (module_.isDefined(id)) {
        define(id.index, {.st_info = symbolInfo(function.linkage, STT_FUNC),
                          .st_shndx = sections_[Section::Code],
                          .st_value = extent.offset,
                          .st_size = extent.size});
      }
    }
    for (const GlobalId id : ir::globalsOf(module_)) {
      const Global &global = module_.global(id);
      if (!global.declared) {
        define(codegen::symbolOf(module_, id), {.st_info = symbolInfo(global.linkage, STT_OBJECT),
                                                .st_shndx = sections_[driver::sectionOf(global)],
                                                .st_value = compiled_.layout.offsetOf(id),
                                                .st_size = global.bytes.size()});
      }
    }
  }

  /// The code reaches its own symbols directly, so no other definition may take their place.
  void define(uint32_t symbol, Elf64_Sym definition) {
    const bool isExported = ELF64_ST_BIND(definition.st_info) == STB_GLOBAL;
    definition.st_other = isExported ? STV_PROTECTED : STV_DEFAULT;
    const std::string &name = codegen::nameOfSymbol(module_, symbol);
    symbols_[symbol] = file_.addSymbol(name, definition);
    if (isExported) {
      globalNames_[name] = symbols_[symbol];
    }
  }

  /// The file's number for a symbol of the module. A declaration gets one when it is first used.
  uint32_t numberOf(uint32_t symbol) {
    if (symbols_[symbol] != 0) {
      return symbols_[symbol];
    }
    std::string_view name = codegen::nameOfSymbol(module_, symbol);
    if (symbol < module_.functionCount() && compiled_.isHelper(FunctionId{symbol})) {
      name = codegen::runtimeLinkName(name);
    }
    uint32_t &number = globalNames_[name];
    if (number == 0) {
      number = file_.addSymbol(name, {.st_info = symbolInfo(Linkage::External, STT_NOTYPE)});
    }
    return symbols_[symbol] = number;
  }

  uint8_t *contentsOf(Section section) {
    File::Section &own = file_.section(sections_[section]);
    own.header.sh_type = SHT_PROGBITS;
    own.bytes.resize(own.header.sh_size, section == Section::Code ? platform_.trapByte : 0);
    return own.bytes.data();
  }

  void addCode() {
    std::ranges::copy(compiled_.code.bytes(), contentsOf(Section::Code));
    for (const Reference &reference : compiled_.code.references) {
      uint32_t symbol = starts_[Section::Variables];
      if (reference.kind == Reference::Kind::Constants) {
        symbol = starts_[Section::Constants];
      } else if (reference.kind != Reference::Kind::Variables) {
        symbol = numberOf(reference.symbol);
      }
      const auto [type, addend] = compiled_.machine.relocation(compiled_.code, reference);
      file_.addRelocation(sections_[Section::Code], reference.position, symbol, type, addend);
    }
  }

  void addData() {
    contentsOf(Section::Variables);
    contentsOf(Section::Constants);
    for (const GlobalId id : ir::globalsOf(module_)) {
      const Global &global = module_.global(id);
      const Section section = driver::sectionOf(global);
      const uint32_t offset = compiled_.layout.offsetOf(id);
      driver::copyInitialBytes(global, contentsOf(section) + offset);
      for (const auto &[position, target] : global.relocations) {
        file_.addRelocation(sections_[section], offset + position,
                            numberOf(codegen::symbolOf(module_, target)),
                            platform_.pointerRelocation, target.offset);
      }
    }
  }

  uint16_t addFrames(std::vector<uint8_t> table) {
    return file_.addSection(
        {".eh_frame",
         {.sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC, .sh_addralign = sizeof(uint32_t)},
         std::move(table)});
  }

  void addUnwindSection() {
    const uint16_t frames = addFrames({});
    codegen::UnwindTable table(platform_.entryFrame, codegen::UnwindTable::Addresses::Relative);
    for (const codegen::Extent &function : compiled_.code.functions) {
      if (function.size != 0) {
        codegen::FrameProgram program(platform_.entryFrame, function.offset);
        program.addFunction(compiled_.code.rulesOf(function));
        file_.addRelocation(frames, table.add(0, function.size, program.bytes()).start,
                            starts_[Section::Code], platform_.distanceRelocation, function.offset);
      }
    }
    file_.section(frames).bytes = std::move(table.bytes);
  }

  const driver::Compilation &compiled_;
  const Module &module_;
  const codegen::Platform &platform_;
  File file_;
  driver::BySection<uint16_t> sections_;
  /// The symbols of the sections themselves.
  driver::BySection<uint32_t> starts_;
  /// By the module's number; 0 for a declaration that is not used yet.
  std::vector<uint32_t> symbols_;
  std::map<std::string_view, uint32_t> globalNames_;
};

} // namespace

std::vector<uint8_t> writeObject(const driver::Compilation &compiled) {
  return ModuleFile(compiled).asObject();
}

std::vector<uint8_t> writeSymbolFile(const driver::Compilation &compiled,
                                     const driver::BySection<uint8_t *> &addresses,
                                     std::span<const uint8_t> unwindTable) {
  return ModuleFile(compiled).asSymbolFile(addresses, unwindTable);
}

} // namespace lockstep::elf

lockstep::Result<std::vector<uint8_t>> lockstep::compileToObject(Module module,
                                                                 const CompileOptions &options) {
  const ScratchScope scope;
  const driver::HostMachine machine(options.cpu);
  driver::Compilation compilation(module, options, machine);
  LOCKSTEP_TRY(compilation.run(driver::Linking::Later));
  return elf::writeObject(compilation);
}
