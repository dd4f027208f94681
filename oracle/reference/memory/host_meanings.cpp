#include "oracle/reference/memory/host_meanings.h"

#include "backend/ir/bits.h"
#include "backend/ir/try.h"
#include "oracle/reference/host/maths.h"
#include "oracle/reference/host/printf.h"
#include "oracle/reference/memory/pattern.h"
#include "oracle/reference/values/lane.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <string>
#include <utility>

namespace lockstep::oracle {
namespace {

constexpr uint64_t kUnbounded = std::numeric_limits<uint64_t>::max();
constexpr uint64_t kHeapAlignment = 16;
constexpr unsigned kIntBits = kI32.bits();
/// What an exit counts for in the output limit, besides its snapshot.
constexpr uint64_t kExitOverhead = 64;

Lane advanced(Lane pointer, uint64_t distance) {
  pointer.bits = static_cast<uint64_t>(pointer.bits + distance);
  return pointer;
}

Lane lowByte(const Lane &integer) { return gatherBits(&integer, kIntBits, 0, kBitsPerByte); }

Checked<> checkApart(const Lane &a, uint64_t aSize, const Lane &b, uint64_t bSize) {
  if (a.object == b.object && a.bits < b.bits + bSize && b.bits < a.bits + aSize) {
    return undefinedAt("the source and the destination overlap", a);
  }
  return {};
}

Checked<uint64_t> byteIn(const Memory &memory, Cell cell) {
  if (cell.isPlain()) {
    return cell.bits();
  }
  const Lane byte = memory.loadLane(&cell, kI8);
  if (memory.choices() == Choices::Made && !byte.poison) {
    return static_cast<uint64_t>(placed(byte, kBitsPerByte).bits);
  }
  return exactly("a byte that it reads", byte);
}

/// The bytes before the first `stop`, and at most `limit` of them.
Checked<std::string> readUntil(Memory &memory, const Lane &pointer, std::optional<uint8_t> stop,
                               uint64_t limit) {
  LOCKSTEP_TRY(memory.access(pointer, 0, 1, Access::Read));
  std::string text;
  while (text.size() < limit) {
    const Cell *cell =
        LOCKSTEP_TRY(memory.access(advanced(pointer, text.size()), 1, 1, Access::Read));
    const uint64_t byte = LOCKSTEP_TRY(byteIn(memory, *cell));
    if (byte == stop) {
      break;
    }
    text += static_cast<char>(byte);
  }
  // A byte read on its own costs about as much as a word that is copied.
  memory.charge(text.size() * sizeof(uint64_t));
  return text;
}

Checked<std::string> readString(Memory &memory, const Lane &pointer, uint64_t limit = kUnbounded) {
  return readUntil(memory, pointer, 0, limit);
}

/// Only the sign is specified.
Lane ordering(int comparison) {
  if (comparison == 0) {
    return exactLane(0);
  }
  return {.bits = comparison < 0 ? ir::lowMask(kIntBits) : 1,
          .unspecified = ir::lowMask(kIntBits - 1),
          .setBelow = static_cast<uint8_t>(comparison < 0 ? 0 : kIntBits - 1),
          .doubt = Doubt::HostResult};
}

class LaneArguments final : public PrintfArguments {
public:
  LaneArguments(Memory &memory, std::span<const Lane> lanes, std::span<const ValueType> types)
      : memory_(memory), lanes_(lanes), types_(types) {}

  std::optional<int32_t> nextInt() override { return nextNumber(kI32); }
  std::optional<int64_t> nextLong() override { return nextNumber(kI64); }
  std::optional<double> nextDouble() override {
    const std::optional<uint64_t> bits = nextNumber(kF64);
    return bits ? std::optional(std::bit_cast<double>(*bits)) : std::nullopt;
  }
  std::optional<std::string> nextString(size_t limit) override {
    const std::optional<Lane> pointer = noted(next(memory_.pointerType()));
    return pointer ? noted(readString(memory_, *pointer, limit)) : std::nullopt;
  }

  const std::optional<Fault> &fault() const { return fault_; }

private:
  template <typename T> std::optional<T> noted(Checked<T> checked) {
    if (!checked) {
      fault_ = checked.error();
      return std::nullopt;
    }
    return *std::move(checked);
  }

  Checked<Lane> next(ValueType type) {
    if (taken_ == types_.size()) {
      return undefined("the format asks for more arguments than are passed");
    }
    if (types_[taken_] != type) {
      return undefined("an argument has another type than its conversion in the format takes");
    }
    return lanes_[taken_++];
  }

  std::optional<uint64_t> nextNumber(Type type) {
    const std::optional<Lane> lane = noted(next(type));
    return lane ? noted(exactly("a value that is printed", *lane)) : std::nullopt;
  }

  Memory &memory_;
  std::span<const Lane> lanes_;
  std::span<const ValueType> types_;
  size_t taken_ = 0;
  std::optional<Fault> fault_;
};

Checked<double> numberOf(const Lane &lane) {
  if (isCertainNan(lane, kF64)) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  return std::bit_cast<double>(LOCKSTEP_TRY(exactly("the argument", lane)));
}

Lane laneOfDouble(double result) {
  const Bits bits = std::bit_cast<uint64_t>(result);
  return std::isnan(result) ? computedNan(kF64, true) : exactLane(bits);
}

Checked<Lane> callMaths(double (*function)(double), std::span<const Lane> arguments) {
  return laneOfDouble(function(LOCKSTEP_TRY(numberOf(arguments[0]))));
}

Checked<Lane> callMaths(double (*function)(double, double), std::span<const Lane> arguments) {
  const double first = LOCKSTEP_TRY(numberOf(arguments[0]));
  return laneOfDouble(function(first, LOCKSTEP_TRY(numberOf(arguments[1]))));
}

/// One call of a host function.
class HostCall {
public:
  HostCall(std::span<const Lane> arguments, World &world, const ReferenceLimits &limits)
      : arguments_(arguments), world_(world), memory_(world.memory), limits_(limits) {}

  Checked<Lane> exit() {
    const auto number = static_cast<uint32_t>(LOCKSTEP_TRY(exactly("the exit number", at(0))));
    const uint64_t size = LOCKSTEP_TRY(sizeAt(2));
    Exit<Pattern> exit{.number = number, .outputSize = static_cast<uint32_t>(world_.output.size())};
    if (size != 0) {
      appendCells(exit.snapshot, LOCKSTEP_TRY(memory_.accessBulk(at(1), size, Access::Read)),
                  memory_);
    }
    // LLVM goes by a stub's declaration, whatever is recorded of its calls.
    if (memory_.choices() == Choices::LeftOpen) {
      LOCKSTEP_TRY(memory_.noteEffect());
    }
    LOCKSTEP_TRY(record(kExitOverhead + size));
    world_.exits.push_back(std::move(exit));
    return exactLane(number);
  }

  Checked<Lane> putchar() {
    const uint64_t byte = LOCKSTEP_TRY(exactly("the character", lowByte(at(0))));
    LOCKSTEP_TRY(print(std::string(1, static_cast<char>(byte))));
    return exactLane(byte);
  }

  Checked<Lane> puts() {
    LOCKSTEP_TRY(print(LOCKSTEP_TRY(readString(memory_, at(0))) + '\n'));
    return unspecifiedLane(kIntBits - 1, Doubt::HostResult);
  }

  Checked<Lane> printf(std::span<const ValueType> types) {
    const std::string format = LOCKSTEP_TRY(readString(memory_, at(0)));
    LaneArguments arguments(memory_, arguments_.subspan(1), types);
    const auto text = formatPrintf(format, arguments, limits_.outputBytes);
    if (!text) {
      return std::unexpected(arguments.fault().value_or(Fault{.text = text.error()}));
    }
    LOCKSTEP_TRY(print(*text));
    return exactLane(text->size());
  }

  Checked<Lane> malloc() { return allocate(LOCKSTEP_TRY(sizeAt(0))); }

  Checked<Lane> calloc() {
    const Bits size = Bits{LOCKSTEP_TRY(sizeAt(0))} * LOCKSTEP_TRY(sizeAt(1));
    const Lane block = LOCKSTEP_TRY(allocate(size));
    std::ranges::fill(memory_.find(block.object)->cells, Cell::exact(0));
    return block;
  }

  Checked<Lane> free() {
    if (at(0).isExact() && at(0).bits == 0) {
      return Lane{};
    }
    LOCKSTEP_TRY(memory_.checkDereferenceable(at(0), 0));
    const Object &object = *memory_.find(at(0).object);
    if (object.region != Region::Heap || at(0).bits != 0) {
      return undefinedAt("it frees what malloc or calloc did not return", at(0));
    }
    LOCKSTEP_TRY(memory_.checkMayFree(at(0)));
    world_.heapBytes -= object.cells.size();
    LOCKSTEP_TRY(memory_.release(object.id));
    return Lane{};
  }

  Checked<Lane> copy(Overlap overlap) {
    LOCKSTEP_TRY(copyBytes(memory_, at(0), at(1), LOCKSTEP_TRY(sizeAt(2)), overlap));
    return at(0);
  }

  Checked<Lane> memset() {
    LOCKSTEP_TRY(fillBytes(memory_, at(0), lowByte(at(1)), LOCKSTEP_TRY(sizeAt(2))));
    return at(0);
  }

  /// Every byte must be readable, as a compiler may compare words at a time. Those after the first
  /// difference decide nothing, whatever they are.
  Checked<Lane> memcmp() {
    const uint64_t size = LOCKSTEP_TRY(sizeAt(2));
    if (size == 0) {
      return ordering(0);
    }
    // The cells of one read may give way to those of the next.
    const std::span first = LOCKSTEP_TRY(memory_.accessBulk(at(0), size, Access::Read));
    const std::vector left(first.begin(), first.end());
    const std::span right = LOCKSTEP_TRY(memory_.accessBulk(at(1), size, Access::Read));
    for (size_t place = 0; place < size; ++place) {
      const uint64_t one = LOCKSTEP_TRY(byteIn(memory_, left[place]));
      const uint64_t other = LOCKSTEP_TRY(byteIn(memory_, right[place]));
      if (one != other) {
        return ordering(one < other ? -1 : 1);
      }
    }
    return ordering(0);
  }

  Checked<Lane> compareStrings(uint64_t limit) {
    const std::string left = LOCKSTEP_TRY(readString(memory_, at(0), limit));
    return ordering(left.compare(LOCKSTEP_TRY(readString(memory_, at(1), limit))));
  }

  Checked<Lane> bcmp() {
    const Lane order = LOCKSTEP_TRY(memcmp());
    const Lane nonZero{.bits = 1,
                       .unspecified = ir::lowMask(kIntBits),
                       .setBelow = kIntBits,
                       .doubt = Doubt::HostResult};
    return order.isExact() ? order : nonZero;
  }

  Checked<Lane> memchr() {
    const auto wanted = static_cast<uint8_t>(LOCKSTEP_TRY(exactly("the byte", lowByte(at(1)))));
    const uint64_t size = LOCKSTEP_TRY(sizeAt(2));
    const size_t passed = LOCKSTEP_TRY(readUntil(memory_, at(0), wanted, size)).size();
    return passed == size ? exactLane(0) : advanced(at(0), passed);
  }

  Checked<Lane> strchr() {
    const auto wanted = static_cast<char>(LOCKSTEP_TRY(exactly("the character", lowByte(at(1)))));
    const size_t place = (LOCKSTEP_TRY(readString(memory_, at(0))) + '\0').find(wanted);
    return place == std::string::npos ? exactLane(0) : advanced(at(0), place);
  }

  Checked<uint64_t> lengthAt(size_t index, uint64_t limit = kUnbounded) {
    return LOCKSTEP_TRY(readString(memory_, at(index), limit)).size();
  }

  /// Appends the second argument to the first `kept` bytes of the first, and gives the new end.
  Checked<Lane> copyString(uint64_t kept) {
    const uint64_t size = LOCKSTEP_TRY(lengthAt(1)) + 1;
    LOCKSTEP_TRY(checkApart(at(0), kept + size, at(1), size));
    LOCKSTEP_TRY(copyBytes(memory_, advanced(at(0), kept), at(1), size, Overlap::Never));
    return advanced(at(0), kept + size - 1);
  }

  Checked<Lane> strncpy() {
    const uint64_t size = LOCKSTEP_TRY(sizeAt(2));
    const uint64_t length = LOCKSTEP_TRY(lengthAt(1, size));
    LOCKSTEP_TRY(checkApart(at(0), size, at(1), std::min(size, length + 1)));
    LOCKSTEP_TRY(fillBytes(memory_, at(0), exactLane(0), size));
    LOCKSTEP_TRY(copyBytes(memory_, at(0), at(1), length, Overlap::Never));
    return at(0);
  }

  Checked<uint64_t> sizeAt(size_t index) const { return exactly("the size", at(index)); }

private:
  const Lane &at(size_t index) const { return arguments_[index]; }

  Checked<> record(uint64_t size) {
    world_.recordedBytes += size;
    if (world_.recordedBytes > limits_.outputBytes) {
      return beyondLimit("there is more output than the limit allows");
    }
    return {};
  }

  Checked<> print(std::string_view text) {
    LOCKSTEP_TRY(memory_.noteEffect());
    world_.output += text;
    return record(text.size());
  }

  Checked<Lane> allocate(Bits size) {
    if (size > limits_.heapBytes - world_.heapBytes) {
      return beyondLimit("the heap grows beyond its limit");
    }
    world_.heapBytes += static_cast<uint64_t>(size);
    return memory_.allocate(Region::Heap, static_cast<uint64_t>(size), kHeapAlignment);
  }

  std::span<const Lane> arguments_;
  World &world_;
  Memory &memory_;
  const ReferenceLimits &limits_;
};

} // namespace

Checked<> copyBytes(Memory &memory, const Lane &to, const Lane &from, uint64_t size,
                    Overlap overlap, uint64_t alignment, Use use) {
  const std::span source =
      LOCKSTEP_TRY(memory.accessBulk(from, size, Access::Read, alignment, use));
  Cell *target = LOCKSTEP_TRY(memory.access(to, size, alignment, Access::Write, use));
  if (overlap == Overlap::Never || (overlap == Overlap::OnlyExactly && to.bits != from.bits)) {
    LOCKSTEP_TRY(checkApart(to, size, from, size));
  }
  if (size != 0) {
    std::memmove(target, source.data(), source.size_bytes());
  }
  return {};
}

Checked<> fillBytes(Memory &memory, const Lane &to, const Lane &byte, uint64_t size,
                    uint64_t alignment, Use use) {
  Cell cell;
  memory.store(&cell, kI8, &byte);
  std::ranges::fill(LOCKSTEP_TRY(memory.accessBulk(to, size, Access::Write, alignment, use)), cell);
  return {};
}

Checked<Lane> callHost(HostId id, std::span<const Lane> arguments,
                       std::span<const ValueType> extraTypes, World &world,
                       const ReferenceLimits &limits) {
  HostCall call(arguments, world, limits);
  switch (id) {
  case HostId::Exit:
    return call.exit();
  case HostId::Putchar:
    return call.putchar();
  case HostId::Puts:
    return call.puts();
  case HostId::Printf:
    return call.printf(extraTypes);
  case HostId::Malloc:
    return call.malloc();
  case HostId::Calloc:
    return call.calloc();
  case HostId::Free:
    return call.free();
  case HostId::Memcpy:
    return call.copy(Overlap::Never);
  case HostId::Memmove:
    return call.copy(Overlap::Freely);
  case HostId::Memset:
    return call.memset();
  case HostId::Memcmp:
    return call.memcmp();
  case HostId::Bcmp:
    return call.bcmp();
  case HostId::Memchr:
    return call.memchr();
  case HostId::Strlen:
    return exactLane(LOCKSTEP_TRY(call.lengthAt(0)));
  case HostId::Strcmp:
    return call.compareStrings(kUnbounded);
  case HostId::Strncmp:
    return call.compareStrings(LOCKSTEP_TRY(call.sizeAt(2)));
  case HostId::Strcpy:
    LOCKSTEP_TRY(call.copyString(0));
    return arguments[0];
  case HostId::Stpcpy:
    return call.copyString(0);
  case HostId::Strncpy:
    return call.strncpy();
  case HostId::Strcat:
    LOCKSTEP_TRY(call.copyString(LOCKSTEP_TRY(call.lengthAt(0))));
    return arguments[0];
  case HostId::Strchr:
    return call.strchr();
  case HostId::Sin:
    return callMaths(maths::sin, arguments);
  case HostId::Cos:
    return callMaths(maths::cos, arguments);
  case HostId::Tan:
    return callMaths(maths::tan, arguments);
  case HostId::Atan:
    return callMaths(maths::atan, arguments);
  case HostId::Exp:
    return callMaths(maths::exp, arguments);
  case HostId::Log:
    return callMaths(maths::log, arguments);
  case HostId::Atan2:
    return callMaths(maths::atan2, arguments);
  case HostId::Pow:
    return callMaths(maths::pow, arguments);
  }
  std::unreachable();
}

} // namespace lockstep::oracle
