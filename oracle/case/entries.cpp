#include "oracle/case/entries.h"

#include "backend/ir/bits.h"
#include "backend/ir/body.h"
#include "oracle/case/layout.h"

#include <lockstep/builder.h>

#include <fmt/format.h>
#include <llvm/ADT/Twine.h>
#include <llvm/Support/ErrorHandling.h>

#include <algorithm>
#include <utility>

namespace lockstep::oracle {
namespace {

constexpr uint32_t kPointerSize = sizeof(uint64_t);
constexpr uint8_t kJunk = 0xa5;

/// What a value of this type is loaded and stored as. Invalid if that would be too wide a vector.
Type carrierOf(Type type) {
  if (!type.isInteger()) {
    return type;
  }
  const uint32_t size = type.isVector() ? ir::unpackedLaneSize(type) : ir::unpackedSize(type);
  return type.withElement(Type::integer(size * kBitsPerByte));
}

class EntryWriter {
public:
  EntryWriter(Module &module, FunctionId entry)
      : builder_(module, entry, BuilderOptions::verbatim()), in_(builder_.argument(0)),
        out_(builder_.argument(1)) {
    builder_.setName(in_, "in");
    builder_.setName(out_, "out");
  }

  void write(SignatureId id) {
    const Signature signature = builder_.module().signature(id);
    const Value callee = builder_.load(kPtr, in_);
    std::vector<Value> arguments;
    uint32_t position = kPointerSize;
    for (const Param &param : signature.params) {
      arguments.push_back(load(param.type, position));
      position += ir::unpackedSize(param.type);
    }
    const Value result = builder_.call(id, callee, arguments);
    if (!signature.results.empty()) {
      store(result, 0);
    }
    if (signature.results.size() == 2) {
      store(builder_.results(result).second, ir::unpackedSize(signature.results.front().type));
    }
    builder_.ret();
    finishHarness(builder_);
  }

private:
  Value at(Value base, uint32_t position) {
    return position == 0 ? base : builder_.ptrAdd(base, builder_.integer(kI64, position));
  }

  Value loadAs(Type type, Type carrier, uint32_t position) {
    const Value value = builder_.load(carrier, at(in_, position), aligned(carrier));
    return carrier == type ? value : builder_.trunc(value, type);
  }

  void storeAs(Value value, Type carrier, uint32_t position) {
    const Value wide = carrier == builder_.typeOf(value) ? value : builder_.zext(value, carrier);
    builder_.store(wide, at(out_, position), aligned(carrier));
  }

  Value load(Type type, uint32_t position) {
    if (const Type carrier = carrierOf(type); carrier.isValid()) {
      return loadAs(type, carrier, position);
    }
    const uint32_t size = ir::unpackedLaneSize(type);
    Value vector = builder_.constant(type, 0);
    for (uint32_t lane = 0; lane < type.lanes(); ++lane) {
      const Value value =
          loadAs(type.element(), Type::integer(size * kBitsPerByte), position + lane * size);
      vector = builder_.insertElement(vector, value, builder_.integer(kI32, lane));
    }
    return vector;
  }

  void store(Value value, uint32_t position) {
    const Type type = builder_.typeOf(value);
    if (const Type carrier = carrierOf(type); carrier.isValid()) {
      storeAs(value, carrier, position);
      return;
    }
    const uint32_t size = ir::unpackedLaneSize(type);
    for (uint32_t lane = 0; lane < type.lanes(); ++lane) {
      storeAs(builder_.extractElement(value, builder_.integer(kI32, lane)),
              Type::integer(size * kBitsPerByte), position + lane * size);
    }
  }

  static MemoryOptions aligned(Type type) {
    return {.alignment = std::min<uint16_t>(ir::naturalAlignment(type), kPointerSize)};
  }

  Builder builder_;
  Value in_;
  Value out_;
};

FunctionId addEntry(Module &module, SignatureId signature, size_t number) {
  const std::string name = freshName(module, fmt::format("{}entry.{}", kHarnessPrefix, number));
  const FunctionId entry = module.addFunction(name, {.params = {kPtr, kPtr}});
  EntryWriter(module, entry).write(signature);
  return entry;
}

void markAddressesTaken(const ir::Body &body, std::vector<bool> &taken) {
  for (const Block block : body.layout()) {
    for (const Value instruction : body.instructions(block)) {
      const size_t callees = body.op(instruction) == Op::Call ? 1 : 0;
      for (const Value operand : body.operands(instruction).subspan(callees)) {
        if (body.op(operand) == Op::FunctionAddress) {
          taken[body.immediate(operand)] = true;
        }
      }
    }
  }
}

/// The functions whose address an input or an outcome may hold.
std::vector<bool> visibleFunctions(const Case &subject) {
  const Module &module = subject.module;
  std::vector<bool> visible(module.functionCount());
  for (const Call &call : subject.calls) {
    visible[call.function.index] = true;
    for (const Datum &argument : call.arguments) {
      if (argument.function) {
        visible[argument.function.index] = true;
      }
    }
  }
  for (const FunctionId function : ir::functionsOf(module)) {
    markAddressesTaken(module.body(function), visible);
  }
  for (const GlobalId global : ir::globalsOf(module)) {
    for (const Relocation &relocation : module.global(global).relocations) {
      if (relocation.target.function) {
        visible[relocation.target.function.index] = true;
      }
    }
  }
  return visible;
}

} // namespace

Global addressTableFor(const Case &subject) {
  const Module &module = subject.module;
  Global table{.name = freshName(module, fmt::format("{}addresses", kHarnessPrefix)),
               .bytes = Bytes((module.globalCount() + module.functionCount()) * kPointerSize),
               .alignment = kPointerSize,
               .element = kPtr,
               .constant = true};
  for (const GlobalId global : ir::globalsOf(module)) {
    table.relocations.push_back({global.index * kPointerSize, {.global = global}});
  }
  const std::vector<bool> visible = visibleFunctions(subject);
  for (const FunctionId function : ir::functionsOf(module)) {
    if (visible[function.index]) {
      const uint32_t position = (module.globalCount() + function.index) * kPointerSize;
      table.relocations.push_back({position, {.function = function}});
    }
  }
  return table;
}

Harness addEntries(const Case &subject) {
  Harness harness{subject.module, std::vector<FunctionId>(subject.module.functionCount())};
  std::vector<FunctionId> bySignature(subject.module.signatureCount());
  size_t count = 0;
  for (const Call &call : subject.calls) {
    const SignatureId signature = subject.module.function(call.function).signature;
    FunctionId &entry = bySignature[signature.index];
    if (!entry) {
      entry = addEntry(harness.module, signature, count++);
    }
    harness.entries[call.function.index] = entry;
  }
  harness.addressTable = harness.module.addGlobal(addressTableFor(subject));
  return harness;
}

void finishHarness(Builder &builder) {
  if (const Result<void> built = builder.finish(); !built) {
    llvm::report_fatal_error(llvm::Twine("a harness is invalid: ") + built.error().message);
  }
}

void writeInput(const Call &call, Input &input) {
  input.bytes.assign(kPointerSize, 0);
  input.pointers.assign(1, {0, {.function = call.function}});
  for (const Datum &argument : call.arguments) {
    auto position = static_cast<uint32_t>(input.bytes.size());
    const std::optional<Address> address = argument.address();
    input.bytes.resize(position + ir::unpackedSize(argument.type), address ? 0 : kJunk);
    if (address) {
      input.pointers.push_back({position, *address});
      continue;
    }
    const uint32_t size = ir::unpackedLaneSize(argument.type);
    const Bits junk = readBits(input.bytes, position, size) & ~ir::lowMask(argument.type.bits());
    for (const Bits lane : argument.lanes) {
      writeBits(input.bytes, position, size, lane | junk);
      position += size;
    }
  }
}

std::string freshName(const Module &module, std::string_view base) {
  std::string name(base);
  for (uint32_t suffix = 1; module.findFunction(name) || module.findGlobal(name); ++suffix) {
    name = fmt::format("{}.{}", base, suffix);
  }
  return name;
}

} // namespace lockstep::oracle
