#include "backend/codegen/legalize/lower.h"
#include "backend/ir/bits.h"
#include "backend/ir/typing.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

// No access here touches a byte beyond the store size: the next one may belong to another object,
// or be unmapped.
namespace lockstep::codegen::legalizer {
namespace {

constexpr unsigned kMaxInlineBytes = 4 * kRegisterBytes;

Type integerOfBytes(unsigned size) { return Type::integer(size * kBitsPerByte); }

/// Whether each of its parts has bytes of its own.
bool hasAddressableParts(Type type) {
  return type.isVector() ? type.bits() % kBitsPerByte == 0 : type == kI128 || type == kF16;
}

/// The bytes of word `index` that belong to a value.
Type storedPartOfWord(Type type, unsigned index) {
  return integerOfBytes(std::min(kWordBytes, type.storeSize() - index * kWordBytes));
}

/// For an integer of less than a word.
Value loadInChunks(Rewriter &out, Type type, Value pointer, const Details &access) {
  const Type carrier = carrierOf(type);
  Value result = out.constant(carrier, 0);
  for (unsigned offset = 0; offset < type.storeSize();) {
    const unsigned size = std::bit_floor(type.storeSize() - offset);
    const Value chunk = out.load(integerOfBytes(size), pointer, offset, access);
    const Value wide = out.cast(Op::ZExt, chunk, carrier);
    result = out.apply(Op::Or, result, out.apply(Op::Shl, wide, offset * kBitsPerByte));
    offset += size;
  }
  return out.cast(Op::Trunc, result, type);
}

void storeInChunks(Rewriter &out, Value x, Value pointer, const Details &access) {
  const Type type = out.type(x);
  // LLVM too clears the padding, and its loads rely on that.
  const bool isPadded = type.bits() % kBitsPerByte != 0;
  const Value carrier =
      out.resize(x, carrierOf(type), isPadded ? Extension::Zero : Extension::None);
  for (unsigned offset = 0; offset < type.storeSize();) {
    const unsigned size = std::bit_floor(type.storeSize() - offset);
    const Value rest = out.apply(Op::LShr, carrier, offset * kBitsPerByte);
    out.store(out.cast(Op::Trunc, rest, integerOfBytes(size)), pointer, offset, access);
    offset += size;
  }
}

/// Covers a short range with accesses of one size. The last may overlap the one before.
struct Chunks {
  explicit Chunks(unsigned total)
      : total(total), size(std::clamp(std::bit_floor(total), 1U, kRegisterBytes)) {}

  Type type() const { return size == kRegisterBytes ? registerOf(kI64) : integerOfBytes(size); }
  unsigned count() const { return divideRoundingUp(total, size); }
  unsigned offset(unsigned index) const { return std::min(index * size, total - size); }

  unsigned total;
  unsigned size;
};

std::optional<Chunks> inlineChunks(Rewriter &out, Value size) {
  if (!out.isConstant(size) || out.body().bits(size) > kMaxInlineBytes) {
    return std::nullopt;
  }
  return Chunks(static_cast<unsigned>(out.body().bits(size)));
}

Value repeatByte(Rewriter &out, Value byte, Type type) {
  constexpr Bits kOneInEveryByte = ~Bits{0} / ir::lowMask(kBitsPerByte);
  if (type == kI8) {
    return byte;
  }
  const Value word = out.apply(Op::Mul, out.cast(Op::ZExt, byte, type.element()), kOneInEveryByte);
  return type.isVector() ? gather(out, type, std::array{word, word}) : word;
}

} // namespace

Value lowerLoad(Rewriter &out, const Instruction &instruction) {
  const Type type = instruction.type();
  const Value pointer = instruction.x();
  const Details &access = instruction.details;
  ValueList loaded;
  if (hasAddressableParts(type)) {
    const Parts parts = partsOf(type);
    for (unsigned index = 0; index < parts.count; ++index) {
      loaded.push(out.load(parts.type, pointer, index * parts.type.storeSize(), access));
    }
    return out.compose(type, loaded);
  }
  if (!type.isVector() && type.bits() < kWordBits) {
    return loadInChunks(out, type, pointer, access);
  }
  for (unsigned index = 0; index * kWordBits < type.totalBits(); ++index) {
    const Value word = out.load(storedPartOfWord(type, index), pointer, index * kWordBytes, access);
    loaded.push(out.resize(word, kI64, Extension::None));
  }
  return fromWords(out, type, loaded);
}

void lowerStore(Rewriter &out, const Instruction &instruction) {
  const Value x = instruction.x();
  const Type type = out.type(x);
  const Value pointer = instruction.y();
  const Details &access = instruction.details;
  if (hasAddressableParts(type)) {
    const Parts parts = partsOf(type);
    for (unsigned index = 0; index < parts.count; ++index) {
      out.store(out.part(x, index), pointer, index * parts.type.storeSize(), access);
    }
    return;
  }
  if (!type.isVector() && type.bits() < kWordBits) {
    storeInChunks(out, x, pointer, access);
    return;
  }
  const ValueList words = toWords(out, x);
  for (unsigned index = 0; index < words.size(); ++index) {
    const Value stored = out.cast(Op::Trunc, words[index], storedPartOfWord(type, index));
    out.store(stored, pointer, index * kWordBytes, access);
  }
}

void lowerTruncatingStore(Rewriter &out, const Instruction &instruction) {
  const Type type = instruction.details.memoryType;
  const Value kept = out.type(instruction.x()).isVector()
                         ? subvector(out, instruction.x(), 0, type)
                         : out.cast(Op::Trunc, instruction.x(), type);
  out.store(kept, instruction.y(), 0, instruction.details);
}

/// Serves memcpy too, whose operands may be equal.
void lowerMemCopy(Rewriter &out, const Instruction &instruction) {
  const Value to = instruction.x();
  const Value from = instruction.y();
  const std::optional<Chunks> chunks = inlineChunks(out, instruction.z());
  if (!chunks) {
    callHelper(out, Helper::MemMove, {}, {to, from, instruction.z()});
    return;
  }
  // A load that spans two recent stores waits for both, so a rest that one access covers exactly
  // does not overlap the chunk before it.
  const unsigned rest = chunks->total % chunks->size;
  ValueList loaded;
  for (unsigned index = 0; index < chunks->count(); ++index) {
    const bool isRest = index + 1 == chunks->count() && std::has_single_bit(rest);
    loaded.push(out.load(isRest ? integerOfBytes(rest) : chunks->type(), from,
                         isRest ? chunks->total - rest : chunks->offset(index),
                         instruction.details));
  }
  for (unsigned index = 0; index < chunks->count(); ++index) {
    const unsigned last = chunks->total - out.type(loaded[index]).storeSize();
    out.store(loaded[index], to, std::min(index * chunks->size, last), instruction.details);
  }
}

void lowerMemSet(Rewriter &out, const Instruction &instruction) {
  const Value to = instruction.x();
  const std::optional<Chunks> chunks = inlineChunks(out, instruction.z());
  if (!chunks) {
    const Value byte = out.cast(Op::ZExt, instruction.y(), kI32);
    callHelper(out, Helper::MemSet, {}, {to, byte, instruction.z()});
    return;
  }
  const Value pattern = repeatByte(out, instruction.y(), chunks->type());
  for (unsigned index = 0; index < chunks->count(); ++index) {
    out.store(pattern, to, chunks->offset(index), instruction.details);
  }
}

/// Goes back to the stack pointer from just before the allocation, which is saved on first need.
void lowerVaCopy(Rewriter &out, Value to, Value from) {
  out.emit(
      {Op::MemCpy, {}, {to, from, out.constant(kI64, ir::kVaListSize)}, {.alignment = kWordBytes}});
}

void lowerAllocaFree(Rewriter &out, Value allocation) {
  ir::Body &body = out.body();
  Value saved = body.previous(allocation);
  if (!saved || body.op(saved) != Op::StackSave) {
    saved = body.create(Op::StackSave, {kPtr}, {});
    body.insertBefore(allocation, saved);
  }
  out.place(Op::StackRestore, {}, std::array{saved});
}

} // namespace lockstep::codegen::legalizer
