#include "oracle/reference/program/lir_program.h"

#include "backend/ir/bits.h"
#include "backend/ir/body.h"
#include "backend/ir/op_table.h"
#include "backend/ir/typing.h"
#include "oracle/reference/program/routine_builder.h"
#include "oracle/reference/values/lane.h"

#include <fmt/format.h>
#include <llvm/ADT/DenseMap.h>

namespace lockstep::oracle {
namespace {

constexpr Place kNoPlace = std::numeric_limits<Place>::max();

/// By function and block.
using LirLabels = llvm::DenseMap<std::pair<uint32_t, uint32_t>, Lane>;

/// Objects are numbered from 1, the globals first and then the functions.
Lane addressIn(const Module &module, const Memory &memory, const Address &address) {
  const uint32_t index =
      address.global ? address.global.index : module.globalCount() + address.function.index;
  return memory.pointerTo(index + 1, address.offset);
}

Operation updateOf(RmwOp rmw) {
  // In the order of `RmwOp`.
  constexpr std::array kUpdates{
      Operation::Exchange, Operation::Exchange, Operation::Add,    Operation::Sub,
      Operation::And,      Operation::Nand,     Operation::Or,     Operation::Xor,
      Operation::SMax,     Operation::SMin,     Operation::UMax,   Operation::UMin,
      Operation::FAdd,     Operation::FSub,     Operation::MaxNum, Operation::MinNum};
  static_assert(kUpdates.size() == std::to_underlying(RmwOp::FMin) + 1);
  return kUpdates[std::to_underlying(rmw)];
}

/// How many operands come before the list, for an op that has one.
std::optional<size_t> operandsBeforeList(Op op) {
  switch (ir::shapeOf(op)) {
  case ir::Shape::Ret:
    return 0;
  case ir::Shape::Call:
  case ir::Shape::ExitCall:
    return 1;
  case ir::Shape::Guard:
    return 2;
  default:
    return std::nullopt;
  }
}

class LirDecoder {
public:
  LirDecoder(const Module &module, Routine &routine, const Memory &memory, const LirLabels &labels,
             bool shows)
      : module_(module), function_{routine.number}, body_(module_.body(function_)), memory_(memory),
        labels_(labels), shows_(shows), builder_(routine, body_.blockCount()),
        places_(body_.valueCount(), kNoPlace), startsDead_(body_.valueCount()) {}

  void decode() {
    placeRegisters();
    builder_.routine().instructions.reserve(body_.instructionCount());
    for (const Block block : body_.layout()) {
      builder_.startBlock(block.index);
      for (const Value value : body_.instructions(block)) {
        decodeAndShow(value);
      }
    }
    for (const auto &[edge, from] : edges_) {
      addMoves(edge, from);
    }
    builder_.finish();
  }

private:
  void placeRegisters() {
    const Signature &signature = module_.signature(function_);
    builder_.routine().readsVariadics = signature.variadic;
    builder_.routine().results = signature.results;
    for (const Param &param : signature.params) {
      arguments_.push_back(
          builder_.addParameter({param.type, param.passing, param.size, param.alignment}).place);
    }
    for (const Block block : body_.layout()) {
      for (const Value value : body_.instructions(block)) {
        if (!body_.type(value).isVoid()) {
          places_[value.index] = builder_.reserve(body_.type(value).lanes());
        }
        if (const Value second = body_.second(value)) {
          places_[second.index] = builder_.reserve(body_.type(second).lanes());
        }
        if (body_.op(value) == Op::LifetimeStart) {
          startsDead_[body_.operand(value, 0).index] = true;
        }
      }
    }
  }

  Lane leafLane(Value leaf, unsigned lane) const {
    const uint32_t index = body_.immediate(leaf);
    switch (body_.op(leaf)) {
    case Op::Constant:
      return exactLane(body_.lanes(leaf)[lane]);
    case Op::Undef:
      return unspecifiedLane(body_.type(leaf).bits(), Doubt::UndefConstant);
    case Op::GlobalAddress:
      return addressIn(module_, memory_, {.global = {index}});
    case Op::FunctionAddress:
      return addressIn(module_, memory_, {.function = {index}});
    case Op::BlockAddress:
      return labels_.lookup({function_.index, index});
    default:
      return poisonLane(Doubt::PoisonConstant);
    }
  }

  Operand operandOf(Value value) {
    Place &place = places_[value.index];
    if (place == kNoPlace && body_.op(value) == Op::Argument) {
      place = arguments_[body_.immediate(value)];
    } else if (place == kNoPlace) {
      place = builder_.addConstant({});
      for (unsigned lane = 0; lane < body_.type(value).lanes(); ++lane) {
        builder_.routine().constants.push_back(leafLane(value, lane));
      }
    }
    return {place, body_.type(value)};
  }

  void show(Value value, bool withResult) {
    builder_.setSite(value.index);
    const bool hasResult = withResult && !body_.type(value).isVoid();
    builder_.add({.op = Operation::Show}, {hasResult ? operandOf(value) : Operand{}});
  }

  void decodeAndShow(Value value) {
    const Op op = body_.op(value);
    const bool mayNotGoOn = ir::info(op).has(ir::kTerminator) ||
                            ir::shapeOf(op) == ir::Shape::Guard ||
                            body_.details(value).tail == TailKind::Must;
    if (shows_ && mayNotGoOn) {
      show(value, false);
    }
    if (op != Op::Phi) {
      decodeInstruction(value);
    }
    if (shows_ && !mayNotGoOn) {
      show(value, true);
      if (const Value second = body_.second(value)) {
        show(second, true);
      }
    }
  }

  void decodeInstruction(Value value) {
    const Op op = body_.op(value);
    const Details &details = body_.details(value);
    builder_.setSite(value.index);
    if (op == Op::LifetimeStart || op == Op::LifetimeEnd) {
      const Op source = body_.op(body_.operand(value, 0));
      if (source != Op::Slot && source != Op::Alloca) {
        builder_.addWithText(Operation::Fail, "the operand is not a slot or an alloca");
      }
    }
    llvm::SmallVector<Operand, 4> operands;
    for (const Value operand :
         body_.operands(value).first(op == Op::Switch ? 1 : body_.operands(value).size())) {
      operands.push_back(operandOf(operand));
    }
    const size_t fixed = operandsBeforeList(op).value_or(operands.size());
    Computation computation{.op = operationOf(op),
                            .predicate = details.predicate,
                            .flags = details.flags,
                            .immediate = details.immediate,
                            .result =
                                op == Op::StoreTrunc ? details.memoryType : body_.type(value)};
    Instruction &instruction = builder_.add(computation, llvm::ArrayRef(operands).take_front(fixed),
                                            body_.type(value).isVoid() ? 0 : places_[value.index]);
    instruction.tail = details.tail;
    instruction.ordering = details.ordering;
    instruction.failureOrdering = details.failureOrdering;
    instruction.update = updateOf(details.rmw);
    instruction.startsDead = startsDead_[value.index];
    instruction.alignment = op == Op::Alloca ? ir::kAllocaAlignment : details.alignment;
    builder_.setList(instruction, llvm::ArrayRef(operands).drop_front(fixed));
    addEdges(value);
  }

  void addEdges(Value terminator) {
    const std::span targets = body_.targets(terminator);
    for (size_t index = 0; index < targets.size(); ++index) {
      const bool isCase = body_.op(terminator) == Op::Switch && index != 0;
      const Bits value = isCase ? body_.bits(body_.operand(terminator, index)) : 0;
      edges_.emplace_back(builder_.addEdge(targets[index].index, value), body_.blockOf(terminator));
    }
  }

  void addMoves(uint32_t edge, Block from) {
    const Block to{builder_.routine().edges[edge].block};
    for (Value phi = body_.first(to); body_.op(phi) == Op::Phi; phi = body_.next(phi)) {
      builder_.addMoves(edge, operandOf(body_.operand(phi, incomingIndex(phi, from))).place,
                        places_[phi.index], body_.type(phi).lanes());
    }
  }

  /// Searching would take quadratic time where a block has thousands of predecessors.
  size_t incomingIndex(Value phi, Block from) {
    constexpr size_t kMostSearched = 8;
    const std::span sources = body_.targets(phi);
    if (sources.size() <= kMostSearched) {
      return std::ranges::find(sources, from) - sources.begin();
    }
    if (!incoming_.contains({phi.index, from.index})) {
      for (size_t index = 0; index < sources.size(); ++index) {
        incoming_[{phi.index, sources[index].index}] = index;
      }
    }
    return incoming_[{phi.index, from.index}];
  }

  const Module &module_;
  FunctionId function_;
  const ir::Body &body_;
  const Memory &memory_;
  const LirLabels &labels_;
  bool shows_;
  RoutineBuilder builder_;
  /// By value.
  std::vector<Place> places_;
  std::vector<bool> startsDead_;
  llvm::SmallVector<Place> arguments_;
  llvm::SmallVector<std::pair<uint32_t, Block>> edges_;
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, size_t> incoming_;
};

class LirProgram final : public Program {
public:
  LirProgram(const Module &module, const Module &outline, std::vector<Address> identities,
             const Decoding &decoding)
      : Program(outline), module_(module), identities_(std::move(identities)), decoding_(decoding) {
  }

  Needs needs() const override {
    Needs needs{.symbols = module_.globalCount()};
    for (const GlobalId id : ir::globalsOf(module_)) {
      needs.bytes += module_.global(id).bytes.size();
    }
    for (const FunctionId id : ir::functionsOf(module_)) {
      needs.symbols += 1 + module_.body(id).blockCount();
    }
    return needs;
  }

  Memory layOut() override {
    Memory memory({}, decoding_.choices);
    routines().reserve(module_.functionCount());
    for (const GlobalId id : ir::globalsOf(module_)) {
      const Global &global = module_.global(id);
      add(memory, {.name = global.name,
                   .size = global.bytes.size(),
                   .alignment = global.alignment,
                   .readOnly = global.constant,
                   .id = identityOf(id.index, {.global = id})});
    }
    for (const FunctionId id : ir::functionsOf(module_)) {
      add(memory, {.name = module_.function(id).name,
                   .region = Region::Function,
                   .hasOwnAddress = module_.isDefined(id),
                   .id = identityOf(module_.globalCount() + id.index, {.function = id})});
    }
    for (const FunctionId id : ir::functionsOf(module_)) {
      addLabels(memory, id);
    }
    for (const GlobalId id : ir::globalsOf(module_)) {
      initialise(memory, id);
    }
    keepAsInitial(memory);
    return memory;
  }

  void decode(Routine &routine, const Memory &memory) override {
    const FunctionId id{routine.number};
    routine.signature = module_.function(id).signature.index;
    static const Signature &ofHandlers = findHostFunction(kExitHandler)->signature;
    routine.canHandleExits = module_.signature(id) == ofHandlers;
    if (module_.isDefined(id)) {
      LirDecoder(module_, routine, memory, labels_, decoding_.shows).decode();
      return;
    }
    routine.host = findHostFunction(routine.name);
    const bool isHost = routine.host != nullptr && routine.host->signature == module_.signature(id);
    routine.kind = isHost ? Routine::Kind::Host : Routine::Kind::Refused;
    routine.texts = {"a callee that is neither defined nor a host function"};
  }

  std::string label(const Routine &routine, uint32_t site) const override {
    const ir::Body &body = module_.body({routine.number});
    const Value value{site};
    std::string label(ir::nameOf(body.op(value)));
    if (!body.name(value).empty()) {
      label = fmt::format("%{} = {}", body.name(value), label);
    }
    if (body.op(value) == Op::Call && body.op(body.operand(value, 0)) == Op::FunctionAddress) {
      label += " @" + module_.function({body.immediate(body.operand(value, 0))}).name;
    }
    return label;
  }

  uint32_t line(const Routine &routine, uint32_t site) const override {
    return module_.body({routine.number}).line({site});
  }

private:
  Address identityOf(uint32_t index, const Address &own) const {
    return &module_ == &outline() ? own : identities_[index];
  }

  void addLabels(Memory &memory, FunctionId function) {
    const ir::Body &body = module_.body(function);
    for (Value value{0}; value.index < body.valueCount(); ++value.index) {
      const std::pair key(function.index, body.immediate(value));
      if (body.op(value) == Op::BlockAddress && !labels_.contains(key)) {
        labels_[key] =
            add(memory, {.region = Region::Label, .routine = key.first, .block = key.second});
      }
    }
  }

  void initialise(Memory &memory, GlobalId id) const {
    const Global &global = module_.global(id);
    const std::span cells = memory.find(addressIn(module_, memory, {.global = id}).object)->cells;
    std::ranges::transform(global.bytes, cells.begin(), Cell::exact);
    // An odd-width global counts as stored with its element type, where its padding is zero.
    const unsigned usedBits = global.element.totalBits() % kBitsPerByte;
    const unsigned size = global.element.storeSize();
    for (size_t start = 0; usedBits != 0 && start + size <= cells.size();
         start += ir::naturalAlignment(global.element)) {
      if (global.bytes[start + size - 1] >> usedBits == 0) {
        markAsStored(&cells[start], global.element);
      }
    }
    for (const auto &[position, target] : global.relocations) {
      const Lane pointer = addressIn(module_, memory, target);
      memory.store(&cells[position], kPtr, &pointer);
    }
  }

  const Module &module_;
  std::vector<Address> identities_;
  Decoding decoding_;
  LirLabels labels_;
};

} // namespace

std::unique_ptr<Program> makeLirProgram(const Module &module, const Decoding &decoding) {
  return makeLirProgram(module, module, {}, decoding);
}

std::unique_ptr<Program> makeLirProgram(const Module &module, const Module &outline,
                                        std::vector<Address> identities, const Decoding &decoding) {
  return std::make_unique<LirProgram>(module, outline, std::move(identities), decoding);
}

} // namespace lockstep::oracle
