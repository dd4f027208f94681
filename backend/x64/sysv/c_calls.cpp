#include "backend/ir/bits.h"
#include "backend/x64/sysv/places.h"

#include <lockstep/abi.h>

#include <algorithm>
#include <array>

// Both sides of a call with C types, as instructions.
namespace lockstep {
namespace {

using Field = CType::Field;

/// No parameter or slot can have it, so the builder refuses what is built from an invalid C type.
constexpr Type kRefused = Type::integer(0);
constexpr MemoryOptions kAnyAlignment{.alignment = 1};

struct RegisterCount {
  size_t general = 0;
  size_t vector = 0;
};

RegisterCount registersOf(const CClass &passing) {
  const size_t vector = std::ranges::count_if(passing.parts, x64::isInVectorRegister, &Field::type);
  return {passing.parts.size() - vector, vector};
}

Param behindPointer(const CType &type, Passing passing) {
  Param param = type.isValid() ? kPtr : kRefused;
  param.passing = passing;
  param.size = type.size();
  param.alignment = type.alignment();
  return param;
}

/// A signature, and how each C value is spread over it. A scalar is always one parameter.
struct Plan {
  Plan(const CPrototype &prototype, std::span<const CType> extra) {
    signature.variadic = prototype.variadic;
    if (prototype.result) {
      addResult(*prototype.result);
    }
    for (const std::span<const CType> types : {std::span(prototype.params), extra}) {
      for (const CType &type : types) {
        addParam(type);
      }
    }
  }

  void addResult(const CType &type) {
    result = classify(type);
    if (result.inMemory) {
      signature.params.push_back(behindPointer(type, Passing::StructReturn));
      ++used.general;
    } else if (!type.isAggregate()) {
      signature.results.push_back(type.scalar());
    } else {
      for (const Field &part : result.parts) {
        signature.results.emplace_back(part.type);
      }
    }
  }

  void addParam(const CType &type) {
    CClass &passing = params.emplace_back(classify(type));
    const auto [general, vector] = registersOf(passing);
    passing.inMemory = passing.inMemory || used.general + general > x64::kGeneralArguments.size() ||
                       used.vector + vector > x64::kVectorArguments.size();
    if (!passing.inMemory) {
      used = {used.general + general, used.vector + vector};
    }
    if (type.isValid() && !type.isAggregate()) {
      signature.params.push_back(type.scalar());
    } else if (passing.inMemory) {
      signature.params.push_back(behindPointer(type, Passing::ByValue));
    } else {
      for (const Field &part : passing.parts) {
        signature.params.emplace_back(part.type);
      }
    }
  }

  Signature signature;
  CClass result;
  std::vector<CClass> params;
  RegisterCount used;
};

Value fieldAt(Builder &b, Value object, int64_t offset) {
  return b.ptrAdd(object, b.integer(kI64, offset));
}

/// With room for whole parts.
Value slotFor(Builder &b, const CType &type) {
  return type.isValid() ? b.slot(ir::alignUp(type.size(), x64::kQword), type.alignment())
                        : b.undef(kRefused);
}

/// Reads no byte beyond the object.
void loadParts(Builder &b, const CType &type, const CClass &passing, Value object,
               std::vector<Value> &values) {
  for (const auto &[part, offset] : passing.parts) {
    const Value place = fieldAt(b, object, offset);
    if (const uint32_t left = type.size() - offset; left < part.storeSize()) {
      const Value bytes = b.load(Type::integer(left * kBitsPerByte), place, kAnyAlignment);
      values.push_back(b.bitcast(b.zext(bytes, Type::integer(part.bits())), part));
    } else {
      values.push_back(b.load(part, place, kAnyAlignment));
    }
  }
}

/// The address at which the next argument on the stack lies, after which the list then points.
Value takeFromStack(Builder &b, Value list, const CType &type) {
  const Value field = fieldAt(b, list, x64::kStackAreaField);
  Value place = b.load(kPtr, field);
  if (type.alignment() > x64::kQword) {
    const Value padding =
        b.bitAnd(b.neg(b.ptrToInt(place, kI64)), b.integer(kI64, type.alignment() - 1));
    place = b.ptrAdd(place, padding);
  }
  b.store(fieldAt(b, place, static_cast<int64_t>(ir::alignUp(type.size(), x64::kQword))), field);
  return place;
}

Value offsetField(Builder &b, Value list, bool isVector) {
  return fieldAt(b, list, isVector ? x64::kVectorOffsetField : x64::kGeneralOffsetField);
}

Value areAllSaved(Builder &b, Value list, const CClass &passing) {
  const auto fits = [&](bool isVector, size_t lastStart) {
    return b.icmp(Predicate::Ule, b.load(kI32, offsetField(b, list, isVector)),
                  b.constant(kI32, lastStart));
  };
  const auto [general, vector] = registersOf(passing);
  const Value generalFit = fits(false, x64::kFirstSavedVector - general * x64::kQword);
  return b.bitAnd(generalFit, fits(true, x64::kSaveAreaSize - vector * x64::kVectorSize));
}

void takeFromRegisters(Builder &b, Value list, const CClass &passing, Value object) {
  const Value saved = b.load(kPtr, fieldAt(b, list, x64::kSaveAreaField));
  for (const auto &[part, offset] : passing.parts) {
    const bool isVector = x64::isInVectorRegister(part);
    const Value field = offsetField(b, list, isVector);
    const Value position = b.load(kI32, field);
    const Value value = b.load(part, b.ptrAdd(saved, position), kAnyAlignment);
    b.store(value, fieldAt(b, object, offset), kAnyAlignment);
    b.store(b.add(position, b.constant(kI32, isVector ? x64::kVectorSize : x64::kQword)), field);
  }
}

} // namespace

Signature signatureOf(const CPrototype &prototype) { return Plan(prototype, {}).signature; }

/// System V passes further arguments just as it does named ones. So the call states a signature
/// that lists them all, which is allowed through a pointer.
Value callC(Builder &builder, const CPrototype &prototype, Value callee,
            const std::vector<Value> &arguments, const std::vector<CType> &extra) {
  const Plan plan(prototype, prototype.variadic ? std::span(extra) : std::span<const CType>{});
  if (builder.error() != nullptr || arguments.size() != plan.params.size()) {
    // For the builder's complaint about their number.
    const Signature counted{.params = std::vector<Param>(plan.params.size(), kPtr)};
    return builder.call(builder.module().addSignature(counted), callee, arguments);
  }
  const bool returnsAggregate = prototype.result && prototype.result->isAggregate();
  const Value object = returnsAggregate ? slotFor(builder, *prototype.result) : Value{};
  std::vector<Value> values(plan.result.inMemory ? 1 : 0, object);
  const size_t named = prototype.params.size();
  for (size_t index = 0; index < arguments.size(); ++index) {
    const CType &type = index < named ? prototype.params[index] : extra[index - named];
    if (type.isAggregate() && !plan.params[index].inMemory) {
      loadParts(builder, type, plan.params[index], arguments[index], values);
    } else {
      values.push_back(arguments[index]);
    }
  }
  const Value first = builder.call(builder.module().addSignature(plan.signature),
                                   extra.empty() ? callee : builder.copy(callee), values);
  if (!returnsAggregate) {
    return first;
  }
  const std::array results{first, builder.results(first).second};
  for (size_t index = 0; index < plan.result.parts.size(); ++index) {
    builder.store(results[index], fieldAt(builder, object, plan.result.parts[index].offset),
                  kAnyAlignment);
  }
  return object;
}

std::vector<Value> receiveC(Builder &builder, const CPrototype &prototype) {
  const Plan plan(prototype, {});
  std::vector<Value> values;
  unsigned next = plan.result.inMemory ? 1 : 0;
  for (size_t index = 0; index < prototype.params.size(); ++index) {
    if (!prototype.params[index].isAggregate() || plan.params[index].inMemory) {
      values.push_back(builder.argument(next++));
      continue;
    }
    values.push_back(slotFor(builder, prototype.params[index]));
    for (const Field &part : plan.params[index].parts) {
      builder.store(builder.argument(next++), fieldAt(builder, values.back(), part.offset),
                    kAnyAlignment);
    }
  }
  return values;
}

void returnC(Builder &builder, const CPrototype &prototype, Value result) {
  std::vector<Value> values;
  if (prototype.result) {
    const CType &type = *prototype.result;
    if (const CClass passing = classify(type); passing.inMemory) {
      builder.memMove(builder.argument(0), result, builder.constant(kI64, type.size()));
    } else if (type.isAggregate()) {
      loadParts(builder, type, passing, result, values);
    } else {
      values.push_back(result);
    }
  }
  builder.emit(Op::Ret, values);
}

Value vaArgC(Builder &builder, Value list, const CType &type) {
  const CClass passing = classify(type);
  const Value object = slotFor(builder, type);
  const auto copyFromStack = [&] {
    builder.memCpy(object, takeFromStack(builder, list, type), builder.constant(kI64, type.size()));
  };
  if (passing.inMemory) {
    copyFromStack();
  } else {
    const Block inRegisters = builder.createBlock();
    const Block onStack = builder.createBlock();
    const Block after = builder.createBlock();
    builder.condBr(areAllSaved(builder, list, passing), inRegisters, onStack);
    builder.setBlock(inRegisters);
    takeFromRegisters(builder, list, passing, object);
    builder.br(after);
    builder.setBlock(onStack);
    copyFromStack();
    builder.br(after);
    builder.setBlock(after);
  }
  return type.isAggregate() ? object : builder.load(type.scalar().type, object);
}

} // namespace lockstep
