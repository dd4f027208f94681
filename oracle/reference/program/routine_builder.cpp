#include "oracle/reference/program/routine_builder.h"

#include "oracle/reference/values/fast_path.h"

#include <algorithm>

namespace lockstep::oracle {
namespace {

/// The op table lists the ops that are functions of their operands together.
bool isComputed(Operation op) {
  return (op >= Operation::Add && op <= Operation::ReduceMaximum) || op == Operation::UMulHigh ||
         op == Operation::SMulHigh || (op >= Operation::MinimumNumber && op <= Operation::Maths);
}

Path pathOf(const Instruction &instruction) {
  const Computation &computation = instruction.computation;
  switch (computation.op) {
  case Operation::PtrAdd:
    return Path::PtrAdd;
  case Operation::Load:
    return Path::Load;
  case Operation::Store:
    return Path::Store;
  case Operation::Br:
    return Path::Jump;
  case Operation::CondBr:
    return Path::Branch;
  case Operation::Select:
    return computation.result.isWide() ? Path::Compute : Path::Select;
  case Operation::Splat:
  case Operation::Shuffle:
  case Operation::ExtractElement:
  case Operation::InsertElement:
    return Path::Move;
  default:
    break;
  }
  if (!isComputed(computation.op)) {
    return Path::General;
  }
  if (computation.result.isInteger() && !computation.second().isVoid()) {
    return computation.result.isWide() ? Path::Compute : Path::Overflow;
  }
  if (fitsWord<uint64_t>(computation)) {
    const bool isPlain = computation.result.isScalar() && computation.operands[2].isVoid();
    return isPlain ? Path::Word : Path::Words;
  }
  if (computation.op == Operation::Bitcast) {
    return Path::Move;
  }
  return fitsWord<Bits>(computation) ? Path::LongWords : Path::Compute;
}

bool areInOrder(std::span<const PhiMove> moves) {
  constexpr size_t kMostCompared = 32;
  if (moves.size() > kMostCompared) {
    return false;
  }
  for (size_t index = 0; index < moves.size(); ++index) {
    if (std::ranges::count(moves.subspan(index + 1), moves[index].to, &PhiMove::from) != 0) {
      return false;
    }
  }
  return true;
}

} // namespace

Operand RoutineBuilder::addParameter(const Parameter &parameter) {
  routine_.parameters.push_back(parameter);
  routine_.parameterLanes += parameter.type.size();
  routine_.passesObjects |= parameter.passing != Passing::Direct;
  return {reserve(parameter.type.size()), parameter.type};
}

Place RoutineBuilder::addConstant(llvm::ArrayRef<Lane> lanes) {
  const Place place = kConstantPlace | static_cast<Place>(routine_.constants.size());
  routine_.constants.insert(routine_.constants.end(), lanes.begin(), lanes.end());
  return place;
}

Instruction &RoutineBuilder::add(Computation computation, llvm::ArrayRef<Operand> operands,
                                 Place result) {
  Instruction &instruction = routine_.instructions.emplace_back();
  instruction.result = result;
  instruction.site = site_;
  instruction.operands.fill(operands.empty() ? 0 : operands.front().place);
  for (size_t index = 0; index < operands.size(); ++index) {
    instruction.operands[index] = operands[index].place;
    computation.operands[index] = operands[index].type;
  }
  instruction.computation = computation;
  return instruction;
}

void RoutineBuilder::setList(Instruction &instruction, llvm::ArrayRef<Operand> operands) {
  instruction.first = static_cast<uint32_t>(routine_.lists.size());
  instruction.count = static_cast<uint32_t>(operands.size());
  routine_.lists.insert(routine_.lists.end(), operands.begin(), operands.end());
}

void RoutineBuilder::addWithText(Operation operation, std::string text,
                                 llvm::ArrayRef<Operand> operands) {
  add({.op = operation}, operands).first = static_cast<uint32_t>(routine_.texts.size());
  routine_.texts.push_back(std::move(text));
}

uint32_t RoutineBuilder::addEdge(uint32_t block, Bits value) {
  const auto number = static_cast<uint32_t>(routine_.edges.size());
  Instruction &terminator = routine_.instructions.back();
  if (terminator.count++ == 0) {
    terminator.first = number;
  }
  routine_.edges.push_back({.value = value, .block = block});
  return number;
}

void RoutineBuilder::addMoves(uint32_t edge, Place from, Place to, unsigned lanes) {
  Edge &taken = routine_.edges[edge];
  if (taken.moveCount == 0) {
    taken.firstMove = static_cast<uint32_t>(routine_.moves.size());
  }
  taken.moveCount += lanes;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    routine_.moves.push_back({from + lane, to + lane});
  }
}

void RoutineBuilder::finish() {
  routine_.kind = Routine::Kind::Defined;
  for (Edge &edge : routine_.edges) {
    edge.target = starts_[edge.block];
    edge.movesInOrder =
        areInOrder(std::span(routine_.moves).subspan(edge.firstMove, edge.moveCount));
  }
  for (uint32_t index = 0; index < position(); ++index) {
    Instruction &instruction = routine_.instructions[index];
    instruction.path = pathOf(instruction);
    if (instruction.computation.op == Operation::Slot) {
      routine_.slots.push_back(index);
    } else if (instruction.computation.op == Operation::Switch) {
      const auto edges = std::span(routine_.edges).subspan(instruction.first, instruction.count);
      std::ranges::sort(edges.subspan(1), {}, &Edge::value);
    }
  }
}

} // namespace lockstep::oracle
