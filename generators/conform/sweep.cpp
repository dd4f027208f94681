#include "generators/conform/sweep.h"

#include "generators/conform/families.h"

#include <fmt/format.h>

#include <array>

namespace lockstep::generators {

std::string Cell::name() const { return fmt::format("{} {} {}", row(), toString(type), form); }

std::string_view Cell::row() const { return builtin.empty() ? ir::nameOf(op) : builtin; }

std::vector<Op> sweptOps() {
  std::vector<Op> ops;
  for (const ir::OpInfo &info : ir::kOpTable) {
    if (info.isInstruction()) {
      ops.push_back(info.op);
    }
  }
  return ops;
}

std::span<const Type> sweptTypes() {
  constexpr Type kI5 = Type::integer(5);
  static constexpr std::array kTypes = {
      // clang-format off
      kI1, kI5, kI8, kI16, kI32, Type::integer(33), Type::integer(48), kI64, Type::integer(65),
      kI128, kF16, kF32, kF64, kPtr,
      Type::vector(kI8, 16), Type::vector(kI16, 8), Type::vector(kI32, 4), Type::vector(kI64, 2),
      Type::vector(kI1, 8), Type::vector(kI5, 3), Type::vector(kI32, 8), Type::vector(kI128, 2),
      Type::vector(kF16, 4), Type::vector(kF32, 4), Type::vector(kF64, 2), Type::vector(kF32, 3),
      // clang-format on
  };
  return kTypes;
}

std::vector<Cell> cellsFor(Op op, Type type) {
  using namespace conform;
  CellList cells(op, type);
  using enum ir::Shape;
  switch (ir::shapeOf(op)) {
    // clang-format off
  case IntUnary: case ByteSwap: case IntBinary: case IntTernary: case Overflow: case IntCompare:
  case Select: case Identity: case FloatUnary: case FloatBinary: case FloatTernary: case Ldexp:
  case Frexp: case FloatCompare: case IntNarrow: case IntWiden: case FloatNarrow: case FloatWiden:
  case FloatToInt: case IntToFloat: case Bitcast: case Splat: case ExtractElement:
  case InsertElement: case Shuffle: case IntReduce: case FloatReduce: case OrderedReduce:
    addComputationCells(cells);
    break;
  case PtrToInt: case IntToPtr: case PtrAdd: case Load: case Store: case StoreTrunc: case MemCopy:
  case MemSet:
    addMemoryCells(cells);
    break;
  case Slot: case Alloca: case StackSave: case PointerEffect: case VaCopy: case VaArg:
    addStackCells(cells);
    break;
  case AtomicLoad: case AtomicStore: case AtomicRmw: case CmpXchg: case Fence:
    addAtomicCells(cells);
    break;
  case Call: case Ret: case Guard: case ExitCall: case PinnedLoad: case PinnedStore: case Bind:
    addCallCells(cells);
    break;
  case Phi: case Br: case CondBr: case Switch: case IndirectBr: case Unreachable:
    addControlCells(cells);
    break;
  case Leaf: case CmpXchgPair:
    break;
    // clang-format on
  }
  return std::move(cells).take();
}

} // namespace lockstep::generators
