// Passes that work across functions infer what arguments and results can be, and what a function
// does with a pointer. They go wrong where that changes from call to call, or in a recursion.
#include "generators/flow/cells.h"
#include "generators/flow/flow.h"

#include <fmt/format.h>

#include <optional>
#include <utility>
#include <vector>

namespace lockstep::generators {
namespace {

constexpr unsigned kFamilies = 3;
constexpr uint32_t kMostRecursion = 6;

/// A subject and the functions that only it and they call.
class Family {
public:
  explicit Family(CaseWriter &owner) : owner_(owner) {
    for (uint32_t count = random_.pick({1U, 1U, 2U, 2U, 3U}); count > 0; --count) {
      declare();
    }
  }

  void write() {
    for (size_t position = 0; position < members_.size(); ++position) {
      define(position);
    }
    Kernel kernel(owner_);
    Graph graph(kernel, states_, {1, 2});
    Cells cells(kernel, graph, states_.type, {{kernel.builder.address(shared_)}});
    const Index fuel = kernel.indexes.argument(kI32, 0, kMostRecursion);
    kernel.builder.store(fuel.value, kernel.builder.address(tank_));
    const Caller caller{kernel, graph, &cells};
    call(caller, members_.front());
    graph.write(
        [&] { random_.oneIn(2) ? cells.writeStatement() : call(caller, random_.pick(members_)); });
    cells.readOut();
    graph.publishResults();
    kernel.scribe.finish();
  }

private:
  struct Member {
    FunctionId function;
    /// Its numbers, and perhaps a pointer to one after them.
    uint32_t numbers = 1;
    bool takesPointer = false;
    /// Nothing, a number, or a pointer to one.
    Type result;
  };
  struct Caller {
    Kernel &kernel;
    Graph &graph;
    /// Null in a function that accesses nothing.
    Cells *cells = nullptr;
  };

  void declare() {
    Member member{.numbers = random_.pick({1U, 2U, 2U, 3U, 3U}),
                  .takesPointer = random_.oneIn(3),
                  .result = random_.pick({kVoid, states_.type, states_.type, states_.type, kPtr})};
    Signature signature{.params = std::vector<Param>(member.numbers, states_.type)};
    if (member.takesPointer) {
      signature.params.emplace_back(kPtr);
    }
    if (member.result != kVoid) {
      signature.results.emplace_back(member.result);
    }
    Module &module = owner_.module();
    member.function =
        module.addFunction({.name = fmt::format("member{}", module.functionCount()),
                            .signature = module.addSignature(signature),
                            .linkage = random_.oneIn(8) ? Linkage::External : Linkage::Internal,
                            .noInline = !random_.oneIn(3)});
    members_.push_back(member);
  }

  Value drawNumber(const Caller &caller) {
    const bool isSubject = caller.kernel.scribe.writer.isSubject();
    if (random_.percent(isSubject ? constantChance_ : constantChance_ / 2)) {
      return caller.graph.state();
    }
    return random_.oneIn(3) ? caller.graph.number() : caller.graph.given();
  }

  void call(const Caller &caller, const Member &callee) {
    Builder &builder = caller.kernel.builder;
    std::vector<Value> arguments(callee.numbers);
    for (Value &argument : arguments) {
      argument = drawNumber(caller);
    }
    // With nothing but constants, all calls of the subject would be alike.
    if (caller.kernel.scribe.writer.isSubject() && (arguments.size() > 1 || random_.oneIn(2))) {
      arguments.back() = caller.graph.given();
    }
    if (callee.takesPointer) {
      arguments.push_back(caller.cells != nullptr ? caller.cells->element()
                                                  : builder.address(shared_));
    }
    const Value result = builder.call(callee.function, arguments);
    if (callee.result == kPtr) {
      caller.kernel.branch(builder.icmp(Predicate::Ne, result, builder.null()), [&] {
        caller.graph.take(builder.load(states_.type, result));
        builder.store(caller.graph.numberOrState(), result);
      });
    } else if (callee.result != kVoid) {
      caller.graph.take(result);
    }
  }

  /// A call that may lead back to the caller uses up fuel, which all functions share.
  void callFrom(size_t position, const Caller &caller) {
    const size_t callee = random_.below(members_.size());
    if (callee > position) {
      call(caller, members_[callee]);
      return;
    }
    Builder &builder = caller.kernel.builder;
    const Value fuel = builder.load(kI32, builder.address(tank_));
    caller.kernel.branch(builder.icmp(Predicate::Ne, fuel, builder.integer(kI32, 0)), [&] {
      builder.store(builder.add(fuel, builder.integer(kI32, -1)), builder.address(tank_));
      call(caller, members_[callee]);
    });
  }

  void writeReturn(const Member &member, Kernel &kernel, Graph &graph, Value pointer) {
    Builder &builder = kernel.builder;
    if (member.result == kVoid) {
      builder.store(kernel.operands.convert(graph.path(), states_.type), pointer);
      builder.ret();
    } else if (member.result == kPtr) {
      const Value other = random_.oneIn(2) ? builder.null() : builder.address(shared_);
      builder.ret(random_.oneIn(3) ? pointer : builder.select(graph.flag(1), pointer, other));
    } else if (random_.oneIn(3)) {
      const Value path = kernel.operands.convert(graph.path(), states_.type);
      builder.ret(builder.add(path, graph.number()));
    } else {
      builder.ret(graph.number());
    }
  }

  void define(size_t position) {
    const Member &member = members_[position];
    Kernel kernel(owner_, member.function);
    Graph graph(kernel, states_, {1, 3});
    const Value pointer = member.takesPointer ? kernel.scribe.writer.arguments().back()
                                              : kernel.builder.address(shared_);
    std::optional<Cells> cells;
    if (member.takesPointer || random_.oneIn(4)) {
      cells.emplace(kernel, graph, states_.type, std::vector<Cells::Object>{{pointer}});
    }
    const Caller caller{kernel, graph, cells ? &*cells : nullptr};
    graph.write(
        [&] { cells && !random_.oneIn(3) ? cells->writeStatement() : callFrom(position, caller); });
    if (cells) {
      cells->readOut();
    }
    writeReturn(member, kernel, graph, pointer);
    kernel.scribe.writer.finish();
  }

  CaseWriter &owner_;
  Random &random_ = owner_.random();
  const States states_ = States::draw(random_);
  /// In percent: that the subject passes a constant.
  const uint32_t constantChance_ = random_.pick({10U, 50U, 100U});
  const GlobalId shared_ = owner_.addGlobal(states_.type, 1, states_.type.storeSize());
  const GlobalId tank_ = owner_.addGlobal(kI32, 1, kI32.storeSize());
  std::vector<Member> members_;
};

} // namespace

Candidate makeCallsCase(Random &random, const Profile &profile) {
  CaseWriter owner(random, profile);
  for (unsigned count = 0; count < kFamilies; ++count) {
    Family(owner).write();
  }
  return std::move(owner).finish();
}

} // namespace lockstep::generators
