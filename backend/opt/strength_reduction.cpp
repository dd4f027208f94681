#include "backend/ir/bits.h"
#include "backend/opt/linear_address.h"
#include "backend/opt/passes.h"

#include <algorithm>
#include <bit>
#include <utility>

// In a loop, an address that follows a counter is made to cost nothing, or one addition.
// Either it becomes `base + counter * scale`, with a base from before the loop and a counter of 64
// bits, or it becomes a pointer that the loop steps.
namespace lockstep::opt {
namespace {

/// Each takes a register throughout the loop.
constexpr size_t kMostStreams = 8;
constexpr uint64_t kLargestScale = 8;

class LoopReducer {
public:
  /// A crowded loop gets only what takes no register.
  LoopReducer(Unit &unit, const SimpleLoop &loop, bool isCrowded)
      : unit_(unit), body_(unit.body), loop_(loop), mostStreams_(isCrowded ? 0 : kMostStreams) {}

  void reduce(Value pointer) {
    while (body_.op(pointer) == Op::PtrAdd && body_.isConstant(body_.operand(pointer, 1))) {
      pointer = body_.operand(pointer, 0);
    }
    std::optional<LinearAddress> address = linearAddressOf(unit_, loop_, pointer);
    if (!address) {
      return;
    }
    const Product moving = address->stream.moving;
    if (moving.y || !std::has_single_bit(moving.factor) || moving.factor > kLargestScale) {
      useSteppedPointer(pointer, *address);
    } else if (address->needsArithmetic) {
      useIndex(pointer, *address);
    }
  }

private:
  Value ahead(Op op, Type type, std::initializer_list<Value> operands, uint32_t immediate = 0) {
    return unit_.addBefore(body_.last(loop_.before), op, type, operands, {.immediate = immediate});
  }

  Value number(uint64_t bits) { return body_.constant(kI64, bits); }

  Value wide(Value value) {
    const Type type = body_.type(value);
    if (body_.isConstant(value)) {
      return number(static_cast<uint64_t>(ir::asSigned(body_.bits(value), type.bits())));
    }
    return type == kI64 ? value : ahead(Op::SExt, kI64, {value});
  }

  /// In bytes, computed before the loop.
  Value distanceOf(const Product &product) {
    Value x = wide(product.x);
    uint64_t factor = product.factor;
    if (body_.isConstant(x)) {
      factor *= static_cast<uint64_t>(body_.bits(x));
      if (!product.y || factor == 0) {
        return number(factor);
      }
      x = wide(product.y);
    } else if (product.y) {
      x = ahead(Op::Mul, kI64, {x, wide(product.y)});
    }
    return factor == 1 ? x : ahead(Op::Mul, kI64, {x, number(factor)});
  }

  Value plus(Value pointer, const Product &product) {
    if (product.x && !product.y && !body_.isConstant(product.x) &&
        product.factor <= kLargestScale) {
      return ahead(Op::PtrAdd, kPtr, {pointer, product.x}, product.factor);
    }
    const Value distance = product.x ? distanceOf(product) : number(0);
    return distance == number(0) ? pointer : ahead(Op::PtrAdd, kPtr, {pointer, distance}, 1);
  }

  Value fixedPartOf(const LinearAddress::Stream &stream) {
    Value pointer = stream.base;
    for (const Product &term : stream.terms) {
      pointer = plus(pointer, term);
    }
    return pointer;
  }

  /// No value if the loop has too many.
  template <typename Make> Value pointerFor(const LinearAddress::Stream &stream, Make make) {
    const auto known = std::ranges::find(streams_, stream, &Known::first);
    if (known != streams_.end()) {
      return known->second;
    }
    return streams_.size() < mostStreams_ ? streams_.emplace_back(stream, make()).second : Value{};
  }

  /// The narrow phi and its next value become the low bits of wide ones.
  Induction widen(const Induction &narrow) {
    Induction result{unit_.addPhi(loop_.header, kI64), wide(narrow.start), wide(narrow.step)};
    result.next = unit_.addBefore(narrow.next, Op::Add, kI64, {result.phi, result.step});
    body_.addIncoming(result.phi, result.start, loop_.before);
    body_.addIncoming(result.phi, result.next, loop_.latch);
    unit_.turnInto(narrow.next, Op::Trunc, {result.next}, {.flags = kNsw});
    body_.remove(narrow.phi);
    body_.insertBefore(body_.firstNonPhi(loop_.header), narrow.phi);
    unit_.turnInto(narrow.phi, Op::Trunc, {result.phi}, {.flags = kNsw});
    return result;
  }

  void useIndex(Value pointer, LinearAddress address) {
    auto [index, unused, scale] = std::exchange(address.stream.moving, {});
    const Value base = address.stream.terms.front().x
                           ? pointerFor(address.stream, [&] { return fixedPartOf(address.stream); })
                           : address.stream.base;
    if (!base) {
      return;
    }
    if (body_.type(index) != kI64) {
      const Induction widened = widen(address.induction);
      index = index == address.induction.phi ? widened.phi : widened.next;
    }
    const Details scaled{.immediate = static_cast<uint32_t>(scale)};
    if (address.offset == 0) {
      return unit_.turnInto(pointer, Op::PtrAdd, {base, index}, scaled);
    }
    const Value element = unit_.addBefore(pointer, Op::PtrAdd, kPtr, {base, index}, scaled);
    unit_.turnInto(pointer, Op::PtrAdd, {element, number(address.offset)}, {.immediate = 1});
  }

  void useSteppedPointer(Value pointer, const LinearAddress &address) {
    const Value stepped = pointerFor(address.stream, [&] { return addSteppedPointer(address); });
    if (stepped) {
      unit_.turnInto(pointer, Op::PtrAdd, {stepped, number(address.offset)}, {.immediate = 1});
    }
  }

  Value addSteppedPointer(const LinearAddress &address) {
    const Induction &induction = address.induction;
    const auto [x, y, factor] = address.stream.moving;
    const Value stride = distanceOf({induction.step, y, factor});
    Value start = plus(fixedPartOf(address.stream), {induction.start, y, factor});
    if (x == induction.next) {
      start = ahead(Op::PtrAdd, kPtr, {start, stride}, 1);
    }
    const Value phi = unit_.addPhi(loop_.header, kPtr);
    const Value next =
        unit_.addBefore(body_.last(loop_.latch), Op::PtrAdd, kPtr, {phi, stride}, {.immediate = 1});
    body_.addIncoming(phi, start, loop_.before);
    body_.addIncoming(phi, next, loop_.latch);
    return phi;
  }

  using Known = std::pair<LinearAddress::Stream, Value>;

  Unit &unit_;
  ir::Body &body_;
  SimpleLoop loop_;
  size_t mostStreams_;
  ScratchVector<Known> streams_;
};

/// The operands through which an instruction reaches memory.
std::span<const Value> pointersOf(const ir::Body &body, Value value) {
  switch (body.op(value)) {
  case Op::Load:
    return body.operands(value);
  case Op::Store:
    return body.operands(value).subspan(1);
  case Op::MemCpy:
    return body.operands(value).first(2);
  default:
    return {};
  }
}

std::optional<SimpleLoop> simpleLoopAt(Unit &unit, Block header) {
  const std::span<const Block> ways = unit.cfg().predecessors(header);
  if (ways.size() != 2) {
    return std::nullopt;
  }
  const size_t back = unit.loops().contains(header, ways[0]) ? 0 : 1;
  return SimpleLoop{ways[1 - back], header, ways[back]};
}

} // namespace

void reduceStrength(Unit &unit) {
  if (!unit.mayHave({Op::PtrAdd}) || !unit.hasCycles()) {
    return;
  }
  const ir::Body &body = unit.body;
  const ir::Loops &loops = unit.loops();
  // With a call or a loop in it, a loop has no registers to spare.
  ScratchVector<uint8_t> isCrowded(body.blockCount());
  ScratchVector<std::pair<Block, Value>> pointers;
  for (const Block block : body.layout()) {
    const Block header = loops.loopOf(block);
    if (!header) {
      continue;
    }
    if (const Block outer = loops.parent(header)) {
      isCrowded[outer.index] = 1;
    }
    for (const Value value : body.instructions(block)) {
      isCrowded[header.index] |= body.op(value) == Op::Call ? 1 : 0;
      for (const Value pointer : pointersOf(body, value)) {
        pointers.emplace_back(header, pointer);
      }
    }
  }
  std::ranges::sort(pointers);
  for (auto next = pointers.begin(); next != pointers.end();) {
    const Block header = next->first;
    const std::optional<SimpleLoop> loop = simpleLoopAt(unit, header);
    LoopReducer reducer(unit, loop.value_or(SimpleLoop{}), isCrowded[header.index] != 0);
    for (; next != pointers.end() && next->first == header; ++next) {
      if (loop) {
        reducer.reduce(next->second);
      }
    }
  }
}

} // namespace lockstep::opt
