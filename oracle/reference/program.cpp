#include "oracle/reference/program.h"

#include "oracle/reference/fast_path.h"
#include "oracle/reference/lane.h"

#include <algorithm>
#include <limits>
#include <span>
#include <unordered_map>
#include <utility>

namespace lockstep::oracle {
namespace {

constexpr Place kNoPlace = std::numeric_limits<Place>::max();

Path pathOf(const Computation &computation) {
  switch (computation.op) {
  case Op::PtrAdd:
    return Path::PtrAdd;
  case Op::Load:
    return Path::Load;
  case Op::Store:
    return Path::Store;
  case Op::Br:
    return Path::Jump;
  case Op::CondBr:
    return Path::Branch;
  default:
    break;
  }
  if (!ir::info(computation.op).isComputation() && computation.op != Op::Pi) {
    return Path::General;
  }
  return isSmall(computation) ? Path::Small : Path::Compute;
}

class Decoder {
public:
  Decoder(const Module &module, FunctionId function, Memory &memory)
      : module_(module), body_(module.body(function)), memory_(memory),
        routine_{.function = function, .body = &body_} {}

  Routine decode() && {
    placeRegisters();
    routine_.instructions.reserve(body_.instructionCount());
    for (const Block block : body_.layout()) {
      decodePhis(block);
    }
    for (const Block block : body_.layout()) {
      blocks_[block.index].start = static_cast<uint32_t>(routine_.instructions.size());
      for (const Value value : body_.instructions(block)) {
        if (body_.op(value) != Op::Phi) {
          decodeInstruction(value);
        }
      }
    }
    for (Edge &edge : routine_.edges) {
      edge.target = blocks_[edge.block.index].start;
    }
    return std::move(routine_);
  }

private:
  struct BlockFacts {
    uint32_t start = 0;
    uint32_t phiCount = 0;
  };

  static uint64_t keyOf(Block from, Block to) { return uint64_t{from.index} << 32U | to.index; }

  Place reserve(Type type) {
    return std::exchange(routine_.registerCount, routine_.registerCount + type.lanes());
  }

  void placeRegisters() {
    routine_.places.assign(body_.valueCount(), kNoPlace);
    startsDead_.resize(body_.valueCount());
    blocks_.resize(body_.blockCount());
    for (const Param &param : module_.signature(routine_.function).params) {
      arguments_.push_back(reserve(param.type));
    }
    for (const Block block : body_.layout()) {
      for (const Value value : body_.instructions(block)) {
        if (!body_.type(value).isVoid()) {
          routine_.places[value.index] = reserve(body_.type(value));
        }
        if (const Value second = body_.second(value)) {
          routine_.places[second.index] = reserve(body_.type(second));
        }
        if (body_.op(value) == Op::LifetimeStart) {
          startsDead_[body_.operand(value, 0).index] = true;
        }
        blocks_[block.index].phiCount += body_.op(value) == Op::Phi ? 1 : 0;
      }
    }
  }

  Lane leafLane(Value leaf, unsigned lane) {
    const uint32_t index = body_.immediate(leaf);
    switch (body_.op(leaf)) {
    case Op::Constant:
      return exactLane(body_.lanes(leaf)[lane]);
    case Op::Undef:
      return unspecifiedLane(body_.type(leaf).bits(), Doubt::UndefConstant);
    case Op::GlobalAddress:
      return memory_.addressOf({.global = {index}});
    case Op::FunctionAddress:
      return memory_.addressOf({.function = {index}});
    case Op::BlockAddress:
      return memory_.addLabel(routine_.function, Block{index});
    default:
      return poisonLane(Doubt::PoisonConstant);
    }
  }

  Place placeOf(Value value) {
    Place &place = routine_.places[value.index];
    if (place != kNoPlace) {
      return place;
    }
    if (body_.op(value) == Op::Argument) {
      place = arguments_[body_.immediate(value)];
      return place;
    }
    place = kConstantPlace | static_cast<Place>(routine_.constants.size());
    for (unsigned lane = 0; lane < body_.type(value).lanes(); ++lane) {
      routine_.constants.push_back(leafLane(value, lane));
    }
    return place;
  }

  /// The moves of each edge lie together, in the order of the phis.
  void decodePhis(Block block) {
    const uint32_t count = blocks_[block.index].phiCount;
    Value phi = body_.first(block);
    for (uint32_t position = 0; position < count; ++position, phi = body_.next(phi)) {
      const std::span sources = body_.targets(phi);
      for (size_t index = 0; index < sources.size(); ++index) {
        const auto [entry, isNew] =
            firstMoves_.try_emplace(keyOf(sources[index], block), routine_.moves.size());
        if (isNew) {
          routine_.moves.resize(routine_.moves.size() + count);
        }
        routine_.moves[entry->second + position] = {placeOf(body_.operand(phi, index)),
                                                    placeOf(phi), body_.type(phi).lanes(), phi};
      }
    }
  }

  void decodeEdges(Value terminator) {
    const std::span targets = body_.targets(terminator);
    const bool isSwitch = body_.op(terminator) == Op::Switch;
    for (size_t index = 0; index < targets.size(); ++index) {
      Edge edge{.block = targets[index], .moveCount = blocks_[targets[index].index].phiCount};
      if (edge.moveCount != 0) {
        edge.firstMove = firstMoves_[keyOf(body_.blockOf(terminator), edge.block)];
      }
      if (isSwitch && index != 0) {
        edge.value = body_.bits(body_.operand(terminator, index));
      }
      routine_.edges.push_back(edge);
    }
    if (isSwitch) {
      std::ranges::sort(std::span(routine_.edges).last(targets.size() - 1), {}, &Edge::value);
    }
  }

  void decodeInstruction(Value value) {
    const Details &details = body_.details(value);
    Instruction instruction{.computation = {.op = body_.op(value),
                                            .predicate = details.predicate,
                                            .flags = details.flags,
                                            .scale = details.immediate,
                                            .result = body_.type(value)},
                            .startsDead = startsDead_[value.index],
                            .alignment = details.alignment,
                            .result = body_.type(value).isVoid() ? 0 : placeOf(value),
                            .firstEdge = static_cast<uint32_t>(routine_.edges.size()),
                            .value = value,
                            .function = routine_.function};
    const std::span operands = body_.operands(value);
    for (size_t index = 0; index < operands.size(); ++index) {
      const Place place = placeOf(operands[index]);
      if (index == 0) {
        instruction.operands.fill(place);
      }
      if (index < kMaxComputationOperands) {
        instruction.operands[index] = place;
        instruction.computation.operands[index] = body_.type(operands[index]);
      }
    }
    instruction.path = pathOf(instruction.computation);
    if (body_.op(value) == Op::Slot) {
      routine_.slots.push_back(static_cast<uint32_t>(routine_.instructions.size()));
    }
    decodeEdges(value);
    routine_.instructions.push_back(instruction);
  }

  const Module &module_;
  const ir::Body &body_;
  Memory &memory_;
  Routine routine_;
  std::vector<Place> arguments_;
  std::vector<bool> startsDead_;
  std::vector<BlockFacts> blocks_;
  std::unordered_map<uint64_t, uint32_t> firstMoves_;
};

Routine declaration(const Module &module, FunctionId function) {
  const HostFunction *host = findHostFunction(module.function(function).name);
  const bool matches = host != nullptr && host->signature == module.signature(function);
  return {.function = function, .host = matches ? host : nullptr};
}

} // namespace

std::vector<Routine> decode(const Module &module, Memory &memory) {
  std::vector<Routine> routines;
  routines.reserve(module.functionCount());
  for (const FunctionId id : ir::functionsOf(module)) {
    routines.push_back(module.isDefined(id) ? Decoder(module, id, memory).decode()
                                            : declaration(module, id));
  }
  return routines;
}

} // namespace lockstep::oracle
