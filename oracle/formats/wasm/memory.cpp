#include "backend/ir/bits.h"
#include "oracle/formats/wasm/function_writer.h"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::oracle::wasm {
namespace {

constexpr uint64_t kStackAlignment = 16;
constexpr ir::SignedBits kLargestOffset = 1U << 24U;

std::string alignedDown(const std::string &address, uint64_t alignment) {
  return form("i32.and", address, constant(kI32, -Bits{alignment}));
}

std::string_view nameOf(RmwOp rmw) {
  static const std::map<RmwOp, std::string_view> names = {
      {RmwOp::None, "cmpxchg"}, {RmwOp::Xchg, "xchg"}, {RmwOp::Add, "add"}, {RmwOp::Sub, "sub"},
      {RmwOp::And, "and"},      {RmwOp::Or, "or"},     {RmwOp::Xor, "xor"}};
  return names.at(rmw);
}

} // namespace

void FunctionWriter::layOutFrame() {
  const auto needAlignment = [&](uint64_t alignment) {
    frameAlignment_ = std::max({frameAlignment_, kStackAlignment, alignment});
  };
  for (const Block block : body_.layout()) {
    for (const Value value : body_.instructions(block)) {
      const Op op = body_.op(value);
      if (op == Op::Slot || op == Op::Alloca) {
        needAlignment(body_.details(value).alignment);
      }
      if (op == Op::Slot) {
        slots_[value] = 0;
      }
      if (op != Op::Call || outgoingSize(value) == 0) {
        continue;
      }
      frameSize_ = std::max(frameSize_, outgoingSize(value));
      needAlignment(0);
      for (const Param &param : module_.signature(SignatureId{body_.immediate(value)}).params) {
        needAlignment(param.alignment);
      }
    }
  }
  for (auto &[slot, offset] : slots_) {
    offset = ir::alignUp(frameSize_, body_.details(slot).alignment);
    frameSize_ = offset + std::max(body_.immediate(slot), 1U);
  }
}

void FunctionWriter::enterFrame() {
  if (frameAlignment_ == 0) {
    return;
  }
  locals_["$above"] = locals_["$frame"] = "i32";
  line("(local.set $above (global.get $stack))");
  const std::string end = form("i32.sub", "(local.get $above)", constant(kI32, frameSize_));
  line(form("global.set $stack", form("local.tee $frame", alignedDown(end, frameAlignment_))));
}

void FunctionWriter::leaveFrame() {
  if (frameAlignment_ != 0) {
    line("(global.set $stack (local.get $above))");
  }
}

std::string FunctionWriter::inFrame(uint64_t offset) {
  return form("i32.add", "(local.get $frame)", constant(kI32, offset));
}

FunctionWriter::Place FunctionWriter::placeOf(Value pointer) {
  const Op op = body_.op(pointer);
  if (op == Op::Slot) {
    return {"(local.get $frame)", slots_.at(pointer)};
  }
  if (op == Op::GlobalAddress) {
    return {constant(kI32, linker_.addressOf(GlobalId{body_.immediate(pointer)}))};
  }
  if (op == Op::PtrAdd && body_.isConstant(body_.operand(pointer, 1))) {
    const Value base = body_.operand(pointer, 0);
    const Value index = body_.operand(pointer, 1);
    const ir::SignedBits offset =
        ir::asSigned(body_.bits(index), body_.type(index).bits()) * body_.immediate(pointer);
    // An access's own offset does not wrap, so its base must lie in memory.
    const bool startsInside = body_.details(pointer).has(kInBounds) || body_.op(base) == Op::Slot ||
                              body_.op(base) == Op::GlobalAddress;
    if (startsInside && offset >= 0 && offset < kLargestOffset) {
      Place place = body_.op(base) == Op::PtrAdd ? Place{address(base)} : placeOf(base);
      place.offset += static_cast<uint64_t>(offset);
      return place;
    }
  }
  return {address(pointer)};
}

std::string FunctionWriter::address(Value pointer) { return form("i32.wrap_i64", text(pointer)); }

std::string FunctionWriter::access(Value instruction, Value pointer, Type type, Type inMemory,
                                   std::string_view verb, std::string_view suffix) {
  const unsigned size = inMemory.storeSize();
  const bool isNarrow = size < std::max(type.storeSize(), kI32.storeSize());
  std::string head = fmt::format("{}.{}", valueType(type), verb);
  head += isNarrow ? std::to_string(size * kBitsPerByte) : "";
  head += suffix;
  head += isNarrow && !body_.type(instruction).isVoid() ? "_u" : "";
  const Place place = placeOf(pointer);
  head += place.offset != 0 ? fmt::format(" offset={}", place.offset) : "";
  const unsigned alignment = body_.details(instruction).alignment;
  if (alignment != 0 && alignment < size && !verb.starts_with("atomic")) {
    head += fmt::format(" align={}", alignment);
  }
  return head + " " + place.base;
}

void FunctionWriter::load(Value value, std::string_view verb) {
  const Type type = body_.type(value);
  const std::string loaded = form(access(value, body_.operand(value, 0), type, type, verb));
  define(value, type == kI1 ? masked(type, loaded) : loaded);
}

void FunctionWriter::store(Value value, std::string_view verb) {
  const Type type = body_.type(body_.operand(value, 0));
  const Type inMemory = body_.op(value) == Op::StoreTrunc ? body_.details(value).memoryType : type;
  line(form(access(value, body_.operand(value, 1), type, inMemory, verb), operand(value, 0)));
}

void FunctionWriter::update(Value value) {
  const Type type = body_.type(value);
  const std::string head = access(value, body_.operand(value, 0), type, type, "atomic.rmw",
                                  fmt::format(".{}", nameOf(body_.details(value).rmw)));
  if (body_.op(value) == Op::AtomicRmw) {
    define(value, form(head, operand(value, 1)));
    return;
  }
  define(value, form(head, operand(value, 1), operand(value, 2)));
  define(body_.second(value), typed(type, "eq", text(value), operand(value, 1)));
}

void FunctionWriter::bulk(Value value) {
  const bool fills = body_.op(value) == Op::MemSet;
  const Value size = body_.operand(value, 2);
  const std::string move =
      form(fills ? "memory.fill" : "memory.copy", address(body_.operand(value, 0)),
           fills ? operand(value, 1) : address(body_.operand(value, 1)),
           body_.isConstant(size) ? constant(kI32, body_.bits(size)) : address(size));
  // With a size of zero any pointer is allowed, but these check it all the same.
  const bool mayBeEmpty = !body_.isConstant(size) || body_.bits(size) == 0;
  line(mayBeEmpty ? form("if", form("i64.ne", text(size), constant(kI64, 0)), form("then", move))
                  : move);
}

void FunctionWriter::stackOp(Value value) {
  const std::string top = "(global.get $stack)";
  if (body_.op(value) == Op::StackRestore) {
    line(form("global.set $stack", address(body_.operand(value, 0))));
    return;
  }
  if (body_.op(value) == Op::Alloca) {
    const std::string lowered = form("i32.sub", top, address(body_.operand(value, 0)));
    line(form("global.set $stack", alignedDown(lowered, kStackAlignment)));
  }
  define(value, form("i64.extend_i32_u", top));
}

} // namespace lockstep::oracle::wasm
