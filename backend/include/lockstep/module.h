#pragma once

#include <lockstep/op.h>
#include <lockstep/result.h>
#include <lockstep/type.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

namespace ir {
class Body;
} // namespace ir

/// How a narrow integer fills its register across a call.
enum class Extension : uint8_t { None, Sign, Zero };

/// `ByValue` copies the bytes behind a pointer onto the stack (LLVM's `byval`); `StructReturn`
/// marks a first parameter as the place for the result (`sret`).
enum class Passing : uint8_t { Direct, ByValue, StructReturn };

/// A parameter or a result.
struct Param {
  Param() = default;
  // NOLINTNEXTLINE(*-explicit-constructor): lets a signature be written as lists of types.
  Param(Type type, Extension extension = Extension::None) : type(type), extension(extension) {}

  Type type;
  Extension extension = Extension::None;
  Passing passing = Passing::Direct;
  /// Of the object behind the pointer, unless passing is direct.
  uint32_t size = 0;
  uint16_t alignment = 0;

  bool operator==(const Param &) const = default;
};

struct Signature {
  std::vector<Param> results; ///< At most two.
  std::vector<Param> params;
  bool variadic = false;

  bool operator==(const Signature &) const = default;
};

enum class Linkage : uint8_t { External, Internal, Private };

/// A function that has no blocks is a declaration, bound by name when the module is compiled.
struct Function {
  std::string name;
  SignatureId signature;
  Linkage linkage = Linkage::External;
  bool dsoLocal = true;
  bool noInline = false;
};

/// An address within a module: exactly one of `global` and `function` is set.
struct Address {
  GlobalId global;
  FunctionId function;
  int64_t offset = 0;

  bool operator==(const Address &) const = default;
};

/// A pointer that stands at byte `position` of some data.
struct Relocation {
  uint32_t position = 0;
  Address target;

  bool operator==(const Relocation &) const = default;
};

struct Global {
  std::string name;
  /// The initial contents, and so the size. Zero where a relocation stands.
  std::vector<uint8_t> bytes;
  /// In order of position.
  std::vector<Relocation> relocations;
  uint16_t alignment = 1;
  /// Only how the bytes are written as text: one value of this type, or an array of them.
  Type element = kI8;
  bool constant = false;
  Linkage linkage = Linkage::External;
  bool dsoLocal = true;
  /// It has no bytes here, and is bound by name like a function without blocks.
  bool declared = false;
};

inline constexpr unsigned kMaxPinnedRegisters = 4;

/// Functions and globals that are compiled together. Modules share no state, so each thread can
/// have its own. Adding to a module invalidates references to its parts, except to bodies.
class Module {
public:
  Module();
  Module(const Module &other);
  Module(Module &&other) noexcept;
  Module &operator=(const Module &other);
  Module &operator=(Module &&other) noexcept;
  ~Module();

  /// Equal signatures get the same id.
  SignatureId addSignature(const Signature &signature);
  FunctionId addFunction(Function function);
  FunctionId addFunction(std::string name, const Signature &signature);
  GlobalId addGlobal(Global global);

  uint32_t signatureCount() const { return static_cast<uint32_t>(signatures_.size()); }
  uint32_t functionCount() const { return static_cast<uint32_t>(functions_.size()); }
  uint32_t globalCount() const { return static_cast<uint32_t>(globals_.size()); }

  const Signature &signature(SignatureId id) const { return signatures_[id.index]; }
  const Signature &signature(FunctionId id) const { return signature(function(id).signature); }
  const Function &function(FunctionId id) const { return functions_[id.index]; }
  Function &function(FunctionId id) { return functions_[id.index]; }
  const Global &global(GlobalId id) const { return globals_[id.index]; }
  Global &global(GlobalId id) { return globals_[id.index]; }
  bool isDefined(FunctionId id) const;

  /// These search the whole module, and give no id when the name is unknown.
  FunctionId findFunction(std::string_view name) const;
  GlobalId findGlobal(std::string_view name) const;

  /// How many registers are kept from the allocator for `pinned.load` and `pinned.store`.
  /// Number 0 is r15, 1 is r14, and so on. No function of the module saves or restores them.
  unsigned pinnedRegisters() const { return pinnedRegisters_; }
  void setPinnedRegisters(unsigned count) { pinnedRegisters_ = count; }

  /// A function's instructions. `ir::Body` is internal to Lockstep: use a `Builder`.
  const ir::Body &body(FunctionId id) const { return *bodies_[id.index]; }
  ir::Body &body(FunctionId id) { return *bodies_[id.index]; }

private:
  std::vector<Signature> signatures_;
  std::vector<Function> functions_;
  std::vector<std::unique_ptr<ir::Body>> bodies_;
  std::vector<Global> globals_;
  unsigned pinnedRegisters_ = 0;
};

/// Checks types, control flow and dominance, and names the first fault.
Result<void> verify(const Module &module);

/// The module as `.lir` text, which `parseModule` reads back exactly.
std::string toString(const Module &module);

/// Reads and verifies `.lir` text. Comments, and so run lines, are passed over.
Result<Module> parseModule(std::string_view text);

} // namespace lockstep
